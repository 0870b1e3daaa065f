ttsprep_layer(aligner
  SOURCES
    adapt.c
    align.c
    boundaries.c
    cepstra.c
    doubt.c
    graph.c
    long/chain.c
    long/coarse.c
    long/cuts.c
    long/edges.c
    long/levels.c
    long/locate.c
    long/seed.c
    long/slips.c
    long/sounds.c
    long/track.c
    mixture.c
    model.c
    model_file.c
    posterior.c
    search.c
    timeline.c
    train.c
    train_fit.c
    train_seed.c
    train_start.c
    tree.c
  LINKS ttsprep_labels)

# This lets the compiler turn their comparisons into vector code, and changes no result.
set_source_files_properties(posterior.c search.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# Compiled once for each SIMD level, as the kernels of src/dsp are.
function(ttsprep_aligner_kernel level)
  add_library(ttsprep_aligner_${level} OBJECT gaussians.c)
  target_link_libraries(ttsprep_aligner_${level} PRIVATE ttsprep_options)
  target_compile_options(ttsprep_aligner_${level} PRIVATE ${ARGN})
  target_sources(ttsprep_aligner PRIVATE $<TARGET_OBJECTS:ttsprep_aligner_${level}>)
endfunction()

ttsprep_aligner_kernel(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  ttsprep_aligner_kernel(avx2 -DTP_LEVEL_AVX2 -mavx2 -mfma -ffp-contract=fast)
  ttsprep_aligner_kernel(avx512 -DTP_LEVEL_AVX512 -mavx512f -mavx512dq -mfma -ffp-contract=fast)
  target_compile_definitions(ttsprep_aligner PRIVATE TP_HAVE_AVX2)
endif()
