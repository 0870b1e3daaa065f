#include "config/settings.h"

#include "base/path.h"
#include "base/words.h"
#include "text/language.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* AS_SWITCH is a choice whose first two are false and true. A choice that may be null has that first.
 * From AS_TEXT on they are stored as strings. AS_PATH is made
 * absolute, as it is read again from other folders. */
typedef enum {
    AS_INT,
    AS_NUMBER,
    AS_BOOL,
    AS_SWITCH,
    AS_CHOICE,
    AS_TRACKS,
    AS_LAYOUT,
    AS_TEXT,
    AS_PATH,
    AS_OBJECT
} value_type;

typedef struct {
    const char *key;
    value_type type;
    bool nullable;
    size_t offset;
    const char *initial;
    double min, max;
    const char *const *choices; /* ends with NULL */
} setting;

static const char *const windows[] = {
    [TP_WINDOW_HANN] = "hann",         [TP_WINDOW_HAMMING] = "hamming", [TP_WINDOW_BLACKMAN] = "blackman",
    [TP_WINDOW_BARTLETT] = "bartlett", [TP_WINDOW_NONE] = "none",       NULL};
static const char *const resamplers[] = {
    [TP_RESAMPLER_SOXR_HQ] = "soxr_hq",         [TP_RESAMPLER_SINC_BEST] = "sinc_best",
    [TP_RESAMPLER_SINC_MEDIUM] = "sinc_medium", [TP_RESAMPLER_SINC_FASTEST] = "sinc_fastest",
    [TP_RESAMPLER_SOXR_FFT] = "soxr_fft",       NULL};
static const char *const duration_sources[] = {[TP_DURATIONS_AUTO] = "auto",
                                               [TP_DURATIONS_NONE] = "none",
                                               [TP_DURATIONS_IMPORT] = "import",
                                               [TP_DURATIONS_ALIGN] = "align",
                                               NULL};
static const char *const trimmings[] = {
    [TP_TRIMMING_OFF] = "false", [TP_TRIMMING_FIXED] = "true", [TP_TRIMMING_AUTO] = "auto", NULL};
static const char *const g2ps[] = {[TP_G2P_NONE] = "null", [TP_G2P_ESPEAK] = "espeak", NULL};
static const char *const pitch_methods[] = {[TP_PITCH_PYIN] = "pyin", [TP_PITCH_SPEECH] = "speech", NULL};

#define AT(field) .offset = offsetof(tp_settings, field)
#define OR_NULL .nullable = true

