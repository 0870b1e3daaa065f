/* The reader for a trainer that has none: a build's own manifests, and the files that its scheme names. */
#ifndef TP_COMMANDS_VERIFY_MANIFESTS_H
#define TP_COMMANDS_VERIFY_MANIFESTS_H

#include "trainers/reader.h"

extern const tp_reader tp_manifest_reader;

#endif
