#include "cli/manifest.h"

#include "cli/progress.h"
#include "cli/source_arguments.h"

#include <stdio.h>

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

static const struct option long_options[] = {
    {"audio-dir", required_argument, NULL, SOURCE_AUDIO_DIR},
    {"columns", required_argument, NULL, SOURCE_COLUMNS},
    {"encoding", required_argument, NULL, SOURCE_ENCODING},
    {"help", no_argument, NULL, 'h'},
    {"jobs", required_argument, NULL, 'j'},
    {"json", no_argument, NULL, SOURCE_JSON},
    {"no-text", no_argument, NULL, SOURCE_NO_TEXT},
    {"output", required_argument, NULL, 'o'},
    {"quiet", no_argument, NULL, 'q'},
    {"seed", required_argument, NULL, SOURCE_SEED},
    {"separator", required_argument, NULL, SOURCE_SEPARATOR},
    {"speaker", required_argument, NULL, SOURCE_SPEAKER},
    {"speaker-level", required_argument, NULL, SOURCE_SPEAKER_LEVEL},
    {"strict", no_argument, NULL, SOURCE_STRICT},
    {"subset", required_argument, NULL, SOURCE_SUBSET},
    {"val", required_argument, NULL, SOURCE_VAL},
    {"val-size", required_argument, NULL, SOURCE_VAL_SIZE},
    {0},
};

static ttsprep_status run(const source_arguments *args, bool (*progress)(void *, const char *, size_t, size_t)) {
    if (args->n_sources == 0)
        return common_complain("manifest", "give a metadata.csv, or a folder of audio and transcripts");
    if (!args->output) return common_complain("manifest", "give the manifest to write with -o FILE");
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
    source_arguments args;
    ttsprep_status status = source_arguments_parse(argc, argv, "-:hj:o:q", long_options, &args);
    if (status == TTSPREP_OK && args.help) fputs(help, stdout);
    if (status == TTSPREP_OK && !args.help) status = run(&args, progress);
    source_arguments_free(&args);
    return status;
}
