ttsprep_test(tensor LINKS ttsprep_tensor)
