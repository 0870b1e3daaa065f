#include "trainers/trainer_config.h"

#include "base/path.h"
#include "base/words.h"
#include "trainers/foreign_folder.h"

#include <math.h>

enum { MAX_CONFIG_BYTES = 1 << 20 }; /* so that large manifests are passed over */

static bool has_key(tp_verify *verify, const char *path, const char *key) {
    tp_buf text = {0};
    bool is_there = tp_file_try_read(path, MAX_CONFIG_BYTES, &text, &(tp_stamp){0}) && strstr(tp_buf_text(&text), key);
    verify->strings.failed |= text.failed;
    tp_buf_free(&text);
    return is_there;
}

const char *tp_trainer_config_find(tp_verify *verify, const tp_trainer_config_form *form) {
    const char *given = verify->request->settings->trainer_config;
    const char *first = given ? (tp_is_missing(given) ? tp_trainer_config_path(verify, given) : given)
                              : tp_verify_path(verify, form->usual),
               *found = NULL;
    if (has_key(verify, first, form->key)) return first;
    if (given || verify->is_own) return NULL;
    tp_strings paths = {0};
    tp_error ignored;
    verify->strings.failed |=
        tp_folder_files(verify, form->extension, form->other_extension, &paths, &ignored) != TP_OK && paths.failed;
    for (size_t i = 0; i < paths.count; i++) {
        if (!has_key(verify, paths.items[i], form->key)) continue;
        if (found)
            verify->strings.failed |=
                tp_verify_unchecked(verify, &ignored, "%s, as %s was read: trainer_config= chooses another",
                                    paths.items[i], tp_path_name(found)) != TP_OK;
        else
            found = tp_verify_string(verify, "%s", paths.items[i]);
    }
    tp_strings_free(&paths);
    return found;
}

tp_status tp_trainer_config_need(tp_verify *verify, const tp_trainer_config_form *form, const char **path,
                                 tp_error *err) {
    const char *given = verify->request->settings->trainer_config, *trainer = tp_verify_trainer_name(verify);
    *path = tp_trainer_config_find(verify, form);
    TP_TRY(tp_strings_status(&verify->strings, err));
    if (*path) return TP_OK;
    if (given)
        return tp_fail(
            err, TP_ERR_USAGE, "bad_config",
            "%s: this is not a file that can be read and has %s; give %s's configuration, such as the %s of a build",
            given, form->key, trainer, form->usual);
    if (verify->is_own && !tp_verify_holds(verify, form->usual))
        return tp_trainer_config_fault(verify, "file_missing", NULL, err, "%s is missing",
                                       tp_verify_path(verify, form->usual));
    return tp_fail(err, TP_ERR_USAGE, "not_a_dataset",
                   "%s: no %s file here has %s; give %s's configuration as trainer_config=FILE", verify->dir,
                   form->extension, form->key, trainer);
}

tp_status tp_trainer_path(const tp_verify *verify, const char *written, tp_buf *path, tp_error *err) {
    const char *below = tp_verify_below_old_place(verify, written);
    bool is_old_place = verify->moved_from && strcmp(written, verify->moved_from) == 0;
    TP_TRY(tp_path_join(verify->dir, is_old_place ? "." : below ? below : written, path, err));
    if (written[0] == '/' || !tp_is_missing(path->data) || tp_is_missing(written)) return TP_OK;
    return tp_path_join(".", written, path, err);
}

const char *tp_trainer_config_path(tp_verify *verify, const char *written) {
    tp_buf path = {0};
    verify->strings.failed |= tp_trainer_path(verify, written, &path, &(tp_error){0}) != TP_OK;
    const char *kept = tp_verify_string(verify, "%s", tp_buf_text(&path));
    tp_buf_free(&path);
    return kept;
}

tp_status tp_trainer_config_take(tp_verify *verify, const char *key, double value, tp_error *err) {
    if (tp_settings_is_given(verify->request->settings, key)) return TP_OK;
    tp_buf text = {0};
    if (!isnan(value)) tp_put_double(&text, value);
    tp_status status = tp_buf_status(&text, err);
    if (status == TP_OK) status = tp_settings_set(&verify->settings, key, isnan(value) ? "null" : text.data, err);
    tp_buf_free(&text);
    if (status != TP_ERR_USAGE) return status;
    return tp_findings_note(&verify->findings, TP_ERROR, "bad_setting", (tp_place){0}, err,
                            "in the trainer's configuration, %s", err->message);
}

tp_status tp_trainer_config_check_grid(tp_verify *verify, bool *is_sound, tp_error *err) {
    tp_mel_spec mel = tp_settings_mel(&verify->settings);
    tp_status status = tp_mel_check(&mel, err);
    *is_sound = status == TP_OK || strcmp(err->code, "bad_grid") != 0;
    if (status != TP_ERR_USAGE) return status;
    return tp_findings_note(&verify->findings, *is_sound ? TP_WARNING : TP_ERROR, err->code, (tp_place){0}, err,
                            "in the trainer's configuration, %s", err->message);
}
