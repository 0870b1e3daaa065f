ttsprep_layer(scripts
  SOURCES
    compute_feature_stats.c
    compute_features.c
    compute_speaker_stats.c
    extract_sup_data.c
    feature_files.c
    featurizers.c
    flags.c
    kept_file.c
    preprocess_audio.c
    processed_audio.c
    run.c
    script.c
    speaker_stats.c
  LINKS ttsprep_pipeline)
