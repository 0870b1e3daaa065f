#include "text/phonemizer.h"

#include "base/hash.h"
#include "base/utf8.h"
#include "text/language.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct tp_phonemizer {
    const char *version;
    tp_phone_set phone_set;
    tp_buf language; /* for texts that have none; may be empty */
    bool is_users_language;

    pthread_mutex_t mutex; /* of all that follows */
    tp_names tags;
    tp_g2p_voice **voices; /* by tag; NULL where there is none */
    size_t capacity;
};

/* *voice is NULL if there is none for the tag. */
static tp_status find_voice(tp_phonemizer *p, const char *tag, tp_g2p_voice **voice, tp_error *err) {
    size_t index = tp_names_find(&p->tags, tag);
    *voice = index == TP_NO_INDEX ? NULL : p->voices[index];
    if (index != TP_NO_INDEX) return TP_OK;
    if (!tp_grow((void *)&p->voices, &p->capacity, p->tags.count + 1, sizeof(tp_g2p_voice *)))
        return tp_fail_memory(err);
    tp_status status = TP_OK;
    if (tp_language_of(tag).code[0] && tp_espeak_find_voice(tag).file[0])
        status = tp_g2p_voice_create(tag, p->phone_set, voice, err);
    if (status == TP_OK) status = tp_names_add(&p->tags, tag, &index, err);
    if (status == TP_OK)
        p->voices[index] = *voice;
    else
        tp_g2p_voice_destroy(*voice);
    return status;
}

static tp_status choose_voice(tp_phonemizer *p, const char *own, tp_g2p_voice **voice, tp_error *err) {
    const char *tag = tp_buf_text(&p->language);
    bool is_overruled =
        p->is_users_language && strpbrk(tag, "-_") && tp_language_is(tp_language_of(tag), tp_language_of(own).code);
    if (own && *own && !is_overruled) {
        TP_TRY(find_voice(p, own, voice, err));
        if (*voice) return TP_OK;
        if (!p->is_users_language) tag = own;
    }
    if (!*tag)
        return tp_fail(err, TP_ERR_DATA, "g2p_language",
                       "g2p=espeak needs to know the language; add language=TAG, such as language=en, or give each "
                       "entry a \"language\"");
    TP_TRY(find_voice(p, tag, voice, err));
    if (*voice) return TP_OK;
    return tp_fail(err, TP_ERR_DATA, "g2p_language",
                   "eSpeak NG %s has no voice for the language \"%.*s\"; give language=TAG with one that `espeak-ng "
                   "--voices` lists, or leave out g2p",
                   p->version, TP_CUT(tag, 40));
}

tp_status tp_phonemizer_voice(tp_phonemizer *phonemizer, const char *language, tp_g2p_voice **voice, tp_error *err) {
    pthread_mutex_lock(&phonemizer->mutex);
    tp_status status = choose_voice(phonemizer, language, voice, err);
    pthread_mutex_unlock(&phonemizer->mutex);
    return status;
}

tp_status tp_phonemizer_create(const char *language, const char *usual_language, tp_phone_set phone_set,
                               tp_phonemizer **phonemizer, tp_error *err) {
    tp_phonemizer *p = *phonemizer = calloc(1, sizeof *p);
    if (!p) return tp_fail_memory(err);
    *p = (tp_phonemizer){
        .phone_set = phone_set, .is_users_language = language != NULL, .mutex = PTHREAD_MUTEX_INITIALIZER};
    TP_TRY(tp_espeak_load(&p->version, err));
    if (!language && !usual_language) return TP_OK;
    tp_buf_puts(&p->language, language ? language : usual_language);
    TP_TRY(tp_buf_status(&p->language, err));
    tp_g2p_voice *voice;
    tp_status status = choose_voice(p, NULL, &voice, err);
    return status == TP_ERR_DATA ? (err->status = TP_ERR_USAGE) : status;
}

void tp_phonemizer_destroy(tp_phonemizer *phonemizer) {
    if (!phonemizer) return;
    for (size_t i = 0; i < phonemizer->tags.count; i++) tp_g2p_voice_destroy(phonemizer->voices[i]);
    free((void *)phonemizer->voices);
    tp_names_free(&phonemizer->tags);
    tp_buf_free(&phonemizer->language);
    free(phonemizer);
}

const tp_lexicon *tp_phonemizer_lexicon(const tp_phonemizer *phonemizer) {
    return phonemizer->phone_set.lexicon;
}

const char *tp_phonemizer_version(const tp_phonemizer *phonemizer) {
    return phonemizer ? phonemizer->version : NULL;
}

uint64_t tp_phonemizer_key(const tp_phonemizer *phonemizer) {
    return phonemizer ? tp_hash_text(0, phonemizer->version) : 0;
}
