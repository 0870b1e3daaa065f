/* A build's pitch statistics. Sums are added in the manifests' order, so the result does not depend on the threads or
 * on which utterances were reused. */
#ifndef TP_CORPUS_PITCH_STATS_H
#define TP_CORPUS_PITCH_STATS_H

#include "corpus/index_writer.h"

/* Over the kept training entries. */
tp_pitch_stats tp_pitch_stats_of_training(const tp_corpus *corpus);

/* If the corpus has pitch, writes "default" and then each speaker, by name if the trainer goes by names. That is the
 * form of NeMo's compute_speaker_stats.py and, with energy, of its compute_feature_stats.py. */
tp_status tp_pitch_stats_write(tp_index_writer *out, const char *name, bool with_energy, tp_error *err);

#endif
