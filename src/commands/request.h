/* What `build`, `merge` and `align` are asked to do. */
#ifndef TP_COMMANDS_REQUEST_H
#define TP_COMMANDS_REQUEST_H

#include "compute/invariant.h"
#include "corpus/plan.h"

enum { TP_MAX_SHARDS = 1 << 20 };

typedef struct {
    tp_paths train_manifests, validation_manifests;
    const char *dir;
    const tp_settings *settings;
    const char *config;  /* where the settings came from, or NULL */
    const char *depfile; /* or NULL */
    tp_shard shard;
    uint64_t manifests_hash; /* in a merge: what tp_manifests_hash must give */
    bool refit;              /* number symbols and speakers, and train the aligner, afresh */
    bool recheck;            /* trust no earlier file without its hash */
    bool model_only;         /* for `align` */
    tp_device_choice device;
    tp_pool pool;
} tp_request;

/* Refuses one that has no manifest or folder, or an impossible shard. */
tp_status tp_request_check(const tp_request *request, tp_error *err);

/* The store for its folder, not yet opened. */
tp_store tp_request_store(const tp_request *request, const tp_scheme *scheme, tp_findings *findings);

#endif
