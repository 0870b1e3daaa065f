ttsprep_test(settings LINKS ttsprep_trainers)
ttsprep_test(nemo_yaml LINKS ttsprep_test_corpus)
