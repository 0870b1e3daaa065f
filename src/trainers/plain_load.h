/* Loading a sample whose recording is used as it is, and whose tensors have the shapes of the trainer's scheme. */
#ifndef TP_TRAINERS_PLAIN_LOAD_H
#define TP_TRAINERS_PLAIN_LOAD_H

#include "trainers/loaded.h"

/* Replaces loaded->audio_path with where the scheme keeps the sample's recording. */
tp_status tp_locate_by_scheme(const tp_verify *verify, tp_loaded *loaded, tp_error *err);

/* Takes the length from the recording's header. One that the trainer reads must be there, mono and at the set's rate.
 * Any other is used if it can be. */
tp_status tp_load_recording(const tp_scan *scan, tp_loaded *loaded, bool is_read_by_trainer, tp_error *err);

/* After tp_load_recording. Decodes it as the set says if that `is_needed`, if the trainer trims, or if its format can
 * hide damage from the header. It then takes the length from the samples, or sets lacks_audio after a fault. */
tp_status tp_load_samples(const tp_scan *scan, tp_chain *audio, tp_loaded *loaded, bool is_needed, tp_error *err);

/* After tp_load_recording. Loads these kinds into loaded->from_files, each from the path that its file has been given,
 * or else from the scheme's. Those not among `needed` may be missing. */
tp_status tp_load_tensors(const tp_scan *scan, tp_loaded *loaded, tp_kind_set kinds, tp_kind_set needed, tp_error *err);

/* Both of those, for a trainer that reads the recording and whatever else the set has. */
tp_status tp_load_plain(const tp_scan *scan, tp_loaded *loaded, tp_error *err);

/* Reads a list of floats from the path of loaded->other_file, whose `values` are NULL after a fault. They are checked
 * as the track `kind` is. */
tp_status tp_load_other_file(const tp_scan *scan, tp_loaded *loaded, tp_kind kind, tp_error *err);

/* The same for a tensor of any shape, which is NULL after a fault, and for a list of ids, into the file's `ints`. */
tp_status tp_load_other_tensor(const tp_scan *scan, tp_loaded *loaded, const tp_tensor **tensor, tp_error *err);
tp_status tp_load_other_ids(const tp_scan *scan, tp_loaded *loaded, bool *is_read, tp_error *err);

#endif
