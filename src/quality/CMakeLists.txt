ttsprep_layer(quality
  SOURCES
    baselines.c
    conversions.c
    duplicates.c
    leaks.c
    measures.c
    odd_words.c
    speakers.c
    splits.c
    suspect_files.c
    suspects.c
  LINKS ttsprep_corpus)
