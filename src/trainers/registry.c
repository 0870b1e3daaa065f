#include "trainers/registry.h"

/* One row for each tp_trainer. The first is the default. */
/* clang-format off */
#define TRAINERS(ROW) \
    ROW(tp_nemo) \
    ROW(tp_nemo_features) \
    ROW(tp_nemo_vocoder) \
    ROW(tp_fastspeech2) \
    ROW(tp_fastpitch_dle) \
    ROW(tp_piper) \
    ROW(tp_matcha) \
    ROW(tp_coqui) \
    ROW(tp_ljspeech) \
    /* the end */
/* clang-format on */

#define DECLARE(trainer) extern const tp_trainer trainer;
TRAINERS(DECLARE)

#define LAYOUT_OF(trainer) &(trainer).layout,
const tp_layout *const tp_layouts[] = {TRAINERS(LAYOUT_OF) NULL};

const tp_yaml_settings *tp_yaml_settings_reader(void) {
    return ((const tp_trainer *)tp_layouts[0])->yaml;
}
