/* What can be told of a folder that no build wrote. */
#ifndef TP_TRAINERS_FOREIGN_FOLDER_H
#define TP_TRAINERS_FOREIGN_FOLDER_H

#include "trainers/verification.h"

/* Adds to `paths` the files directly in the folder whose names end so, in either case, in the order of their names. */
tp_status tp_folder_files(tp_verify *verify, const char *extension, const char *other_extension, tp_strings *paths,
                          tp_error *err);

/* The same for those that start as a JSON manifest does, and whose names are not the layout's own. */
tp_status tp_folder_manifests(tp_verify *verify, tp_strings *paths, tp_error *err);

/* For a reader's `recognises`. A folder that cannot be listed has none. */
bool tp_folder_has_manifest(tp_verify *verify);

/* Whether it has the scheme's folder for this kind. */
bool tp_folder_has_kind(tp_verify *verify, const tp_scheme *scheme, tp_kind kind);

/* Whether one of these lists is for validation. None is unless every name says which it is, since one such as all.json
 * rightly holds the validation clips too. */
bool tp_is_named_for_validation(const tp_strings *paths, size_t index);

#endif
