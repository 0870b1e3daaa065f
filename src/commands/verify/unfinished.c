#include "commands/verify/unfinished.h"

#include "base/path.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    long n_shards; /* the most that any unmerged one was among; 0 if there are none */
    long n_finished;
} progress;

/* A shard's files are named I-of-N. Its ledger lasts until a whole build takes it in, and its record says it is done.
 */
static progress progress_of(tp_verify *verify) {
    const char *folder = tp_verify_string(verify, "%s/" TP_STATE_SHARDS, verify->dir);
    progress found = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        const char *name = item->d_name, *of = strstr(name, "-of-"), *extension = tp_path_extension(name);
        long n_shards = of && strcmp(extension, ".ledger") == 0 ? strtol(of + strlen("-of-"), NULL, 10) : 0;
        if (n_shards > found.n_shards) found = (progress){n_shards, 0};
        if (n_shards <= 0 || n_shards != found.n_shards) continue;
        tp_stamp stamp;
        found.n_finished +=
            tp_file_stamp(tp_verify_string(verify, "%s/%.*s.json", folder, (int)(extension - name), name), &stamp);
    }
    if (listing) closedir(listing);
    return found;
}

tp_status tp_report_unfinished(tp_verify *verify, tp_error *err) {
    progress shards = progress_of(verify);
    if (shards.n_shards == 0)
        return tp_verify_find(
            verify, TP_ERROR, "build_unfinished", (tp_place){0}, NULL, "run the build that made this folder again", err,
            "%s has no " TP_BUILD_JSON ", so a build is under way there, was stopped, or kept nothing", verify->dir);
    tp_buf fix = {0};
    if (shards.n_finished < shards.n_shards)
        tp_buf_puts(&fix, "let the others finish, or run them again, and then run ");
    tp_buf_puts(&fix, "ttsprep merge");
    tp_put_path_word(&fix, verify->dir);
    tp_status status = tp_buf_status(&fix, err);
    if (status == TP_OK)
        status = tp_verify_find(verify, TP_ERROR, "build_unfinished", (tp_place){0}, NULL, fix.data, err,
                                "%s has not been merged, and %ld of its %ld shards have finished", verify->dir,
                                shards.n_finished, shards.n_shards);
    tp_buf_free(&fix);
    return status;
}
