/* How NeMo reads data, for either dataset. */
#ifndef TP_TRAINERS_NEMO_READER_H
#define TP_TRAINERS_NEMO_READER_H

#include "trainers/reader.h"

extern const tp_reader tp_nemo_reader;

#endif
