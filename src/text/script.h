/* The writing system of a letter or mark, as far as is needed to tell a foreign word from the text around it. */
#ifndef TP_TEXT_SCRIPT_H
#define TP_TEXT_SCRIPT_H

#include <stdint.h>

/* Kana count as Han, since Japanese mixes them. The other scripts have numbers with no name. */
enum { TP_SCRIPT_COMMON, TP_SCRIPT_LATIN, TP_SCRIPT_HAN, TP_N_SCRIPTS = 40 };

/* Accents and modifier letters, which serve any script, are TP_SCRIPT_COMMON. */
int tp_script_of(int32_t letter);

#endif
