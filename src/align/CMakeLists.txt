ttsprep_layer(align
  SOURCES durations.c word_list.c words.c
  LINKS ttsprep_formats ttsprep_text ttsprep_core)
