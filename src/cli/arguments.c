#include "cli/arguments.h"

#include "cli/common.h"
#include "cli/failure.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    OPTION_DEEP = 256,
    OPTION_DEPFILE,
    OPTION_DEVICE,
    OPTION_IDS,
    OPTION_JSON,
    OPTION_MODEL_ONLY,
    OPTION_NEMO,
    OPTION_PHONEMES,
    OPTION_RECHECK,
    OPTION_REFIT,
    OPTION_SET,
    OPTION_SHARD,
    OPTION_STRICT,
    OPTION_TO,
    OPTION_VAL,
    OPTION_VERSION,
    OPTION_VOCODER
};

static const char *const command_names[] = {
    [COMMAND_BUILD] = "build",       [COMMAND_ALIGN] = "align", [COMMAND_VERIFY] = "verify", [COMMAND_MERGE] = "merge",
    [COMMAND_RELOCATE] = "relocate", [COMMAND_TEXT] = "text",   [COMMAND_CONFIG] = "config"};

static const struct option long_options[] = {
    {"config", required_argument, NULL, 'c'},
    {"deep", no_argument, NULL, OPTION_DEEP},
    {"depfile", required_argument, NULL, OPTION_DEPFILE},
    {"device", required_argument, NULL, OPTION_DEVICE},
    {"help", no_argument, NULL, 'h'},
    {"ids", no_argument, NULL, OPTION_IDS},
    {"jobs", required_argument, NULL, 'j'},
    {"json", no_argument, NULL, OPTION_JSON},
    {"model-only", no_argument, NULL, OPTION_MODEL_ONLY},
    {"nemo", required_argument, NULL, OPTION_NEMO},
    {"output", required_argument, NULL, 'o'},
    {"phonemes", no_argument, NULL, OPTION_PHONEMES},
    {"quiet", no_argument, NULL, 'q'},
    {"recheck", no_argument, NULL, OPTION_RECHECK},
    {"refit", no_argument, NULL, OPTION_REFIT},
    {"set", required_argument, NULL, OPTION_SET},
    {"shard", required_argument, NULL, OPTION_SHARD},
    {"strict", no_argument, NULL, OPTION_STRICT},
    {"to", required_argument, NULL, OPTION_TO},
    {"val", required_argument, NULL, OPTION_VAL},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"vocoder", required_argument, NULL, OPTION_VOCODER},
    {0},
};

static const char *name_of(const void *state) {
    const arguments *args = state;
    return args->command ? command_names[args->command] : "";
}

#define complain(args, ...) common_complain(name_of(args), __VA_ARGS__)

static void add(word_list *list, const char *word) {
    list->items[list->count++] = word;
}

static ttsprep_status take_word(arguments *args, const char *word) {
    if (args->command) {
        add(common_is_override(word) ? &args->overrides : &args->paths, word);
        return TTSPREP_OK;
    }
    for (command c = COMMAND_BUILD; c <= COMMAND_CONFIG; c++)
        if (strcmp(word, command_names[c]) == 0) args->command = c;
    args->help |= strcmp(word, "help") == 0;
    return args->command || args->help ? TTSPREP_OK
                                       : complain(args,
                                                  "\"%s\" is not a command; use build, align, verify, report, "
                                                  "manifest, segment, nemo, merge, relocate, text or config",
                                                  word);
}

static ttsprep_status take_device(arguments *args, const char *value) {
    static const char *const names[] = {
        [TTSPREP_DEVICE_AUTO] = "auto", [TTSPREP_DEVICE_CPU] = "cpu", [TTSPREP_DEVICE_CUDA] = "cuda"};
    for (args->options.device = TTSPREP_DEVICE_AUTO; args->options.device <= TTSPREP_DEVICE_CUDA;
         args->options.device++)
        if (strcmp(value, names[args->options.device]) == 0) return TTSPREP_OK;
    return complain(args, "--device %s: give auto, cpu or cuda", value);
}

static ttsprep_status take_shard(arguments *args, const char *value) {
    char *end;
    long index = strtol(value, &end, 10), count = end != value && *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || index < 0 || index >= count || count > INT_MAX)
        return complain(args, "--shard %s: give I/N, with I from 0 to N - 1", value);
    args->options.shard = (int)index;
    args->options.n_shards = (int)count;
    return TTSPREP_OK;
}

static ttsprep_status take_form(arguments *args, ttsprep_text_form form) {
    if (args->form != TTSPREP_TEXT_SPOKEN && args->form != form)
        return complain(args, "give --phonemes or --ids, not both");
    args->form = form;
    return TTSPREP_OK;
}

