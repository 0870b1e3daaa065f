add_subdirectory(${PROJECT_SOURCE_DIR}/cuda/emulator ${PROJECT_BINARY_DIR}/cuda/emulator)

add_executable(device_probe device_probe.c)
target_link_libraries(device_probe PRIVATE ttsprep_invariant)
add_library(old_driver MODULE old_driver.c)
target_link_libraries(old_driver PRIVATE ttsprep_options)

add_library(ttsprep_test_utterances STATIC utterances.c)
target_link_libraries(ttsprep_test_utterances PUBLIC ttsprep_test_support ttsprep_invariant)
target_compile_definitions(ttsprep_test_utterances INTERFACE EMULATED_MODULE="$<TARGET_FILE:ttsprep_cuda_emulated>")

ttsprep_test(faults LINKS ttsprep_invariant)
ttsprep_test(emulator SOURCES broken_cuda.cpp LINKS ttsprep_emulator)

ttsprep_test(invariant LINKS ttsprep_test_utterances)
add_dependencies(test_invariant ttsprep_cuda_emulated)
add_test(NAME invariant_on_gpu COMMAND test_invariant cuda)
set_tests_properties(invariant_on_gpu PROPERTIES SKIP_RETURN_CODE 77)

ttsprep_test(device LINKS ttsprep_test_utterances)
add_dependencies(test_device device_probe old_driver ttsprep_cuda_emulated)
target_include_directories(test_device PRIVATE ${PROJECT_SOURCE_DIR}/cuda)
target_compile_definitions(test_device PRIVATE
  DEVICE_PROBE="$<TARGET_FILE:device_probe>" CROSS_EMULATOR="${CMAKE_CROSSCOMPILING_EMULATOR}"
  OLD_DRIVER="$<TARGET_FILE:old_driver>")

if(TARGET ttsprep_cuda)
  set(module ${PROJECT_BINARY_DIR}/libttsprep_cuda.so)
  add_dependencies(test_invariant ttsprep_cuda)
  add_dependencies(test_device ttsprep_cuda)
  target_compile_definitions(test_device PRIVATE REAL_MODULE="${module}")
  # The driver maps memory in the range that AddressSanitizer protects by default.
  set_tests_properties(invariant_on_gpu PROPERTIES
    ENVIRONMENT "TTSPREP_CUDA_MODULE=${module};ASAN_OPTIONS=protect_shadow_gap=0")
endif()

add_library(ttsprep_test_verdict STATIC verdict.c)
target_link_libraries(ttsprep_test_verdict PUBLIC ttsprep_test_corpus)
target_compile_definitions(ttsprep_test_verdict INTERFACE EMULATED_MODULE="$<TARGET_FILE:ttsprep_cuda_emulated>")
add_dependencies(ttsprep_test_verdict ttsprep_cuda_emulated)
foreach(subject command folder output)
  ttsprep_test(verify_${subject} LINKS ttsprep_test_verdict)
endforeach()
foreach(subject listed nemo)
  ttsprep_test(verify_${subject} LINKS ttsprep_test_verdict ttsprep_commands)
  target_compile_definitions(test_verify_${subject} PRIVATE
    TTSPREP_COMMAND="$<TARGET_FILE:ttsprep_cli>" CROSS_EMULATOR="${CMAKE_CROSSCOMPILING_EMULATOR}")
endforeach()
