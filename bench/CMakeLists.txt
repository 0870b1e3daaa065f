add_executable(ttsprep_bench_kernels kernels.c)
target_link_libraries(ttsprep_bench_kernels PRIVATE ttsprep_dsp)

add_executable(ttsprep_bench_backend backend.c)
target_link_libraries(ttsprep_bench_backend PRIVATE ttsprep_trainers)

add_executable(ttsprep_bench_decode decode.c)
target_link_libraries(ttsprep_bench_decode PRIVATE ttsprep_options PkgConfig::SNDFILE)

add_executable(ttsprep_bench_expand expand.c)
target_link_libraries(ttsprep_bench_expand PRIVATE ttsprep_text)

add_executable(ttsprep_bench_floor floor.c)
target_link_libraries(ttsprep_bench_floor PRIVATE ttsprep_base PkgConfig::FFTW)

add_executable(ttsprep_bench_measure measure.c)
target_link_libraries(ttsprep_bench_measure PRIVATE ttsprep_options)

add_executable(ttsprep_bench_read read_files.c)
target_link_libraries(ttsprep_bench_read PRIVATE ttsprep_base)

set_target_properties(ttsprep_bench_expand ttsprep_bench_floor ttsprep_bench_kernels ttsprep_bench_measure
  ttsprep_bench_decode ttsprep_bench_read PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(TTSPREP_TESTS) # which compile the CUDA module for the host
  add_subdirectory(stand_in)
endif()
