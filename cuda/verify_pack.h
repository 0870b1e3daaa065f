/* Moving utterances into a batch's staging memory, and their results out of it. This checks nothing. */
#ifndef TP_CUDA_VERIFY_PACK_H
#define TP_CUDA_VERIFY_PACK_H

#include "verify_batch.h"

/* `made` is null, or has for each item a bit for each track that the GPU will make, which is then not uploaded. */

/* Lays out as many of the first items as fit in about `max_bytes`, and at least one. n_items >= 1. */
batch_layout tp_plan_batch(const tp_check_item *items, const unsigned *made, size_t n_items, size_t max_bytes);

/* Fills the upload part of `staging`. */
void tp_pack_batch(const tp_check_item *items, const unsigned *made, const batch_layout &layout, char *staging);

/* Where a track's values lie in a batch that has been packed. */
size_t tp_packed_values_at(const char *staging, size_t item, int track);

/* Copies out the findings, and the token means of sound items. False if the kernels left a result unwritten. */
bool tp_unpack_batch(const tp_check_item *items, const batch_layout &layout, const char *staging,
                     tp_check_result *results);

#endif
