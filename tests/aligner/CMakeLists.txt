add_library(ttsprep_test_toy STATIC toy_speech.c)
target_link_libraries(ttsprep_test_toy PUBLIC ttsprep_test_corpus)

ttsprep_test(aligner_model LINKS ttsprep_aligner)
ttsprep_test(aligner_text LINKS ttsprep_aligner)
foreach(subject audio build command edits g2p speech)
  ttsprep_test(aligner_${subject} LINKS ttsprep_test_toy)
endforeach()
