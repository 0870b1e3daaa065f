#include "corpus/sources/piped_audio.h"

#include "base/path.h"
#include "base/words.h"
#include "corpus/sources/files.h"

#include <string.h>

/* The words that may stand before and after the file. A number may stand only after it: before, it would choose a
 * channel or a time, or overrule the header. */
typedef struct {
    const char *program, *before, *after;
} decoder;

static const decoder decoders[] = {
    {"cat", "", ""},
    {"flac", " -c -d -s -cd -dc -cds -dcs -scd -sdc --decode --silent --stdout ", ""},
    {"sph2pipe", " -f -p rif wav ", ""},
    {"sox", " -t flac mp3 sph wav ", " - -b -c -e -r -t rate signed signed-integer wav "},
    {"ffmpeg", " -hide_banner -i -loglevel -nostdin -v -y error panic quiet ",
     " - -ab -ac -acodec -ar -f -loglevel -v -vn error panic pcm_s16le pipe: pipe:1 quiet wav "},
};

/* Cuts the next word off *rest, without the quotes around it. NULL at the end, and at a quote that is not closed. */
static char *next_word(char **rest) {
    char *word = *rest + strspn(*rest, " \t"), *end = word + strcspn(word, " \t");
    if (*word == '"' || *word == '\'') {
        end = strchr(word + 1, *word);
        word++;
    }
    if (!end || end == word) return NULL;
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static const decoder *decoder_of(const char *program) {
    for (size_t i = 0; i < TP_COUNT(decoders) && program; i++)
        if (strcmp(tp_path_name(program), decoders[i].program) == 0) return &decoders[i];
    return NULL;
}

const char *tp_piped_audio_path(char *command) {
    command[strlen(command) - 1] = '\0';
    const decoder *known = decoder_of(next_word(&command));
    if (!known) return NULL;
    const char *path = NULL;
    for (const char *word; (word = next_word(&command));) {
        bool is_number = !word[strspn(word, "0123456789k")];
        if (!path && tp_source_has_audio_extension(word))
            path = word;
        else if (!(path && is_number) && !tp_word_is_listed(word, strlen(word), path ? known->after : known->before))
            return NULL;
    }
    return command[strspn(command, " \t")] ? NULL : path;
}
