# The report page's style and scripts become byte arrays in page_files.c.
set(arrays "#include \"commands/report/page_files.h\"\n")
foreach(name head.html style.css elements.js charts.js clip.js main.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${name})
  file(READ report/page/${name} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(MAKE_C_IDENTIFIER ${name} identifier)
  string(APPEND arrays "const unsigned char tp_page_${identifier}[] = {${bytes}0};\n")
endforeach()
file(GENERATE OUTPUT page_files.c CONTENT "${arrays}")

ttsprep_layer(commands
  SOURCES
    align/cache.c
    align/command.c
    align/decoded.c
    align/findings.c
    align/input.c
    align/long.c
    align/model.c
    align/readings.c
    align/sample.c
    align/stage.c
    align/textgrids.c
    build/build.c
    build/depfile.c
    build/expansions.c
    build/folder.c
    build/index.c
    build/keys.c
    build/pitch_ranges.c
    build/prepare.c
    build/shards.c
    build/summary.c
    build/sweep.c
    build/tokens.c
    build/warnings.c
    build/workers.c
    built.c
    merge.c
    relocate/places.c
    relocate/relocate.c
    report/clips.c
    report/folder.c
    report/lists.c
    report/page.c
    report/report.c
    report/speakers.c
    report/tokens.c
    request.c
    scripts/compute_feature_stats.c
    scripts/compute_features.c
    scripts/compute_speaker_stats.c
    scripts/extract_sup_data.c
    scripts/feature_files.c
    scripts/featurizers.c
    scripts/flags.c
    scripts/kept_file.c
    scripts/preprocess_audio.c
    scripts/processed_audio.c
    scripts/run.c
    scripts/script.c
    scripts/speaker_stats.c
    segment/check.c
    segment/command.c
    segment/copies.c
    segment/fates.c
    segment/gather.c
    segment/report.c
    segment/search.c
    segment/segmenting.c
    segment/texts.c
    text.c
    verify/diagnose.c
    verify/folder.c
    verify/hashes.c
    verify/hypothesis.c
    verify/judge.c
    verify/manifests.c
    verify/recompute.c
    verify/scan.c
    verify/splits.c
    verify/unfinished.c
    verify/verify.c
    ${CMAKE_CURRENT_BINARY_DIR}/page_files.c
  LINKS ttsprep_aligner ttsprep_trainers)
