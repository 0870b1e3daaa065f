#include "trainers/nemo/recipes.h"

#include "trainers/nemo/names.h"

tp_status tp_nemo_signal_init(tp_settings *settings, tp_error *err) {
    static const tp_layout layout = {TP_NEMO_LAYOUT, .recipe = TP_NEMO_CACHED_RECIPE};
    static const tp_layout *const layouts[] = {&layout, NULL};
    return tp_settings_init(settings, layouts, err);
}
