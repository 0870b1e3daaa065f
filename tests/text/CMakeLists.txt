ttsprep_test(tokenizer LINKS ttsprep_text PkgConfig::CJSON)
ttsprep_test(alphabet LINKS ttsprep_text)
ttsprep_test(espeak LINKS ttsprep_text)
ttsprep_test(wording LINKS ttsprep_text)
ttsprep_test(expand LINKS ttsprep_text)
ttsprep_test(expand_ljspeech LINKS ttsprep_text)
ttsprep_test(expand_properties SOURCES expand_promises.c LINKS ttsprep_text)
ttsprep_test(phonemes LINKS ttsprep_text PkgConfig::CJSON)

# Not a test itself: tests/nemo/test_tokenizers.py compares what it prints with NeMo.
add_executable(ttsprep_test_tokenize tokenize.c)
target_link_libraries(ttsprep_test_tokenize PRIVATE ttsprep_text)
