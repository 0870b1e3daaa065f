/* Copying a clip's samples into pinned memory. The host reads the copy much later if at all, so on x86 it is written
 * with streaming stores, which neither fetch its old contents nor push other data out of the cache. */
#ifndef TP_CUDA_SAMPLE_PACK_H
#define TP_CUDA_SAMPLE_PACK_H

#include "compute/cuda_features.h"
#include "tables.h"

/* What the job's samples take of a batch, so that the next job's are aligned too. */
inline size_t tp_packed_sample_bytes(const tp_cuda_job &job) {
    return aligned_16(static_cast<size_t>(job.n_samples) * (job.is_pcm16 ? sizeof(int16_t) : sizeof(float)));
}

/* Stores each sample times 32,768, and says whether all of those are 16-bit integers, as they are for most builds. If
 * not, `to` holds nothing of use. In both functions it is aligned to 16 bytes. */
bool tp_pack_pcm16(const float *samples, size_t count, int16_t *to);
void tp_pack_floats(const float *samples, size_t count, float *to);

#endif
