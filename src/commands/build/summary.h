/* What a build did: as a few lines for people, and as JSON for build.json and --json. */
#ifndef TP_COMMANDS_BUILD_SUMMARY_H
#define TP_COMMANDS_BUILD_SUMMARY_H

#include "commands/build/expansions.h"
#include "commands/build/stages.h"

typedef struct {
    size_t outcomes[TP_N_OUTCOMES];
    size_t n_entries, n_kept;    /* of this shard */
    int64_t n_samples, n_frames; /* of those kept */
} tp_totals;

tp_totals tp_totals_of(const tp_corpus *corpus);

typedef struct {
    const tp_build *build;
    tp_totals totals;
    size_t n_suspects;    /* kept or filtered */
    tp_pitch_stats pitch; /* of the training entries */
    bool ok;
    double elapsed_s;
    tp_expansion_counts expansions;
} tp_summary;

/* These do not read the ledger. */
tp_status tp_summary_text(const tp_summary *summary, tp_buf *text, tp_error *err);
tp_status tp_summary_json(const tp_summary *summary, bool with_findings, tp_buf *text, tp_error *err);

/* The command that trains on the folder, if its trainer gives one. */
tp_status tp_summary_put_command(const tp_summary *summary, tp_buf *text, tp_error *err);

#endif
