#include "text/pause.h"

#include "base/error.h"

#include <string.h>

static bool equals_in_any_case(const char *label, const char *lower) {
    for (; *lower; label++, lower++)
        if ((*label >= 'A' && *label <= 'Z' ? *label + ('a' - 'A') : *label) != *lower) return false;
    return *label == '\0';
}

bool tp_label_is_pause(const char *label) {
    /* Kaldi and MFA, HTK and Festival, TIMIT, Julius, WebMAUS, Charsiu. */
    static const char *const names[] = {"",   "sil",  "sp",   "<eps>", "!sil", "<sil>", "pau",  "silence", "pause",
                                        "h#", "silb", "sile", "<p:>",  "<p>",  "[sil]", "<sp>", "<pau>"};
    label += strspn(label, " \t\n");
    for (size_t i = 0; i < TP_COUNT(names); i++)
        if (equals_in_any_case(label, names[i])) return true;
    return false;
}
