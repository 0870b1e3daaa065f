#include "text/script.h"

#include "base/error.h"

#include <stddef.h>

enum {
    GREEK = TP_SCRIPT_HAN + 1,
    CYRILLIC,
    ARMENIAN,
    HEBREW,
    ARABIC,
    TIBETAN,
    MYANMAR,
    GEORGIAN,
    HANGUL,
    ETHIOPIC,
    OTHER
};
/* From Devanagari to Lao, each script has one block of 128 code points. */
enum { FIRST_INDIC = OTHER + 1, INDIC_START = 0x900, INDIC_END = 0xF00, INDIC_BLOCK = 0x80 };

_Static_assert(FIRST_INDIC + (INDIC_END - INDIC_START) / INDIC_BLOCK <= TP_N_SCRIPTS, "each has a number");

/* The blocks of the Unicode Standard. */
static const struct {
    int32_t first, last;
    int script;
} blocks[] = {
    {0x0, 0x2AF, TP_SCRIPT_LATIN},
    {0x2B0, 0x36F, TP_SCRIPT_COMMON},
    {0x370, 0x3FF, GREEK},
    {0x400, 0x52F, CYRILLIC},
    {0x530, 0x58F, ARMENIAN},
    {0x590, 0x5FF, HEBREW},
    {0x600, 0x6FF, ARABIC},
    {0x750, 0x77F, ARABIC},
    {0x870, 0x8FF, ARABIC},
    {0xF00, 0xFFF, TIBETAN},
    {0x1000, 0x109F, MYANMAR},
    {0x10A0, 0x10FF, GEORGIAN},
    {0x1100, 0x11FF, HANGUL},
    {0x1200, 0x139F, ETHIOPIC},
    {0x1AB0, 0x1AFF, TP_SCRIPT_COMMON},
    {0x1C90, 0x1CBF, GEORGIAN},
    {0x1D00, 0x1DBF, TP_SCRIPT_LATIN},
    {0x1DC0, 0x1DFF, TP_SCRIPT_COMMON},
    {0x1E00, 0x1EFF, TP_SCRIPT_LATIN},
    {0x1F00, 0x1FFF, GREEK},
    {0x2070, 0x209F, TP_SCRIPT_COMMON},
    {0x2C60, 0x2C7F, TP_SCRIPT_LATIN},
    {0x2D80, 0x2DDF, ETHIOPIC},
    {0x3000, 0x312F, TP_SCRIPT_HAN},
    {0x3130, 0x318F, HANGUL},
    {0x31A0, 0x9FFF, TP_SCRIPT_HAN},
    {0xA640, 0xA69F, CYRILLIC},
    {0xA720, 0xA7FF, TP_SCRIPT_LATIN},
    {0xA9E0, 0xA9FF, MYANMAR},
    {0xAA60, 0xAA7F, MYANMAR},
    {0xAC00, 0xD7FF, HANGUL},
    {0xF900, 0xFAFF, TP_SCRIPT_HAN},
    {0xFB00, 0xFB06, TP_SCRIPT_LATIN},
    {0xFB1D, 0xFB4F, HEBREW},
    {0xFB50, 0xFDFF, ARABIC},
    {0xFE70, 0xFEFC, ARABIC},
    {0xFF21, 0xFF5A, TP_SCRIPT_LATIN},
    {0xFF66, 0xFF9F, TP_SCRIPT_HAN},
    {0x20000, 0x3FFFF, TP_SCRIPT_HAN},
};

int tp_script_of(int32_t letter) {
    if (letter >= INDIC_START && letter < INDIC_END) return FIRST_INDIC + (letter - INDIC_START) / INDIC_BLOCK;
    for (size_t i = 0; i < TP_COUNT(blocks) && blocks[i].first <= letter; i++)
        if (letter <= blocks[i].last) return blocks[i].script;
    return OTHER;
}

int tp_block_of(int32_t letter) {
    if (letter < 0x250 || (letter >= 0x1E00 && letter < 0x1F00)) return TP_BLOCK_LATIN;
    if (letter < 0x300) return TP_BLOCK_PHONETIC;
    if (letter < 0x1E00) return letter >> 7;
    if (letter >= 0x3040 && letter <= 0x30FF) return TP_BLOCK_KANA;
    return (letter >= 0x3400 && letter <= 0x9FFF) || (letter >= 0x20000 && letter < 0x40000) ? TP_BLOCK_HAN
                                                                                             : TP_BLOCK_OTHER;
}

int tp_unspaced_letters_per_word(int32_t letter) {
    int block = tp_block_of(letter);
    if (block == TP_BLOCK_HAN) return 2;
    if (block == TP_BLOCK_KANA) return 3;
    /* Thai, Lao, Tibetan, Burmese and Khmer */
    return (letter >= 0xE00 && letter < 0x10A0) || (letter >= 0x1780 && letter < 0x1800) ? 4 : 0;
}
