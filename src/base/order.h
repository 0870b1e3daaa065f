/* Comparisons for qsort. */
#ifndef TP_BASE_ORDER_H
#define TP_BASE_ORDER_H

static inline int tp_compare_floats(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

#endif
