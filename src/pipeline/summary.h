/* What a build did: as a few lines for people, and as JSON for build.json and --json. */
#ifndef TP_PIPELINE_SUMMARY_H
#define TP_PIPELINE_SUMMARY_H

#include "pipeline/pitch_stats.h"

typedef struct {
    size_t outcomes[TP_N_OUTCOMES];
    size_t n_entries, n_kept, n_kept_training; /* of this shard */
    int64_t n_samples, n_frames;               /* of those kept */
    size_t n_suspects;                         /* kept or filtered; 0 until they are judged */
} tp_totals;

tp_totals tp_totals_of(const tp_build *build);

/* Adds the warnings that need the corpus as a whole. That includes judging the suspects and writing their files, and
 * since they may be filtered out, the totals are brought up to date. */
tp_status tp_summary_warn(tp_build *build, tp_totals *totals, tp_error *err);

/* Only the warning that lists all that a pinned table lacks. */
tp_status tp_summary_warn_of_symbols(tp_build *build, tp_error *err);

typedef struct {
    const tp_build *build;
    tp_totals totals;
    tp_pitch_stats pitch; /* of the training entries */
    bool ok;
    double elapsed_s;
} tp_summary;

/* These do not read the ledger. */
tp_status tp_summary_text(const tp_summary *summary, tp_buf *text, tp_error *err);
tp_status tp_summary_json(const tp_summary *summary, bool with_findings, tp_buf *text, tp_error *err);

#endif