static ttsprep_status take_option(void *state, int option, const char *value) {
    arguments *args = state;
    switch (option) {
    case COMMON_BARE_WORD: return take_word(args, value);
    case COMMON_OPERAND: add(&args->paths, value); break;
    case 'c': return common_take_once(name_of(args), "-c", &args->config, value);
    case 'o': return common_take_once(name_of(args), "-o", &args->output, value);
    case 'j': return common_take_jobs(name_of(args), value, &args->options);
    case OPTION_DEVICE: return take_device(args, value);
    case OPTION_DEPFILE: return common_take_once(name_of(args), "--depfile", &args->options.depfile, value);
    case OPTION_NEMO: return common_take_once(name_of(args), "--nemo", &args->options.nemo_version, value);
    case OPTION_VOCODER: return common_take_once(name_of(args), "--vocoder", &args->options.vocoder, value);
    case OPTION_TO: return common_take_once(name_of(args), "--to", &args->to, value);
    case OPTION_SHARD: return take_shard(args, value);
    case OPTION_SET: add(&args->assignments, value); break;
    case OPTION_VAL: add(&args->validation_manifests, value); break;
    case OPTION_IDS: return take_form(args, TTSPREP_TEXT_IDS);
    case OPTION_PHONEMES: return take_form(args, TTSPREP_TEXT_PHONEMES);
    case 'h': args->help = true; break;
    case 'q': args->quiet = true; break;
    case OPTION_DEEP: args->options.deep = true; break;
    case OPTION_JSON: args->json = true; break;
    case OPTION_MODEL_ONLY: args->options.model_only = true; break;
    case OPTION_RECHECK: args->options.recheck = true; break;
    case OPTION_REFIT: args->options.refit = true; break;
    case OPTION_STRICT: args->options.strict = true; break;
    case OPTION_VERSION: args->version = true; break;
    default: break;
    }
    return TTSPREP_OK;
}

static ttsprep_status check_text(const arguments *args) {
    if (args->command != COMMAND_TEXT)
        return args->form == TTSPREP_TEXT_SPOKEN ? TTSPREP_OK : complain(args, "--phonemes and --ids belong to text");
    if (args->json || args->options.device == TTSPREP_DEVICE_CUDA)
        return complain(args, "--json and --device belong to other commands");
    struct stat info;
    if (args->paths.count > 1 ||
        (args->paths.count == 1 && stat(args->paths.items[0], &info) == 0 && !S_ISDIR(info.st_mode)))
        return complain(args, "give the text on standard input, as in `ttsprep text language=en < lines.txt`");
    return TTSPREP_OK;
}

static ttsprep_status check_fit(const arguments *args) {
    if (!args->command)
        return complain(
            args,
            "give a command: build, align, verify, report, manifest, segment, nemo, merge, relocate, text or config");
    bool takes_manifests = args->command == COMMAND_BUILD || args->command == COMMAND_ALIGN;
    if (!takes_manifests && (args->output || args->options.refit))
        return complain(args, "-o and --refit belong to build and align");
    if (args->command != COMMAND_BUILD &&
        (args->validation_manifests.count || args->options.n_shards || args->options.recheck))
        return complain(args, "--val, --shard and --recheck belong to build");
    if (args->command != COMMAND_ALIGN && args->options.model_only)
        return complain(args, "--model-only belongs to align");
    if (args->command != COMMAND_BUILD && args->command != COMMAND_MERGE && args->options.depfile)
        return complain(args, "--depfile belongs to build and merge");
    if (args->command == COMMAND_MERGE &&
        (args->paths.count != 1 || args->config || args->overrides.count || args->assignments.count))
        return complain(args, "give just the folder; the settings are the shards'");
    if (args->command == COMMAND_RELOCATE &&
        (args->paths.count != 1 || args->config || args->overrides.count || args->assignments.count))
        return complain(args, "give one folder that a build wrote, and its later path, if that is another, with --to");
    if (args->command != COMMAND_RELOCATE && args->to) return complain(args, "--to belongs to relocate");
    if (args->command != COMMAND_VERIFY && (args->options.strict || args->options.deep))
        return complain(args, "--deep and --strict belong to verify");
    if (args->command != COMMAND_VERIFY && args->options.nemo_version)
        return complain(args, "--nemo belongs to verify");
    if (args->command != COMMAND_VERIFY && args->options.vocoder)
        return complain(args, "--vocoder belongs to verify; to prepare a vocoder's data, give its file with -c");
    if ((args->command == COMMAND_ALIGN || args->command == COMMAND_RELOCATE || args->command == COMMAND_CONFIG) &&
        args->options.device == TTSPREP_DEVICE_CUDA)
        return complain(args, "--device cuda belongs to build, verify and merge");
    if (takes_manifests && args->paths.count == 0) return complain(args, "give at least one manifest");
    if (takes_manifests && !args->output) return complain(args, "give the output folder with -o DIR");
    if (args->command == COMMAND_VERIFY && (args->paths.count > 1 || (args->paths.count == 0 && !args->config)))
        return complain(args, "give one folder to verify, or a NeMo YAML file with -c");
    if (args->command == COMMAND_VERIFY && args->paths.count == 0 && args->assignments.count > 0)
        return complain(args, "--set would not reach the training command; give Hydra overrides without it");
    if (args->command == COMMAND_CONFIG && args->paths.count > 0)
        return complain(args, "\"%s\" is not key=value; a preset or file needs -c before it", args->paths.items[0]);
    return check_text(args);
}

ttsprep_status arguments_parse(int argc, char **argv, arguments *args) {
    *args = (arguments){0};
    word_list *lists[] = {&args->paths, &args->validation_manifests, &args->overrides, &args->assignments};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
        if ((lists[i]->items = calloc((size_t)argc + 1, sizeof(const char *)))) continue;
        failure_print("out_of_memory", "out of memory", false);
        return TTSPREP_ERR_SYSTEM;
    }
    static const common_syntax syntax = {"-:c:hj:o:q", long_options, take_option, name_of};
    if (common_parse(argc, argv, &syntax, args) != TTSPREP_OK) return TTSPREP_ERR_USAGE;
    return args->help || args->version ? TTSPREP_OK : check_fit(args);
}

void arguments_free(arguments *args) {
    free(args->paths.items);
    free(args->validation_manifests.items);
    free(args->overrides.items);
    free(args->assignments.items);
}
