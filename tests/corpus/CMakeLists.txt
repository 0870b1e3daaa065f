ttsprep_test(id_table LINKS ttsprep_corpus)
ttsprep_test(manifest LINKS ttsprep_corpus)
ttsprep_test(path_list LINKS ttsprep_corpus)
