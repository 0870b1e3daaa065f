# Apart from the rest, so that its tests run on a GPU machine that has no audio libraries.
ttsprep_layer(invariant
  SOURCES
    cuda_module.c
    device.c
    faults.c
    invariant_cpu.c
    known_answers.c
  LINKS ttsprep_core ${CMAKE_DL_LIBS})

ttsprep_layer(verify
  SOURCES
    command.c
    conversions.c
    corpus.c
    diagnose.c
    entries.c
    findings.c
    folder.c
    hypothesis.c
    judge.c
    leaks.c
    likeness.c
    likeness_pitch.c
    listed.c
    listed_load.c
    load_audio.c
    load_files.c
    load_labels.c
    manifest_form.c
    python_json.c
    recompute.c
    remedy.c
    scan.c
    splits.c
    state.c
    statistics.c
    texts.c
    unfinished.c
    verify.c
    versions.c
  LINKS ttsprep_invariant ttsprep_layouts)
