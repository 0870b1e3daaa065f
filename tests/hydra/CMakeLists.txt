ttsprep_test(yaml_config LINKS ttsprep_hydra)
ttsprep_test(yaml_vectors LINKS ttsprep_hydra)
