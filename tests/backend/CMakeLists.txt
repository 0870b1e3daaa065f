add_library(ttsprep_test_clips STATIC clips.c)
target_link_libraries(ttsprep_test_clips PUBLIC ttsprep_features_support ttsprep_trainers)
target_compile_definitions(ttsprep_test_clips INTERFACE EMULATED_MODULE="$<TARGET_FILE:ttsprep_cuda_emulated>")
add_dependencies(ttsprep_test_clips ttsprep_cuda_emulated)

ttsprep_test(agreement LINKS ttsprep_compute)

ttsprep_test(gpu_features LINKS ttsprep_test_clips)
add_test(NAME gpu_features_on_gpu COMMAND test_gpu_features cuda)
set_tests_properties(gpu_features_on_gpu PROPERTIES SKIP_RETURN_CODE 77)

ttsprep_test(gpu_faults LINKS ttsprep_test_clips)
target_include_directories(test_gpu_faults PRIVATE ${PROJECT_SOURCE_DIR}/cuda)

ttsprep_test(gpu_build LINKS ttsprep_test_corpus ttsprep_test_clips)

if(TARGET ttsprep_cuda)
  add_dependencies(test_gpu_features ttsprep_cuda)
  # The driver maps memory in the range that AddressSanitizer protects by default.
  set_tests_properties(gpu_features_on_gpu PROPERTIES
    ENVIRONMENT "TTSPREP_CUDA_MODULE=${PROJECT_BINARY_DIR}/libttsprep_cuda.so;ASAN_OPTIONS=protect_shadow_gap=0")
endif()

# The kernels' own flags must refuse a kernel that spills, or their compiling would prove nothing.
if(TARGET ttsprep_cuda AND TTSPREP_WERROR)
  get_target_property(compile ttsprep_cuda TTSPREP_COMPILE_COMMAND)
  add_test(NAME spills_fail_the_build
    COMMAND ${compile} -arch=sm_90 -cubin -x cu ${CMAKE_CURRENT_SOURCE_DIR}/spilling.cuh -o spilling.cubin)
  set_tests_properties(spills_fail_the_build PROPERTIES PASS_REGULAR_EXPRESSION "ptxas error *: Registers are spilled")
endif()