/* The defaults are those of NeMo's fastpitch_align_v1.05.yaml. */
static const setting table[] = {
    {"sample_rate", AS_INT, AT(rate_hz), "22050", 1000, 768000},
    {"n_fft", AS_INT, AT(n_fft), "1024", 16, 65536},
    {"win_length", AS_INT, OR_NULL, AT(win_samples), "1024", 16, 65536},
    {"hop_length", AS_INT, OR_NULL, AT(hop_samples), "256", 1, 65536},
    {"window", AS_CHOICE, AT(window), "hann", .choices = windows},
    {"n_mels", AS_INT, AT(n_mels), "80", 1, 1024},
    {"lowfreq", AS_NUMBER, AT(low_hz), "0", 0, 384000},
    {"highfreq", AS_NUMBER, OR_NULL, AT(high_hz), "8000", 1, 384000},
    {"pitch_method", AS_CHOICE, AT(pitch_method), "pyin", .choices = pitch_methods},
    {"pitch_fmin", AS_NUMBER, OR_NULL, AT(pitch_min_hz), "65.40639132514966", 1, 384000},
    {"pitch_fmax", AS_NUMBER, OR_NULL, AT(pitch_max_hz), "2093.004522404789", 1, 384000},
    {"pitch_frame_length", AS_INT, OR_NULL, AT(pitch_frame_samples), "null", 16, 65536},
    {"resampler", AS_CHOICE, AT(resampler), "soxr_fft", .choices = resamplers},
    {"trim", AS_SWITCH, AT(trim), "false", .choices = trimmings},
    {"trim_top_db", AS_NUMBER, AT(trim_spec.top_db), "60", 1, 200},
    {"trim_ref", AS_NUMBER, OR_NULL, AT(trim_spec.reference), "null", 0, 1e9},
    {"trim_frame_length", AS_INT, AT(trim_spec.frame_samples), "2048", 1, 1 << 20},
    {"trim_hop_length", AS_INT, AT(trim_spec.hop_samples), "512", 1, 1 << 20},
    {"volume_level", AS_NUMBER, OR_NULL, AT(peak_level), "null", 0, 1},
    {"loudness", AS_NUMBER, OR_NULL, AT(loudness_lufs), "null", -60, -5},
    {"min_duration", AS_NUMBER, OR_NULL, AT(min_duration_s), "0.1", 0, 1e9},
    {"max_duration", AS_NUMBER, OR_NULL, AT(max_duration_s), "null", 0, 1e9},
    {"ignore_file", AS_TEXT, OR_NULL, AT(ignore_file), "null"},
    {"encoding", AS_TEXT, AT(encoding), "UTF-8"},
    {"link_audio", AS_BOOL, AT(link_audio), "false"},
    {"features", AS_TRACKS, AT(features), "[log_mel,pitch,energy,align_prior_matrix]"},
    {"use_beta_binomial_interpolator", AS_BOOL, AT(interpolate_prior), "false"},
    {"durations", AS_CHOICE, AT(durations), "auto", .choices = duration_sources},
    {"alignments", AS_TEXT, OR_NULL, AT(alignments), "null"},
    {"alignment_tier", AS_TEXT, OR_NULL, AT(alignment_tier), "null"},
    {"aligner_model", AS_PATH, OR_NULL, AT(aligner_model), "null"},
    {"language", AS_TEXT, OR_NULL, AT(language), "null"},
    {"tokenizer", AS_TEXT, OR_NULL, AT(tokenizer), "auto"},
    {"punct", AS_BOOL, AT(punct), "true"},
    {"apostrophe", AS_BOOL, AT(apostrophe), "true"},
    {"pad_with_space", AS_BOOL, AT(pad_with_space), "true"},
    {"add_blank_at", AS_TEXT, OR_NULL, AT(add_blank_at), "null"},
    {"non_default_punct_list", AS_TEXT, OR_NULL, AT(punct_list), "null"},
    {"lexicon", AS_PATH, OR_NULL, AT(lexicon), "null"},
    {"g2p", AS_CHOICE, OR_NULL, AT(g2p), "null", .choices = g2ps},
    {"tokenizer_options", AS_OBJECT, OR_NULL, AT(tokenizer_options), "null"},
    {"symbols", AS_TEXT, OR_NULL, AT(symbols), "null"},
    {"speakers", AS_TEXT, OR_NULL, AT(speakers), "null"},
    {"trainer_config", AS_TEXT, OR_NULL, AT(trainer_config), "null"},
    {"num_symbols", AS_INT, OR_NULL, AT(n_symbols), "null", 1, 1e9},
    {"num_speakers", AS_INT, OR_NULL, AT(n_speakers), "null", 1, 1e9},
    {"layout", AS_LAYOUT, AT(layout)},
    {"max_rejected", AS_NUMBER, AT(max_rejected), "0.1", 0, 1},
    {"drop_suspects", AS_BOOL, AT(drop_suspects), "false"},
    {"suspect_score", AS_NUMBER, AT(suspect_score), "1", 0.1, 1e9},
};

_Static_assert(TP_COUNT(table) <= 64, "`given` has a bit for each");

/* This method finds its own range. */
static const tp_default speech_pitch_defaults[] = {{"pitch_fmin", "null"}, {"pitch_fmax", "null"}, {0}};

