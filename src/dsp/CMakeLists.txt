ttsprep_layer(dsp
  SOURCES simd.c grid.c fingerprint.c frames.c window.c fftw_plan.c lane_fft.c mel.c mel_bank.c
          pyin.c pyin_spec.c pyin_candidates.c pyin_viterbi.c
          speech_pitch.c speech_pitch_spec.c speech_pitch_band.c speech_pitch_candidates.c
          speech_pitch_voicing.c speech_pitch_path.c
          block_resample.c loudness.c pcm.c prior.c resample.c speech_ends.c trim.c
          bandwidth.c melody.c pitch_sums.c sound.c
  LINKS ttsprep_base PkgConfig::EBUR128 PkgConfig::FFTW PkgConfig::SAMPLERATE PkgConfig::SOXR)

# The kernels are compiled once for each SIMD level; simd.c chooses among them at run time.
function(ttsprep_kernels level)
  add_library(ttsprep_kernels_${level} OBJECT kernels/install.c kernels/blocks.c kernels/fft.c
              kernels/samples.c kernels/spectrum.c kernels/pitch.c)
  if(NOT level STREQUAL avx512)
    target_sources(ttsprep_kernels_${level} PRIVATE kernels/periodicity.c)
  endif()
  target_link_libraries(ttsprep_kernels_${level} PRIVATE ttsprep_options)
  target_compile_options(ttsprep_kernels_${level} PRIVATE ${ARGN})
  target_sources(ttsprep_dsp PRIVATE $<TARGET_OBJECTS:ttsprep_kernels_${level}>)
endfunction()

set_source_files_properties(kernels/blocks.c kernels/samples.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
ttsprep_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  ttsprep_kernels(avx2 -DTP_LEVEL_AVX2 -mavx2 -mfma -ffp-contract=fast)
  ttsprep_kernels(avx512 -DTP_LEVEL_AVX512 -mavx512f -mavx512dq -mfma -ffp-contract=fast)
  target_compile_definitions(ttsprep_dsp PRIVATE TP_HAVE_AVX2)
endif()
