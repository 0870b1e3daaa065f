/* A manifest's encoding and lines, held to what NeMo reads. */
#ifndef TP_TRAINERS_NEMO_MANIFEST_FORM_H
#define TP_TRAINERS_NEMO_MANIFEST_FORM_H

#include "trainers/nemo/reading.h"

/* Reads the file as `build` would, so that its entries can be checked in any case, and makes a finding of each thing
 * that NeMo would not forgive. A file that cannot be read at all is a finding too, and leaves *is_read false. */
tp_status tp_manifest_form_read(tp_verify *verify, const tp_dataset *dataset, const char *path, tp_manifest *manifest,
                                bool *is_read, tp_error *err);

#endif
