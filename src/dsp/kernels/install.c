#include "dsp/kernels/vector.h"

void AT_LEVEL(tp_install_kernels)(tp_kernels *kernels) {
    kernels->lanes = LANES;
    AT_LEVEL(tp_install_fft)(kernels);
    AT_LEVEL(tp_install_blocks)(kernels);
    AT_LEVEL(tp_install_samples)(kernels);
    AT_LEVEL(tp_install_spectrum)(kernels);
    AT_LEVEL(tp_install_pitch)(kernels);
#ifndef TP_LEVEL_AVX512
    AT_LEVEL(tp_install_periodicity)(kernels);
#endif
}
