#include "cli/help.h"

#include <stdio.h>

static const char overview[] =
    "ttsprep prepares speech for training FastPitch-style TTS models, and verifies it.\n"
    "\n"
    "  ttsprep manifest SOURCE -o FILE    a manifest from a corpus's list, or from audio and transcripts\n"
    "  ttsprep segment SOURCE -o FILE     a manifest of clips from long recordings and their texts\n"
    "  ttsprep build MANIFEST... -o DIR   audio, features, tokens and durations for NeMo, verified\n"
    "  ttsprep align MANIFEST... -o DIR   TextGrids from audio and text alone\n"
    "  ttsprep verify DIR                 check a folder from its files\n"
    "  ttsprep verify -c NEMO.yaml ...    check the data that a training command would read\n"
    "  ttsprep report DIR                 a page of HTML that shows which clips to fix\n"
    "  ttsprep merge DIR                  finish a build that was made in shards\n"
    "  ttsprep relocate DIR               make a moved or copied folder name its new place\n"
    "  ttsprep text [DIR]                 lines of standard input as they are spoken, or their phonemes or ids\n"
    "  ttsprep config                     the settings as JSON, with advice\n"
    "  ttsprep nemo SCRIPT ...            one of NeMo's preparation scripts, with its own arguments\n"
    "\n"
    "`ttsprep COMMAND --help` describes each; `ttsprep --version` gives the version.\n";

static const char build[] =
    "Usage: ttsprep build MANIFEST... [--val MANIFEST] -o DIR [SETTINGS]\n"
    "\n"
    "Prepares each entry of the manifests (JSON lines with audio_filepath and text) and verifies it.\n"
    "An entry that cannot be used goes to DIR/rejected.jsonl. A rerun redoes only what has changed.\n"
    "DIR/nemo.args holds the overrides that make NeMo's FastPitch train on the result.\n"
    "With -c hifigan.yaml, or a HiFi-GAN checkpoint, it prepares audio alone for that vocoder.\n"
    "With durations=align it finds each token's duration from the audio; see `ttsprep align --help`.\n"
    "\n"
    "  -o, --output DIR     the output folder\n"
    "  --val MANIFEST       a validation manifest; may be repeated\n"
    "  --refit              choose the tokenizer, number speakers and symbols, and train the aligner, afresh\n"
    "  --recheck            hash every recording and file, even if it looks untouched\n"
    "  --shard I/N          prepare every Nth entry from the Ith, counted from 0; then run merge\n"
    "  --depfile FILE       write make rules that tie DIR/build.json to every input\n"
    "  --device DEVICE      auto (a long run verifies on a GPU), cpu, or cuda (features too)\n";

static const char align[] =
    "Usage: ttsprep align MANIFEST... -o DIR [SETTINGS]\n"
    "\n"
    "Trains a forced aligner on the entries, in any language, and writes DIR/ID.TextGrid (tiers words and\n"
    "phones), DIR/aligned.jsonl (a score for each entry) and DIR/aligner.model, which reruns use again.\n"
    "It aligns an entry's \"tokens\", the phones of lexicon=FILE and of g2p=espeak, or else letters.\n"
    "aligner_model=FILE aligns with a saved model instead of training one.\n"
    "\n"
    "  -o, --output DIR     the output folder\n"
    "  --refit              train the model afresh\n"
    "  --model-only         train and save the model, and align nothing; for builds in shards\n";

static const char merge[] =
    "Usage: ttsprep merge DIR\n"
    "\n"
    "Finishes a build that was made with --shard, giving the bytes of a single run. It names any shard\n"
    "that is missing or was made with other settings; that one can be run again alone.\n"
    "\n"
    "  --depfile FILE       write make rules that tie DIR/build.json to every input\n"
    "  --device DEVICE      auto (a long run verifies on a GPU), cpu, or cuda\n";

