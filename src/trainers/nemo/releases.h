/* The versions of NeMo that training data is held to. A set of them is an unsigned. */
#ifndef TP_TRAINERS_NEMO_RELEASES_H
#define TP_TRAINERS_NEMO_RELEASES_H

#include "base/findings.h"

enum { TP_NEMO_2_4 = 1, TP_NEMO_3_0 = 2, TP_NEMO_ALL = TP_NEMO_2_4 | TP_NEMO_3_0 };

static const tp_versions tp_nemo_versions = {"NeMo", "nemo_versions", {"2.4", "3.0"}};

static inline const char *tp_nemo_version_name(unsigned version) {
    return tp_version_name(&tp_nemo_versions, version);
}

#endif