/* What other tools, and NeMo's own YAML files, call the same things. They are suggested, not accepted. */
static const struct {
    const char *theirs, *ours;
} other_names[] = {
    {"sr", "sample_rate"},
    {"sampling_rate", "sample_rate"},
    {"filter_length", "n_fft"},
    {"n_window_size", "win_length"},
    {"n_window_stride", "hop_length"},
    {"hop", "hop_length"},
    {"hop_size", "hop_length"},
    {"n_mel_channels", "n_mels"},
    {"mel_fmin", "lowfreq"},
    {"mel_fmax", "highfreq"},
    {"sup_data_types", "features"},
    {"text_tokenizer", "tokenizer"},
    {"phonemizer", "g2p"},
    {"lang", "language"},
    {"locale", "language"},
    {"chars", "tokenizer=auto, which takes the corpus's own letters"},
    {"n_vocab", "num_symbols"},
    {"n_spks", "num_speakers"},
    {"peak", "volume_level"},
    {"normalize", "loudness"},
    {"lufs", "loudness"},
    {"prior", "use_beta_binomial_interpolator"},
};

static void *field_of(const tp_settings *settings, const setting *s) {
    return (char *)settings + s->offset;
}

static tp_status fail_unknown(const char *key, tp_error *err) {
    const char *nearest = table[0].key;
    for (size_t i = 1; i < TP_COUNT(table); i++)
        if (tp_edit_distance(key, table[i].key) < tp_edit_distance(key, nearest)) nearest = table[i].key;
    for (size_t i = 0; i < TP_COUNT(other_names); i++)
        if (strcmp(key, other_names[i].theirs) == 0) nearest = other_names[i].ours;
    return tp_fail(err, TP_ERR_USAGE, "unknown_setting",
                   "there is no setting \"%s\"; did you mean %s? `ttsprep config` lists them all", key, nearest);
}

/* NULL past the last, and for a setting that has no choices. */
static const char *choice_at(const tp_settings *settings, const setting *s, int index) {
    if (s->type == AS_TRACKS) return index < TP_N_TRACKS ? tp_kind_name(index) : NULL;
    if (s->type == AS_LAYOUT) return settings->layouts[index] ? settings->layouts[index]->name : NULL;
    return s->choices ? s->choices[index] : NULL;
}

static tp_status fail_value(const tp_settings *settings, const setting *s, const char *value, tp_error *err) {
    tp_buf wanted = {0};
    if (s->type == AS_BOOL) tp_buf_puts(&wanted, "true or false");
    if (s->type >= AS_TEXT) tp_buf_puts(&wanted, s->type == AS_OBJECT ? "a JSON object" : "a string");
    if (s->type == AS_INT || s->type == AS_NUMBER)
        tp_buf_printf(&wanted, "a %snumber from %.0f to %.0f", s->type == AS_INT ? "whole " : "", s->min, s->max);
    if (choice_at(settings, s, 0))
        tp_buf_puts(&wanted, s->type == AS_TRACKS ? "a list such as [a,b] from " : "one of ");
    for (int i = 0; choice_at(settings, s, i); i++)
        tp_buf_printf(&wanted, "%s%s", i ? ", " : "", choice_at(settings, s, i));
    tp_error_set(err, TP_ERR_USAGE, "bad_setting", "%s=%s is not valid; give %s%s", s->key, value, tp_buf_text(&wanted),
                 s->nullable && !s->choices ? ", or null" : "");
    tp_buf_free(&wanted);
    return TP_ERR_USAGE;
}

static int find_choice(const tp_settings *settings, const setting *s, const char *name, size_t size) {
    const char *choice;
    for (int i = 0; (choice = choice_at(settings, s, i)); i++)
        if (strlen(choice) == size && strncmp(choice, name, size) == 0) return i;
    return -1;
}

static bool parse_choices(const tp_settings *settings, const setting *s, const char *list, unsigned *bits) {
    static const char separators[] = "[], '\"";
    unsigned found = 0;
    while (*(list += strspn(list, separators))) {
        size_t size = strcspn(list, separators);
        int choice = find_choice(settings, s, list, size);
        if (choice < 0) return false;
        found |= 1U << choice;
        list += size;
    }
    *bits = found;
    return true;
}