static const char relocate[] =
    "Usage: ttsprep relocate DIR [--to PATH]\n"
    "\n"
    "A built folder's manifests and trainer's settings give its whole path. After it has been moved or\n"
    "copied, this makes them give the new one. It needs no source audio, and keeps your own edits.\n"
    "\n"
    "  --to PATH            give this path instead: the folder's on another machine, or in a container\n"
    "  --json               print the result as JSON, with every finding\n"
    "  -q, --quiet          print only errors\n";

static const char verify[] =
    "Usage: ttsprep verify DIR [SETTINGS]\n"
    "       ttsprep verify -c NEMO.yaml [override...]\n"
    "\n"
    "Proves from the files that every length agrees and every id is in range, and names the cause\n"
    "and the fix where not. Give a folder, or the YAML file and overrides of your training command,\n"
    "from the same working directory. Writes nothing.\n"
    "\n"
    "For Piper, Matcha-TTS and Coqui it reads their configuration in DIR, or trainer_config=FILE.\n"
    "num_symbols=N and num_speakers=N give the sizes of the model's embeddings.\n"
    "\n"
    "  --deep               also compute the features again, to find wrong content of the right length\n"
    "  --nemo VERSION       2.4 or 3.0, which will train; without it, what stops only one is a warning\n"
    "  --vocoder FILE       a vocoder's YAML or .nemo file, whose mel must be the acoustic model's\n"
    "  --strict             fail on warnings too\n"
    "  --device DEVICE      auto (a GPU for a long run), cpu, or cuda\n";

static const char text[] =
    "Usage: ttsprep text [DIR] [SETTINGS] < LINES\n"
    "\n"
    "Prints each line with its numbers, symbols and abbreviations in words, as a build would. With DIR,\n"
    "it uses the language, tokenizer and symbols of the build there, so that a voice is given the\n"
    "tokens that it was trained on. A line that cannot be read gives an error and an empty line.\n"
    "\n"
    "  --phonemes           print the tokens: the phonemes of g2p=espeak or lexicon=FILE, or the\n"
    "                       tokenizer's symbols, with | for its space\n"
    "  --ids                print their ids\n";

static const char config[] =
    "Usage: ttsprep config [SETTINGS]\n"
    "\n"
    "Prints the settings as JSON that -c reads back, and says on stderr whether they can work.\n";

static const char running[] = "  -j, --jobs N         worker threads (default: the CPUs this process may use)\n"
                              "  --json               print the result as JSON, with every finding\n"
                              "  -q, --quiet          print only errors\n";

static const char settings[] =
    "\n"
    "SETTINGS are [-c CONFIG] [key=value...] [--set key=value]...\n"
    "  -c, --config CONFIG  a preset (16000, 22050, 24000, 44100, 48000, 96000), a JSON file, a .nemo\n"
    "                       checkpoint to fine-tune, or a NeMo YAML file; with the last, bare\n"
    "                       overrides are Hydra's, and ours need --set\n"
    "  key=value            such as sample_rate=22050, trim=auto, loudness=-23, language=de,\n"
    "                       tokenizer=EnglishCharsTokenizer, alignments=FOLDER; `ttsprep config` lists all\n";

static const char statuses[] =
    "\n"
    "Exit status: 0 done; 1 the data is at fault; 2 the command line or settings are; 3 the system is.\n";

void print_help(command topic) {
    static const char *const texts[] = {
        [COMMAND_NONE] = overview, [COMMAND_BUILD] = build,       [COMMAND_ALIGN] = align, [COMMAND_VERIFY] = verify,
        [COMMAND_MERGE] = merge,   [COMMAND_RELOCATE] = relocate, [COMMAND_TEXT] = text,   [COMMAND_CONFIG] = config};
    fputs(texts[topic], stdout);
    bool has_shared_options = topic != COMMAND_NONE && topic != COMMAND_RELOCATE;
    if (has_shared_options && topic != COMMAND_CONFIG && topic != COMMAND_TEXT) fputs(running, stdout);
    if (has_shared_options && topic != COMMAND_MERGE) fputs(settings, stdout);
    fputs(statuses, stdout);
}
