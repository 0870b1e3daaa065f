ttsprep_layer(labels
  SOURCES
    alignment.c
    alignment_read.c
    ctm.c
    durations.c
    lab.c
    label_text.c
    least_frames.c
    readings.c
    subtitles.c
    textgrid.c
    textgrid_write.c
    tier_choice.c
    word_list.c
    words.c
  LINKS ttsprep_dsp ttsprep_text)
