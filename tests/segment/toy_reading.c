#include "segment/toy_reading.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { TOY_RATE_HZ = 16000, MUSIC_SAMPLES = 5 * TOY_RATE_HZ, NOTE_SAMPLES = TOY_RATE_HZ / 2 };

static const char *said(int sentence) {
    return toy_sentence(&(uint64_t){1000 * (uint64_t)sentence}, 7);
}

const char *toy_line(int sentence) {
    return test_format("%c%s", toupper(said(sentence)[0]), said(sentence) + 1);
}

const char *toy_lines(int first, int end, const char *between) {
    const char *text = "";
    for (int i = first; i < end; i++) text = test_format("%s%s%s", text, toy_line(i), between);
    return text;
}

static float *extend(tp_floats *samples, size_t count) {
    tp_error err;
    assert_ok(tp_floats_resize(samples, samples->count + count, &err));
    return samples->data + samples->count - count;
}

static void add_music(tp_floats *samples) {
    float *notes = extend(samples, MUSIC_SAMPLES);
    for (int i = 0; i < MUSIC_SAMPLES; i++) {
        int note = i / NOTE_SAMPLES;
        double phase = 2 * M_PI * 330 * pow(2, note * 5 % 12 / 12.0) * i / TOY_RATE_HZ;
        notes[i] = (float)(0.1 * (sin(phase) + sin(3 * phase) / 2) * exp(-2.0 * (i % NOTE_SAMPLES) / NOTE_SAMPLES));
    }
}

toy_reading toy_read(const char *folder, const char *name, const int *order, size_t count) {
    toy_reading reading = {0};
    tp_floats samples = {0};
    const char *scratch = test_folder();
    for (size_t i = 0; i < count; i++) {
        if (order[i] == TOY_MUSIC) {
            add_music(&samples);
            continue;
        }
        toy_clip clip = toy_say(scratch, "one", said(order[i]), (toy_voice){i + 1, TOY_RATE_HZ});
        test_audio audio = test_read_audio(test_format("%s/one.wav", scratch));
        double at_s = (double)samples.count / TOY_RATE_HZ;
        reading.starts_s[order[i]] = at_s + clip.phones.intervals[0].start_s;
        reading.ends_s[order[i]] = at_s + clip.phones.intervals[clip.phones.count - 1].end_s;
        memcpy(extend(&samples, (size_t)audio.n_samples), audio.samples, (size_t)audio.n_samples * sizeof(float));
    }
    reading.seconds = (double)samples.count / TOY_RATE_HZ;
    reading.path =
        test_write_samples(folder, name, samples.data, (int64_t)samples.count, (test_speech){.rate_hz = TOY_RATE_HZ});
    tp_floats_free(&samples);
    return reading;
}

toy_reading toy_read_range(const char *folder, const char *name, int first, int end) {
    int order[TOY_SENTENCES] = {0};
    for (int i = first; i < end; i++) order[i - first] = i;
    return toy_read(folder, name, order, (size_t)(end - first));
}
