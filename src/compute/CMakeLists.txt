# Apart from the rest, so that its tests run on a GPU machine that has no audio libraries.
ttsprep_layer(invariant
  SOURCES cuda_module.c device.c faults.c invariant_cpu.c kind.c known_answers.c
  LINKS ttsprep_base ${CMAKE_DL_LIBS})

ttsprep_layer(compute
  SOURCES agreement.c agreement_pitch.c backend.c features.c gpu_features.c gpu_trial.c
  LINKS ttsprep_dsp ttsprep_invariant)
