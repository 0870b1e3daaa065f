/* What tests can set and read in the emulator, from C or C++, while no call into it is running. */
#ifndef TP_EMULATOR_CONTROLS_H
#define TP_EMULATOR_CONTROLS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t seed; /* orders blocks, warps and lanes; starts as TTSPREP_EMULATOR_SEED, or 1 */

    /* Calls and launches count from 1, so 0 turns a fault off. */
    long fail_call;    /* this call fails; starts as TTSPREP_EMULATOR_FAIL_CALL */
    bool keep_failing; /* so does every later one */
    long drop_launch;  /* this launch succeeds but runs nothing */
    long n_calls, n_launches;

    int driver_version; /* 0 for no driver */
    int n_gpus;
    int capability; /* 10 * major + minor */

    uint64_t gpu_bytes;   /* allocations beyond this fail; starts as TTSPREP_EMULATOR_GPU_BYTES, or 16 GiB */
    long n_out_of_memory; /* how many have */

    long n_primary_users;       /* above 0 if the program itself uses the GPU */
    long n_contexts;            /* created and not yet destroyed */
    long n_pushed;              /* contexts on the stacks of all threads */
    void (*before_start)(void); /* if set, cuInit calls it first, outside the emulator's lock */

    long n_live;    /* allocations and streams not yet released */
    long n_reports; /* misuses found so far */
} tp_emulator_controls;

#ifdef __cplusplus
extern "C" {
#endif
__attribute__((visibility("default"))) tp_emulator_controls *ttsprep_emulator_controls(void);
#ifdef __cplusplus
}
#endif

#endif
