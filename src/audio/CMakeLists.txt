ttsprep_layer(audio
  SOURCES
    audio.c
    chain.c
    channels.c
    clip.c
    container.c
    extent.c
    ffmpeg.c
    joins.c
    mixdown.c
    mpeg.c
    ogg.c
    sndfile.c
    source.c
    survey.c
    wav_write.c
  LINKS ttsprep_dsp PkgConfig::MPG123 PkgConfig::SNDFILE)
