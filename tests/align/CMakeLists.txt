ttsprep_test(durations LINKS ttsprep_align PkgConfig::CJSON)
ttsprep_test(words_check LINKS ttsprep_align)
