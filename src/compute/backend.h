/* The back end makes and checks features, on the CPU or a GPU. The pipeline fills batches, and never asks which.
 *
 *   tp_batch_add ... until tp_batch_is_full      tp_batch_start      (other work)      tp_batch_finish
 *
 * A job's results depend on that job alone, and not on what shares its batch. */
#ifndef TP_COMPUTE_BACKEND_H
#define TP_COMPUTE_BACKEND_H

#include "compute/features.h"

enum { TP_MAX_BATCH_JOBS = 32, TP_MAX_BATCHES_IN_TURN = 2 };

/* Threads share it. */
typedef struct tp_backend tp_backend;

/* Features are made on the GPU if the device was opened with TP_DEVICE_CUDA, and then only after a known-answer check
 * with this spec ("no_device"). The device must outlive the back end. Creation leaves NULL on failure, and closing
 * accepts NULL. */
tp_status tp_backend_open(tp_device *device, const tp_feature_spec *spec, tp_simd simd, tp_backend **backend,
                          tp_error *err);
void tp_backend_close(tp_backend *backend);

/* Records that the caller makes these features itself, so that tp_device_features lists them as made on the CPU. */
void tp_backend_note_supplied(const tp_backend *backend, unsigned features);

/* As tp_device_note_work. */
void tp_backend_note_work(const tp_backend *backend, size_t index, size_t n_utterances);

/* For a file's key: a small number that differs between two back ends whenever that track's bits may. */
int tp_backend_variant(const tp_backend *backend, tp_kind track);

/* How many batches a thread should take in turn, so that it fills one while another runs. */
size_t tp_backend_batches_in_turn(const tp_backend *backend);

/* One thread's, and reused. */
typedef struct tp_batch tp_batch;

/* Destroy it even if this fails. */
tp_status tp_batch_create(const tp_backend *backend, tp_batch **batch, tp_error *err);
void tp_batch_destroy(tp_batch *batch);

/* Takes what it needs of the samples before it returns. They are not read if the prior is all there is to make. */
tp_status tp_batch_add(tp_batch *batch, tp_job *job, const float *samples, int64_t n_samples, tp_error *err);
bool tp_batch_is_full(const tp_batch *batch);

/* Starting may return at once. Finishing waits, fills each job's tracks, means and result, and empties the batch.
 * Both accept an empty batch. After a failure the batch can only be destroyed. */
tp_status tp_batch_start(tp_batch *batch, tp_error *err);
tp_status tp_batch_finish(tp_batch *batch, tp_error *err);

/* Finishes the batch, but saves copying what a GPU made: a job's `tracks` may point into the batch's own memory, and
 * its `item` is then out of date. tp_batch_end_loan gives the jobs their buffers back, and must come before they are
 * resized or freed, and before the next job is added. Destroying the batch also ends the loan. */
tp_status tp_batch_finish_on_loan(tp_batch *batch, tp_error *err);
void tp_batch_end_loan(tp_batch *batch);

#endif