/* Stores any type but text. */
static bool parse_value(const tp_settings *settings, const setting *s, const char *value, bool is_null, void *field) {
    double number = 0;
    int choice;
    switch (s->type) {
    case AS_INT:
    case AS_NUMBER:
        if (!is_null && !(tp_parse_double(value, &number) && number >= s->min && number <= s->max)) return false;
        if (s->type == AS_INT && number != floor(number)) return false;
        if (s->type == AS_INT) *(int *)field = (int)number;
        if (s->type == AS_NUMBER) *(double *)field = number;
        return true;
    case AS_BOOL:
        if (strcasecmp(value, "true") != 0 && strcasecmp(value, "false") != 0) return false;
        *(bool *)field = strcasecmp(value, "true") == 0;
        return true;
    case AS_SWITCH:
        for (choice = 0; s->choices[choice] && strcasecmp(value, s->choices[choice]) != 0;) choice++;
        if (s->choices[choice]) *(int *)field = choice;
        return s->choices[choice] != NULL;
    case AS_CHOICE:
        if ((choice = is_null ? 0 : find_choice(settings, s, value, strlen(value))) < 0) return false;
        *(int *)field = choice;
        return true;
    case AS_LAYOUT:
        if (!tp_settings_find_layout(settings, value)) return false;
        *(const tp_layout **)field = tp_settings_find_layout(settings, value);
        return true;
    default: return parse_choices(settings, s, value, field);
    }
}

static const setting *find_setting(const char *key) {
    for (size_t i = 0; i < TP_COUNT(table); i++)
        if (strcmp(table[i].key, key) == 0) return &table[i];
    return NULL;
}

static tp_status store_text(const char *value, char **field, tp_error *err) {
    char *copy = value ? strdup(value) : NULL;
    if (value && !copy) return tp_fail_memory(err);
    free(*field);
    *field = copy;
    return TP_OK;
}

static tp_status store_path(const char *value, char **field, tp_error *err) {
    tp_buf real = {0};
    tp_status status = store_text(tp_path_real(value, &real, err) == TP_OK ? real.data : value, field, err);
    tp_buf_free(&real);
    return status;
}

static tp_status store_object(const tp_settings *settings, const setting *s, const char *value, char **field,
                              tp_error *err) {
    size_t fault_offset;
    cJSON *object = tp_json_parse(value, strlen(value), &fault_offset);
    bool is_object = cJSON_IsObject(object) && !tp_json_find_nonstandard(value, strlen(value));
    bool is_empty = is_object && !object->child;
    cJSON_Delete(object);
    return is_object ? store_text(is_empty ? NULL : value, field, err) : fail_value(settings, s, value, err);
}

static tp_status store(tp_settings *settings, const setting *s, const char *value, tp_error *err) {
    void *field = field_of(settings, s);
    bool is_null = s->nullable && (!value[0] || strcasecmp(value, "null") == 0 || strcasecmp(value, "none") == 0);

    if (s->offset == offsetof(tp_settings, language) && !is_null && !tp_language_of(value).code[0])
        return tp_fail(err, TP_ERR_USAGE, "bad_setting",
                       "language=%s is not valid; give a BCP 47 tag such as de or pt-BR, or null", value);
    if (s->type < AS_TEXT)
        return parse_value(settings, s, value, is_null, field) ? TP_OK : fail_value(settings, s, value, err);
    if (is_null || s->type == AS_TEXT) return store_text(is_null ? NULL : value, field, err);
    return s->type == AS_PATH ? store_path(value, field, err) : store_object(settings, s, value, field, err);
}

bool tp_is_setting(const char *key) {
    return find_setting(key) != NULL;
}

bool tp_is_same_class(const char *a, const char *b) {
    if (!a || !b) return a == b;
    return strcmp(strrchr(a, '.') ? strrchr(a, '.') + 1 : a, strrchr(b, '.') ? strrchr(b, '.') + 1 : b) == 0;
}

bool tp_settings_is_given(const tp_settings *settings, const char *key) {
    return settings->given >> (find_setting(key) - table) & 1;
}

/* The defaults of other settings that this one's value changes, or NULL. */
static const tp_default *defaults_chosen_by(const tp_settings *settings, const setting *s) {
    if (s->type == AS_LAYOUT) return settings->layout->defaults;
    bool is_speech = s->offset == offsetof(tp_settings, pitch_method) && settings->pitch_method == TP_PITCH_SPEECH;
    return is_speech ? speech_pitch_defaults : NULL;
}

