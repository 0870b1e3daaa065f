/* The writing system of a letter or mark, as far as is needed to tell a foreign word from the text around it. */
#ifndef TP_TEXT_SCRIPT_H
#define TP_TEXT_SCRIPT_H

#include <stdint.h>

/* Kana count as Han, since Japanese mixes them. The other scripts have numbers with no name. */
enum { TP_SCRIPT_COMMON, TP_SCRIPT_LATIN, TP_SCRIPT_HAN, TP_N_SCRIPTS = 40 };

/* Accents and modifier letters, which serve any script, are TP_SCRIPT_COMMON. */
int tp_script_of(int32_t letter);

/* Finer than scripts, for telling letters that one side of a comparison cannot spell: IPA from Latin, kana from Han,
 * and most of the letters that Persian or Kazakh adds from the basic ones. All are below 64. */
enum { TP_BLOCK_LATIN, TP_BLOCK_KANA = 60, TP_BLOCK_HAN, TP_BLOCK_OTHER, TP_BLOCK_PHONETIC };
int tp_block_of(int32_t letter);

/* About how many such letters make a word, or 0 in a script that puts spaces between words. */
int tp_unspaced_letters_per_word(int32_t letter);

#endif
