# With TTSPREP_SANITIZE=...,fuzzer-no-link and Clang these are libFuzzer programs, which scripts/fuzz runs.
# In any other build they are tests, which replay the seeds and a fixed run of mutations.
add_library(ttsprep_fuzz_support STATIC fuzz.c)
target_link_libraries(ttsprep_fuzz_support PUBLIC ttsprep_test_support ttsprep_corpus)

# ttsprep_fuzzer(NAME [SEEDS folder...] [LINKS library...]) builds fuzz_NAME.c. SEEDS come on top of seeds/NAME.
function(ttsprep_fuzzer name)
  cmake_parse_arguments(ARG "" "" "SEEDS;LINKS" ${ARGN})
  set(seeds tests/fuzz/seeds/${name} ${ARG_SEEDS})
  list(TRANSFORM seeds PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE ttsprep_fuzz_support ${ARG_LINKS})
  if(TTSPREP_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    file(GENERATE OUTPUT ${name}.seeds CONTENT "$<JOIN:${seeds},\n>\n")
  else()
    target_link_libraries(fuzz_${name} PRIVATE ttsprep_fuzz_replay)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds})
  endif()
endfunction()

add_library(ttsprep_fuzz_replay OBJECT replay.c)
target_link_libraries(ttsprep_fuzz_replay PUBLIC ttsprep_fuzz_support)

ttsprep_fuzzer(aligner LINKS ttsprep_aligner)
ttsprep_fuzzer(alignment LINKS ttsprep_labels)
ttsprep_fuzzer(audio)
ttsprep_fuzzer(config LINKS ttsprep_trainers)
ttsprep_fuzzer(manifest)
ttsprep_fuzzer(metadata LINKS ttsprep_corpus)
ttsprep_fuzzer(tables LINKS ttsprep_trainers)
ttsprep_fuzzer(tensor SEEDS tests/vectors/tensors)
ttsprep_fuzzer(tokenizer LINKS ttsprep_text)