static tp_status apply_defaults(tp_settings *settings, const tp_default *defaults, bool undoes, tp_error *err) {
    for (const tp_default *d = defaults; d && d->key; d++) {
        const setting *s = find_setting(d->key);
        if (!tp_settings_is_given(settings, s->key)) TP_TRY(store(settings, s, undoes ? s->initial : d->value, err));
    }
    return TP_OK;
}

tp_status tp_settings_set(tp_settings *settings, const char *key, const char *value, tp_error *err) {
    const setting *s = find_setting(key);
    if (!s) return fail_unknown(key, err);
    const tp_default *earlier = defaults_chosen_by(settings, s);
    settings->given |= (uint64_t)1 << (s - table);
    if (s->offset == offsetof(tp_settings, tokenizer_options)) settings->has_yaml_options = false;
    if (s->offset == offsetof(tp_settings, tokenizer) && settings->has_yaml_options &&
        !tp_is_same_class(settings->tokenizer, value))
        TP_TRY(store_text(NULL, &settings->tokenizer_options, err));
    TP_TRY(store(settings, s, value, err));
    TP_TRY(apply_defaults(settings, earlier, true, err));
    return apply_defaults(settings, defaults_chosen_by(settings, s), false, err);
}

tp_status tp_settings_overlay(tp_settings *settings, const tp_settings *over, tp_error *err) {
    settings->given |= over->given;
    for (size_t i = 0; i < TP_COUNT(table); i++) {
        const setting *s = &table[i];
        if (!(over->given >> i & 1)) continue;
        if (s->type >= AS_TEXT)
            TP_TRY(store_text(*(char **)field_of(over, s), field_of(settings, s), err));
        else
            memcpy(field_of(settings, s), field_of(over, s),
                   s->type == AS_NUMBER   ? sizeof(double)
                   : s->type == AS_LAYOUT ? sizeof(const tp_layout *)
                   : s->type == AS_BOOL   ? sizeof(bool)
                                          : sizeof(int));
    }
    return TP_OK;
}

tp_status tp_settings_assign(tp_settings *settings, const char *assignment, tp_error *err) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return tp_fail(err, TP_ERR_USAGE, "bad_setting", "\"%s\" is not a setting; write it as key=value", assignment);
    char *key = strndup(assignment, (size_t)(equals - assignment));
    tp_status status = key ? tp_settings_set(settings, key, equals + 1, err) : tp_fail_memory(err);
    free(key);
    return status;
}

bool tp_is_one_mark(const char *item) {
    size_t size = strlen(item);
    return size > 0 && tp_utf8_valid_bytes(item, size) == size && tp_utf8_length(item) == size;
}

/* Appends the value as it would be typed on the command line; false if there is no such form. */
static bool put_as_typed(tp_buf *text, const cJSON *value, const setting *s) {
    if (cJSON_IsNumber(value)) tp_put_double(text, value->valuedouble);
    if (cJSON_IsString(value)) tp_buf_puts(text, value->valuestring);
    if (cJSON_IsBool(value)) tp_buf_puts(text, cJSON_IsTrue(value) ? "true" : "false");
    if (cJSON_IsNull(value)) tp_buf_puts(text, "null");
    if (cJSON_IsObject(value) && s->type == AS_OBJECT) {
        char *printed = cJSON_PrintUnformatted(value);
        text->failed |= !printed;
        tp_buf_puts(text, printed ? printed : "");
        cJSON_free(printed);
        return true;
    }
    if (!cJSON_IsArray(value)) return !cJSON_IsObject(value);
    for (const cJSON *item = value->child; item; item = item->next) {
        if (!cJSON_IsString(item) || (s->type != AS_TRACKS && !tp_is_one_mark(item->valuestring))) return false;
        tp_buf_printf(text, s->type == AS_TRACKS ? "%s," : "%s", item->valuestring);
    }
    return s->type == AS_TRACKS || s->offset == offsetof(tp_settings, punct_list);
}

