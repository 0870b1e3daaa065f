#include "cli/segment.h"

#include "cli/progress.h"
#include "cli/source_arguments.h"

#include <stdio.h>

static const char help[] =
    "Usage: ttsprep segment SOURCE... -o FILE [--val FILE] [SETTINGS]\n"
    "\n"
    "Cuts long recordings into clips, and writes a manifest of them that build takes. SOURCE is a recording\n"
    "with a .txt, .srt or .vtt file of the same name beside it, a folder of those, or a manifest. It learns\n"
    "from the recordings themselves, in any language, and keeps the clips whose words it is sure of.\n"
    "\n"
    "  -o, --output FILE    the manifest\n"
    "  --val FILE           the validation manifest\n"
    "  --val-size N         how many: a number of clips, or a share such as 0.05 (the default) or 5%\n"
    "  --seed N             chooses the split (default 0)\n"
    "  --speaker NAME       the voice of the sources that name none: once for each of them, or once for all\n"
    "  --speaker-level N    which level of folders below SOURCE names the speakers; 0 drops all speakers\n"
    "  -j, --jobs N         worker threads (default: the CPUs this process may use)\n"
    "  --json               print the result as JSON, with the times and the text of all that was left out\n"
    "  -q, --quiet          print only errors and warnings\n"
    "\n"
    "SETTINGS are [-c CONFIG] [key=value...] [--set key=value]..., as for build. These count:\n"
    "  language=TAG         such as en; without it, clips with numbers are left out\n"
    "  min_duration=S       of a clip (default 1)\n"
    "  max_duration=S       of a clip (default 15, at most 60)\n"
    "  encoding=NAME        of the texts (default: UTF-8, or UTF-16 with its mark)\n"
    "  g2p=espeak           listen for phones and not letters; so does lexicon=FILE\n"
    "  max_rejected=SHARE   of the recordings, that may fail (default 0)\n"
    "\n"
    "Exit status: 0 done; 1 the data is at fault; 2 the command line or settings are; 3 the system is.\n";

static const struct option long_options[] = {
    {"config", required_argument, NULL, 'c'},
    {"help", no_argument, NULL, 'h'},
    {"jobs", required_argument, NULL, 'j'},
    {"json", no_argument, NULL, SOURCE_JSON},
    {"output", required_argument, NULL, 'o'},
    {"quiet", no_argument, NULL, 'q'},
    {"seed", required_argument, NULL, SOURCE_SEED},
    {"set", required_argument, NULL, SOURCE_SET},
    {"speaker", required_argument, NULL, SOURCE_SPEAKER},
    {"speaker-level", required_argument, NULL, SOURCE_SPEAKER_LEVEL},
    {"val", required_argument, NULL, SOURCE_VAL},
    {"val-size", required_argument, NULL, SOURCE_VAL_SIZE},
    {0},
};

static ttsprep_status run(const source_arguments *args, bool (*progress)(void *, const char *, size_t, size_t)) {
    if (args->n_sources == 0)
        return common_complain("segment", "give a recording, or a folder of recordings and their texts");
    if (!args->output) return common_complain("segment", "give the manifest to write with -o FILE");
    ttsprep_error err;
    ttsprep_report *report = NULL;
    ttsprep_settings *settings = NULL;
    progress_bar bar = progress_start(args->quiet);
    ttsprep_options options = args->options;
    options.progress = progress;
    options.user = &bar;
    ttsprep_status status =
        common_make_settings(args->config, (ttsprep_strings){args->overrides, args->n_overrides},
                             (ttsprep_strings){args->assignments, args->n_assignments}, &settings, &err);
    if (status == TTSPREP_OK)
        status = ttsprep_segment((ttsprep_strings){args->sources, args->n_sources}, args->output, settings,
                                 &args->manifest, &options, &report, &err);
    progress_erase(&bar);
    ttsprep_settings_destroy(settings);
    return common_finish(status, report, &err, args->json, args->quiet);
}

ttsprep_status segment_command(int argc, char **argv, bool (*progress)(void *, const char *, size_t, size_t)) {
    source_arguments args;
    ttsprep_status status = source_arguments_parse(argc, argv, "-:c:hj:o:q", long_options, &args);
    if (status == TTSPREP_OK && args.help) fputs(help, stdout);
    if (status == TTSPREP_OK && !args.help) status = run(&args, progress);
    source_arguments_free(&args);
    return status;
}
