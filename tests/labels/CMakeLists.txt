ttsprep_test(durations LINKS ttsprep_labels PkgConfig::CJSON)
ttsprep_test(words_check LINKS ttsprep_labels)
ttsprep_test(alignment LINKS ttsprep_labels)
ttsprep_test(alignment_samples LINKS ttsprep_labels)
