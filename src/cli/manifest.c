#include "cli/manifest.h"

#include "cli/common.h"
#include "cli/failure.h"
#include "cli/progress.h"
#include "ttsprep/manifest.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: ttsprep manifest SOURCE... -o FILE [--val FILE [--val-size N] [--seed N]]\n"
    "\n"
    "Writes a NeMo manifest. SOURCE is a list such as metadata.csv (id|text), metadata.jsonl, a VITS file\n"
    "list or Festival's prompts; a folder with such a list, or a Kaldi, Common Voice or LibriSpeech folder; or a\n"
    "folder tree of audio with .txt or .lab transcripts. Whatever is left out is reported with its cause.\n"
    "\n"
    "  -o, --output FILE    the manifest\n"
    "  --val FILE           the validation manifest: the corpus's dev folder, or else a draw from its clips\n"
    "  --val-size N         how many: a number of clips, or a share such as 0.05 (the default) or 5%\n"
    "  --seed N             chooses the split (default 0)\n"
    "  --subset NAME        of a corpus with train, dev and test folders: train (the default), dev, test or all\n"
    "  --audio-dir DIR      where the metadata's audio is (default: wavs/, and beside the file)\n"
    "  --columns NAMES      the metadata's columns, from id, text, normalized, speaker, language, subset and skip\n"
    "  --separator TEXT     between the columns, such as == or ' ' (default: a bar, tab, semicolon or comma)\n"
    "  --encoding NAME      of the text files, such as windows-1252 (default: UTF-8, or UTF-16 with its mark)\n"
    "  --speaker NAME       the voice of the sources that name none: once for each of them, or once for all\n"
    "  --speaker-level N    which level of folders below SOURCE names the speakers; 0 drops all speakers\n"
    "  --no-text            list the folder's audio and read no transcripts, which is enough for a vocoder\n"
    "  --strict             fail, and write nothing, if anything is left out for a fault\n"
    "  -j, --jobs N         worker threads (default: the CPUs this process may use)\n"
    "  --json               print the result as JSON, with everything that was left out\n"
    "  -q, --quiet          print only errors and what was left out\n"
    "\n"
    "Exit status: 0 done; 1 the data is at fault; 2 the command line is; 3 the system is.\n";

enum { MAX_LEVEL = 100 };
enum {
    AUDIO_DIR = 256,
    COLUMNS,
    ENCODING,
    JSON,
    NO_TEXT,
    SEED,
    SEPARATOR,
    SPEAKER,
    SPEAKER_LEVEL,
    STRICT,
    SUBSET,
    VAL,
    VAL_SIZE
};

static const struct option long_options[] = {
    {"audio-dir", required_argument, NULL, AUDIO_DIR},
    {"columns", required_argument, NULL, COLUMNS},
    {"encoding", required_argument, NULL, ENCODING},
    {"help", no_argument, NULL, 'h'},
    {"jobs", required_argument, NULL, 'j'},
    {"json", no_argument, NULL, JSON},
    {"no-text", no_argument, NULL, NO_TEXT},
    {"output", required_argument, NULL, 'o'},
    {"quiet", no_argument, NULL, 'q'},
    {"seed", required_argument, NULL, SEED},
    {"separator", required_argument, NULL, SEPARATOR},
    {"speaker", required_argument, NULL, SPEAKER},
    {"speaker-level", required_argument, NULL, SPEAKER_LEVEL},
    {"strict", no_argument, NULL, STRICT},
    {"subset", required_argument, NULL, SUBSET},
    {"val", required_argument, NULL, VAL},
    {"val-size", required_argument, NULL, VAL_SIZE},
    {0},
};

typedef struct {
    const char **sources, **speakers; /* each has room for every word of the command line */
    size_t n_sources;
    const char *output;
    ttsprep_manifest_options manifest;
    ttsprep_options options;
    bool json, quiet, help;
} arguments;

static const char *name_of(const void *args) {
    (void)args;
    return "manifest";
}

#define complain(...) common_complain("manifest", __VA_ARGS__)

static bool parse_whole(const char *text, uint64_t low, uint64_t high, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !*end && errno == 0 && *value >= low && *value <= high;
}

