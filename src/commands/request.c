#include "commands/request.h"

tp_status tp_request_check(const tp_request *request, tp_error *err) {
    tp_shard shard = request->shard;
    if (request->train_manifests.count == 0)
        return tp_fail(err, TP_ERR_USAGE, "usage", "there is no manifest; give at least one");
    if (!request->dir || !request->dir[0])
        return tp_fail(err, TP_ERR_USAGE, "usage", "there is no output folder; give -o DIR");
    if (shard.count != 0 && (shard.index < 0 || shard.index >= shard.count || shard.count > TP_MAX_SHARDS))
        return tp_fail(err, TP_ERR_USAGE, "usage", "there is no shard %d of %d; count them from 0, and use at most %d",
                       shard.index, shard.count, TP_MAX_SHARDS);
    if (shard.count > 0 && request->depfile)
        return tp_fail(err, TP_ERR_USAGE, "usage", "a shard writes no depfile; give --depfile to merge");
    return TP_OK;
}

tp_store tp_request_store(const tp_request *request, const tp_scheme *scheme, tp_findings *findings) {
    tp_store store = TP_STORE_EMPTY;
    store.given_dir = request->dir;
    store.scheme = scheme;
    store.shard = request->shard;
    store.refits = request->refit;
    store.rechecks = request->recheck;
    store.pool = &request->pool;
    store.findings = findings;
    return store;
}
