/* Where training with nemo.args will differ from what the user's YAML file would have done by itself. */
#ifndef TP_TRAINERS_NEMO_YAML_WARNINGS_H
#define TP_TRAINERS_NEMO_YAML_WARNINGS_H

#include "corpus/corpus.h"

/* For after the workers. Does nothing unless the settings came from a YAML file. */
tp_status tp_yaml_warn(const tp_corpus *corpus, tp_error *err);

#endif