static ttsprep_status take_size(const char *text, double *size) {
    char *end;
    uint64_t count;
    *size = strtod(text, &end);
    bool is_percent = strcmp(end, "%") == 0;
    if (is_percent) *size /= 100;
    if (parse_whole(text, 1, UINT32_MAX, &count) || ((is_percent || !*end) && *size > 0 && *size < 1))
        return TTSPREP_OK;
    return complain("--val-size %s: give a number of clips, or a share such as 0.05 or 5%%", text);
}

static ttsprep_status take_option(void *state, int option, const char *value) {
    arguments *args = state;
    uint64_t number;
    switch (option) {
    case COMMON_BARE_WORD:
    case COMMON_OPERAND: args->sources[args->n_sources++] = value; break;
    case SPEAKER: args->speakers[args->manifest.speakers.count++] = value; break;
    case SEPARATOR: return common_take_once("manifest", "--separator", &args->manifest.separator, value);
    case 'o': return common_take_once("manifest", "-o", &args->output, value);
    case VAL: return common_take_once("manifest", "--val", &args->manifest.validation_output, value);
    case AUDIO_DIR: return common_take_once("manifest", "--audio-dir", &args->manifest.audio_dir, value);
    case COLUMNS: return common_take_once("manifest", "--columns", &args->manifest.columns, value);
    case ENCODING: return common_take_once("manifest", "--encoding", &args->manifest.encoding, value);
    case SUBSET: return common_take_once("manifest", "--subset", &args->manifest.subset, value);
    case VAL_SIZE: return take_size(value, &args->manifest.validation_size);
    case SEED:
        if (!parse_whole(value, 0, UINT64_MAX, &args->manifest.seed))
            return complain("--seed %s: give a whole number from 0", value);
        break;
    case SPEAKER_LEVEL:
        if (!parse_whole(value, 0, MAX_LEVEL, &number))
            return complain("--speaker-level %s: give a number from 0 to %d", value, MAX_LEVEL);
        args->manifest.speaker_level = number ? (int)number : TTSPREP_NO_SPEAKERS;
        break;
    case 'j': return common_take_jobs("manifest", value, &args->options);
    case 'h': args->help = true; break;
    case 'q': args->quiet = true; break;
    case JSON: args->json = true; break;
    case NO_TEXT: args->manifest.no_text = true; break;
    case STRICT: args->options.strict = true; break;
    default: break;
    }
    return TTSPREP_OK;
}

static ttsprep_status parse(int argc, char **argv, arguments *args) {
    static const common_syntax syntax = {"-:hj:o:q", long_options, take_option, name_of};
    if (common_parse(argc, argv, &syntax, args) != TTSPREP_OK) return TTSPREP_ERR_USAGE;
    if (args->help) return TTSPREP_OK;
    if (args->n_sources == 0) return complain("give a metadata.csv, or a folder of audio and transcripts");
    return args->output ? TTSPREP_OK : complain("give the manifest to write with -o FILE");
}

static ttsprep_status run(const arguments *args, bool (*progress)(void *, const char *, size_t, size_t)) {
    ttsprep_error err;
    ttsprep_report *report;
    progress_bar bar = progress_start(args->quiet);
    ttsprep_options options = args->options;
    options.progress = progress;
    options.user = &bar;
    ttsprep_status status = ttsprep_manifest_sources((ttsprep_strings){args->sources, args->n_sources}, args->output,
                                                     &args->manifest, &options, &report, &err);
    progress_erase(&bar);
    return common_finish(status, report, &err, args->json, args->quiet);
}

ttsprep_status manifest_command(int argc, char **argv, bool (*progress)(void *, const char *, size_t, size_t)) {
    const char **words = calloc(2 * (size_t)argc, sizeof *words);
    if (!words) {
        failure_print("out_of_memory", "out of memory; free some", false);
        return TTSPREP_ERR_SYSTEM;
    }
    arguments args = {.sources = words, .speakers = words + argc, .manifest.speakers.items = words + argc};
    ttsprep_status status = parse(argc, argv, &args);
    if (status == TTSPREP_OK && args.help) fputs(help, stdout);
    if (status == TTSPREP_OK && !args.help) status = run(&args, progress);
    free((void *)words);
    return status;
}
