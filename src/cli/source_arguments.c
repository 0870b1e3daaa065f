#include "cli/source_arguments.h"

#include "cli/failure.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LEVEL = 100, N_LISTS = 4 };

static const char *name_of(const void *args) {
    return ((const source_arguments *)args)->command;
}

static bool parse_whole(const char *text, uint64_t low, uint64_t high, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !*end && errno == 0 && *value >= low && *value <= high;
}

static ttsprep_status take_size(const source_arguments *args, const char *text, double *size) {
    char *end;
    uint64_t count;
    *size = strtod(text, &end);
    bool is_percent = strcmp(end, "%") == 0;
    if (is_percent) *size /= 100;
    if (parse_whole(text, 1, UINT32_MAX, &count) || ((is_percent || !*end) && *size > 0 && *size < 1))
        return TTSPREP_OK;
    return common_complain(args->command, "--val-size %s: give a number of clips, or a share such as 0.05 or 5%%",
                           text);
}

static ttsprep_status take_option(void *state, int option, const char *value) {
    source_arguments *args = state;
    uint64_t number;
    switch (option) {
    case COMMON_BARE_WORD:
        if (!args->overrides || !common_is_override(value)) return take_option(args, COMMON_OPERAND, value);
        args->overrides[args->n_overrides++] = value;
        break;
    case SOURCE_SET: args->assignments[args->n_assignments++] = value; break;
    case 'c': return common_take_once(args->command, "-c", &args->config, value);
    case COMMON_OPERAND: args->sources[args->n_sources++] = value; break;
    case SOURCE_SPEAKER: args->speakers[args->manifest.speakers.count++] = value; break;
    case SOURCE_SEPARATOR: return common_take_once(args->command, "--separator", &args->manifest.separator, value);
    case 'o': return common_take_once(args->command, "-o", &args->output, value);
    case SOURCE_VAL: return common_take_once(args->command, "--val", &args->manifest.validation_output, value);
    case SOURCE_AUDIO_DIR: return common_take_once(args->command, "--audio-dir", &args->manifest.audio_dir, value);
    case SOURCE_COLUMNS: return common_take_once(args->command, "--columns", &args->manifest.columns, value);
    case SOURCE_ENCODING: return common_take_once(args->command, "--encoding", &args->manifest.encoding, value);
    case SOURCE_SUBSET: return common_take_once(args->command, "--subset", &args->manifest.subset, value);
    case SOURCE_VAL_SIZE: return take_size(args, value, &args->manifest.validation_size);
    case SOURCE_SEED:
        if (!parse_whole(value, 0, UINT64_MAX, &args->manifest.seed))
            return common_complain(args->command, "--seed %s: give a whole number from 0", value);
        break;
    case SOURCE_SPEAKER_LEVEL:
        if (!parse_whole(value, 0, MAX_LEVEL, &number))
            return common_complain(args->command, "--speaker-level %s: give a number from 0 to %d", value, MAX_LEVEL);
        args->manifest.speaker_level = number ? (int)number : TTSPREP_NO_SPEAKERS;
        break;
    case 'j': return common_take_jobs(args->command, value, &args->options);
    case 'h': args->help = true; break;
    case 'q': args->quiet = true; break;
    case SOURCE_JSON: args->json = true; break;
    case SOURCE_NO_TEXT: args->manifest.no_text = true; break;
    case SOURCE_STRICT: args->options.strict = true; break;
    default: break;
    }
    return TTSPREP_OK;
}

ttsprep_status source_arguments_parse(int argc, char **argv, const char *short_options,
                                      const struct option *long_options, source_arguments *args) {
    size_t room = (size_t)argc;
    const char **words = calloc(N_LISTS * room, sizeof *words);
    *args = (source_arguments){argv[0], words};
    if (!words) {
        failure_print("out_of_memory", "out of memory; free some", false);
        return TTSPREP_ERR_SYSTEM;
    }
    args->manifest.speakers.items = args->speakers = words + room;
    args->assignments = words + 2 * room;
    args->overrides = strchr(short_options, 'c') ? words + 3 * room : NULL;
    return common_parse(argc, argv, &(common_syntax){short_options, long_options, take_option, name_of}, args) ==
                   TTSPREP_OK
               ? TTSPREP_OK
               : TTSPREP_ERR_USAGE;
}

void source_arguments_free(source_arguments *args) {
    free((void *)args->sources);
}
