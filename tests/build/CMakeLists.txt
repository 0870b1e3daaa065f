add_library(ttsprep_test_corpus STATIC corpus.c)
target_link_libraries(ttsprep_test_corpus PUBLIC ttsprep_test_command)

foreach(subject audio boundaries command faults inputs labels layout pitch requests reruns shards tokens yaml)
  ttsprep_test(build_${subject} LINKS ttsprep_test_corpus ttsprep_dsp)
endforeach()
foreach(subject checkpoint content ffmpeg home keeping readings relocate splits spoken text)
  ttsprep_test(build_${subject} LINKS ttsprep_test_verdict)
endforeach()
ttsprep_test(build_recipes LINKS ttsprep_test_corpus ttsprep)

add_dependencies(test_build_command ttsprep_cuda_emulated)
target_compile_definitions(test_build_command PRIVATE EMULATED_MODULE="$<TARGET_FILE:ttsprep_cuda_emulated>")
