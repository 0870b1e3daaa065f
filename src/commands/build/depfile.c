#include "commands/build/depfile.h"

#include "base/path.h"
#include "config/tokenizer_setup.h"
#include "corpus/entry_labels.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define HEADER "# Written by ttsprep build --depfile.\n"
#define ALWAYS "ttsprep-always"

typedef struct {
    const tp_build *build;
    tp_writer writer;
    tp_buf target, path;
    tp_entry entry;
    tp_found_alignment found;
} job;

/* GNU make has no dependable spelling for a control character or a backslash. It takes a leading ~ for a home folder,
 * .NAME for a special target, and the last characters below for an archive's member or a group of targets. */
static bool is_spellable(const char *path) {
    for (const char *at = path; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\\') return false;
    while (strncmp(path, "./", 2) == 0) path += 1 + strspn(path + 1, "/");
    bool is_special = path[0] == '.' && isupper((unsigned char)path[1]) && !strchr(path, '/');
    return path[0] && path[0] != '~' && !is_special && !strchr(") &", path[strlen(path) - 1]);
}

/* ttsprep.mk spells the target in the same way. "./", which make drops, keeps a name from reading as a directive. A
 * semicolon or equals sign comes out of a function, since make looks for those before it expands the line. */
static void put_name(tp_buf *out, const char *path, bool is_target) {
    if (path[0] != '/') tp_buf_puts(out, "./");
    for (; *path; path++) {
        if (strchr(" #:;*?[", *path) || *path == (is_target ? '%' : '|')) tp_buf_putc(out, '\\');
        if (*path == ';' || *path == '=')
            tp_buf_printf(out, "$(strip %c)", *path);
        else
            tp_buf_append(out, *path == '$' ? "$$" : path, *path == '$' ? 2 : 1);
    }
}

/* Each also gets an empty rule, so that make rebuilds, rather than stops, once the file is gone. A name that make
 * cannot take makes it run the build every time, which then finds out for itself that there is nothing to do. */
static tp_status depend_on(job *j, const char *path, tp_error *err) {
    tp_stamp stamp;
    tp_buf *out = &j->writer.pending;
    if (!path || !(tp_file_stamp(path, &stamp) || tp_is_folder(path))) return TP_OK;
    tp_buf_printf(out, "%s: ", j->target.data);
    put_name(out, is_spellable(path) ? path : ALWAYS, false);
    tp_buf_putc(out, '\n');
    put_name(out, is_spellable(path) ? path : ALWAYS, true);
    tp_buf_puts(out, ":\n");
    return tp_writer_drain(&j->writer, err);
}

/* A file that is missing is waited for through its folder, whose time changes when it appears. */
static tp_status depend_on_written(job *j, const tp_item *item, const char *written, tp_error *err) {
    const char *folder = j->build->corpus.manifests[item->manifest].folder.data;
    tp_status status = tp_path_locate(written, folder, "file_missing", &j->path, err);
    if (status != TP_ERR_DATA) return status == TP_OK ? depend_on(j, j->path.data, err) : status;
    TP_TRY(tp_path_join(folder, written, &j->found.path, err));
    TP_TRY(tp_path_folder(j->found.path.data, &j->path, err));
    return depend_on(j, j->path.data, err);
}

static tp_status depend_on_entry(job *j, const tp_item *item, tp_error *err) {
    const tp_build *build = j->build;
    tp_status status = tp_item_parse(&build->corpus, item, &j->entry, err);
    if (status != TP_OK) return status == TP_ERR_DATA ? TP_OK : status;
    TP_TRY(depend_on_written(j, item, j->entry.audio_filepath, err));
    if (!tp_uses_alignment(&build->corpus, &j->entry)) return TP_OK;
    if (!build->corpus.alignments)
        return j->entry.alignment_filepath ? depend_on_written(j, item, j->entry.alignment_filepath, err) : TP_OK;
    if (!tp_is_folder(build->corpus.settings->alignments)) return TP_OK;
    tp_buf_clear(&j->found.path);
    status = tp_item_alignment(&build->corpus, item, &j->entry, &j->found, err);
    return status == TP_ERR_SYSTEM ? status : depend_on(j, j->found.path.data, err);
}

static tp_status depend_on_dictionaries(job *j, tp_error *err) {
    static const char *const keys[] = {"phoneme_dict", "heteronyms", "mapping_file"};
    cJSON *options;
    tp_status status = tp_settings_tokenizer_options(j->build->corpus.settings, &options, err);
    const cJSON *g2p = cJSON_GetObjectItemCaseSensitive(options, "g2p");
    for (size_t i = 0; i < TP_COUNT(keys) && status == TP_OK; i++)
        status = depend_on(j, cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(g2p, keys[i])), err);
    cJSON_Delete(options);
    return status;
}

static tp_status fill(job *j, tp_error *err) {
    const tp_build *build = j->build;
    const tp_settings *settings = build->corpus.settings;
    TP_TRY(tp_path_join(build->request->dir, TP_BUILD_JSON, &j->path, err));
    if (!is_spellable(j->path.data)) { /* ttsprep.mk then runs the build every time */
        tp_buf_puts(&j->writer.pending, HEADER "# Make cannot name the output folder, so there are no rules.\n");
        return TP_OK;
    }
    put_name(&j->target, j->path.data, true);
    TP_TRY(tp_buf_status(&j->target, err));
    tp_buf_puts(&j->writer.pending, HEADER ".PHONY: " ALWAYS "\n");
    const char *named[] = {build->request->config, settings->symbols, settings->speakers, settings->ignore_file,
                           settings->alignments};
    for (size_t i = 0; i < TP_COUNT(named); i++) TP_TRY(depend_on(j, named[i], err));
    TP_TRY(depend_on_dictionaries(j, err));
    if (tp_corpus_reads_lexicon(&build->corpus)) TP_TRY(depend_on(j, build->corpus.settings->lexicon, err));
    if (tp_corpus_aligns(&build->corpus)) TP_TRY(depend_on(j, build->aligning.model_path.data, err));
    for (size_t i = 0; i < build->corpus.n_manifests; i++)
        TP_TRY(depend_on(j, build->corpus.manifests[i].path.data, err));
    for (size_t i = 0; i < build->corpus.n_items; i++) TP_TRY(depend_on_entry(j, &build->corpus.items[i], err));
    return TP_OK;
}

tp_status tp_depfile_check(const tp_request *request, tp_error *err) {
    FILE *file = request->depfile ? fopen(request->depfile, "rbe") : NULL;
    if (!file) return TP_OK;
    char line[sizeof HEADER];
    bool is_foreign = fgets(line, sizeof line, file) && strcmp(line, HEADER) != 0;
    fclose(file);
    if (!is_foreign) return TP_OK;
    return tp_fail(err, TP_ERR_USAGE, "output_replaces_input",
                   "%s: this is not a depfile of ours, and would be replaced; give --depfile another name",
                   request->depfile);
}

tp_status tp_depfile_write(const tp_build *build, tp_error *err) {
    if (!build->request->depfile) return TP_OK;
    job j = {.build = build};
    tp_status status = tp_writer_open(&j.writer, build->request->depfile, err);
    j.writer.keep_unchanged = true;
    if (status == TP_OK) status = fill(&j, err);
    status = tp_writer_close(&j.writer, status, err);
    tp_buf_free(&j.target);
    tp_buf_free(&j.path);
    tp_entry_free(&j.entry);
    tp_found_alignment_free(&j.found);
    return status;
}
