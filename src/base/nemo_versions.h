/* The versions of NeMo that training data is held to. A set of them is an unsigned. */
#ifndef TP_BASE_NEMO_VERSIONS_H
#define TP_BASE_NEMO_VERSIONS_H

enum { TP_NEMO_2_4 = 1, TP_NEMO_3_0 = 2, TP_NEMO_ALL = TP_NEMO_2_4 | TP_NEMO_3_0 };

static inline const char *tp_nemo_version_name(unsigned version) {
    return version == TP_NEMO_2_4 ? "2.4" : "3.0";
}

#endif
