ttsprep_layer(text
  SOURCES alphabet.c arguments.c char_classes.c dictionary.c garbled.c g2p.c g2p_rules.c language.c locales.c longest.c losses.c
          phoneme_classes.c phonemize.c python_file.c script.c tokenizer.c unicode.c vocabulary.c wording.c
  LINKS ttsprep_core PkgConfig::UTF8PROC)