tp_status tp_settings_set_json(tp_settings *settings, const cJSON *object, tp_error *err) {
    if (!cJSON_IsObject(object))
        return tp_fail(err, TP_ERR_USAGE, "bad_setting", "not a JSON object; write {\"sample_rate\": 22050, ...}");
    tp_buf text = {0};
    tp_status status = TP_OK;
    for (const cJSON *member = object->child; member && status == TP_OK; member = member->next) {
        const setting *s = find_setting(member->string);
        tp_buf_clear(&text);
        if (s && !put_as_typed(&text, member, s))
            status = fail_value(settings, s, cJSON_IsArray(member) ? "[...]" : "{...}", err);
        if (status == TP_OK) status = tp_buf_status(&text, err);
        if (status == TP_OK) status = tp_settings_set(settings, member->string, tp_buf_text(&text), err);
    }
    tp_buf_free(&text);
    return status;
}

tp_status tp_settings_init(tp_settings *settings, const tp_layout *const *layouts, tp_error *err) {
    *settings = (tp_settings){.layout = layouts[0], .layouts = layouts};
    for (size_t i = 0; i < TP_COUNT(table); i++)
        if (table[i].initial) TP_TRY(store(settings, &table[i], table[i].initial, err));
    return apply_defaults(settings, settings->layout->defaults, false, err);
}

tp_status tp_settings_copy(tp_settings *copy, const tp_settings *original, tp_error *err) {
    bool failed = false;
    *copy = *original;
    for (size_t i = 0; i < TP_COUNT(table); i++) {
        char **text = table[i].type >= AS_TEXT ? field_of(copy, &table[i]) : NULL;
        if (text && *text) failed |= (*text = strdup(*text)) == NULL;
    }
    return failed ? tp_fail_memory(err) : TP_OK;
}

void tp_settings_free(tp_settings *settings) {
    for (size_t i = 0; i < TP_COUNT(table); i++)
        if (table[i].type >= AS_TEXT) free(*(char **)field_of(settings, &table[i]));
    *settings = (tp_settings){0};
}

static void write_setting(const setting *s, const void *field, tp_json *json) {
    double number;
    const char *text;
    switch (s->type) {
    case AS_INT:
    case AS_NUMBER:
        number = s->type == AS_INT ? *(const int *)field : *(const double *)field;
        tp_json_double(json, s->key, s->nullable && number == 0 ? NAN : number);
        break;
    case AS_BOOL: tp_json_bool(json, s->key, *(const bool *)field); break;
    case AS_SWITCH:
    case AS_CHOICE:
        if (s->type == AS_SWITCH && *(const int *)field <= 1)
            tp_json_bool(json, s->key, *(const int *)field);
        else
            tp_json_string(json, s->key, s->nullable && !*(const int *)field ? NULL : s->choices[*(const int *)field]);
        break;
    case AS_LAYOUT: tp_json_string(json, s->key, (*(const tp_layout *const *)field)->name); break;
    case AS_TEXT:
    case AS_PATH:
    case AS_OBJECT:
        text = *(char *const *)field;
        if (text && s->type == AS_OBJECT)
            tp_json_copy(json, s->key, text, strlen(text));
        else
            tp_json_string(json, s->key, text);
        break;
    case AS_TRACKS:
        tp_json_open(json, s->key, '[');
        for (tp_kind kind = 0; kind < TP_N_TRACKS; kind++)
            if (*(const tp_kind_set *)field & TP_BIT(kind)) tp_json_string(json, NULL, tp_kind_name(kind));
        tp_json_close(json, ']');
    }
}

void tp_settings_write(const tp_settings *settings, tp_json *json, const char *key) {
    tp_json_open(json, key, '{');
    for (size_t i = 0; i < TP_COUNT(table); i++) write_setting(&table[i], field_of(settings, &table[i]), json);
    tp_json_close(json, '}');
}

const char *tp_settings_window_name(const tp_settings *settings) {
    return windows[settings->window];
}

const tp_layout *tp_settings_find_layout(const tp_settings *settings, const char *name) {
    const tp_layout *const *layout = settings->layouts;
    while (*layout && strcmp((*layout)->name, name) != 0) layout++;
    return *layout;
}
