/* How VocoderDataset and HiFi-GAN read a training command's data, or a folder. */
#ifndef TP_TRAINERS_NEMO_VOCODER_READER_H
#define TP_TRAINERS_NEMO_VOCODER_READER_H

#include "trainers/reader.h"

extern const tp_reader tp_vocoder_reader;

#endif
