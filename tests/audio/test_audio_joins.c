#include "audio_fixture.h"

static const char *joined(const char *first, const char *second) {
    return followed_by(first, test_read(second, NULL), size_of(second));
}

#define assert_joined(call) assert_fails(call, TP_ERR_DATA, "audio_undecodable", "joined with cat")

static void files_joined_end_to_end_are_refused(void **state) {
    (void)state;
    enum { PCM = SF_FORMAT_PCM_16 };
    static const int tried[] = {WAV16,
                                WAV16 | SF_ENDIAN_BIG,
                                SF_FORMAT_RF64 | PCM,
                                SF_FORMAT_W64 | PCM,
                                SF_FORMAT_AIFF | PCM,
                                SF_FORMAT_AU | PCM,
                                SF_FORMAT_CAF | PCM,
                                SF_FORMAT_NIST | PCM,
                                FLAC16,
                                OPUS};
    const char *paths[TP_COUNT(tried)];
    for (size_t i = 0; i < TP_COUNT(tried); i++) paths[i] = write_audio(tried[i], 1);
    for (size_t i = 0; i < TP_COUNT(tried); i++) {
        for (size_t j = 0; j < TP_COUNT(tried); j++) assert_joined(read_all(joined(paths[i], paths[j])));
        assert_joined(read_span(joined(paths[i], paths[i]), 2, -1));
    }
    assert_fails(read_all(joined(write_audio(OPUS, 1), write_audio(OPUS, 1))), TP_ERR_DATA, "audio_undecodable",
                 "several Ogg streams"); /* each has a serial number of its own */
    const char *flac = write_audio(FLAC16, 1);
    assert_ok(tp_audio_read_unmended(joined(flac, flac), NULL, &mono, &info, &err)); /* a trainer takes the first */
    assert_int_equal(mono.count, N);
}

static void tags_and_placeholder_sizes_do_not_hide_a_join(void **state) {
    (void)state;
    static const char id3v1[128] = "TAG", id3v2[20] = "ID3\3\0\0\0\0\0\12", list[] = "LIST\4\0\0\0INFO";
    const char *wav = write_audio(WAV16, 1), *listed = followed_by(wav, list, 12);
    const char *tried[] = {followed_by(wav, id3v1, sizeof id3v1), edited(wav, 0, 0, id3v2, sizeof id3v2),
                           edited(listed, 4, 4, &(uint32_t){(uint32_t)size_of(listed) - 8}, 4),
                           edited(wav, 40, 4, "\0\0\0", 4), edited(wav, 40, 4, "\xFF\xFF\xFF\xFF", 4)};
    for (size_t i = 0; i < TP_COUNT(tried); i++) {
        expect_signal(tried[i], 1, 0x1p-15);
        assert_joined(read_all(joined(tried[i], tried[i])));
    }
    const char *overstated = edited(wav, 4, 4, &(uint32_t){(uint32_t)size_of(wav)}, 4); /* a common slip of writers */
    assert_fails(read_all(joined(overstated, wav)), TP_ERR_DATA, "audio_undecodable", "files are joined");
}

static void a_header_kept_in_metadata_is_no_join(void **state) {
    (void)state;
    /* As `flac --keep-foreign-metadata` stores it, after the STREAMINFO block. */
    expect_signal(edited(write_audio(FLAC16, 1), 42, 0, "\2\0\0\20riffRIFF\0\0\0\0WAVE", 20), 1, 0x1p-15);
    const char *wav = followed_by(write_audio(WAV16, 1), "orig\14\0\0\0RIFF\0\0\0\0WAVE", 20);
    expect_signal(edited(wav, 4, 4, &(uint32_t){(uint32_t)size_of(wav) - 8}, 4), 1, 0x1p-15);
}

static void a_second_file_is_found_wherever_it_starts(void **state) {
    (void)state;
    enum { BLOCK_BYTES = 1 << 16 }; /* of the search */
    static const char zeros[BLOCK_BYTES + 20];
    const char *au = write_audio(SF_FORMAT_AU | SF_FORMAT_PCM_16, 1); /* which has the longest mark */
    for (size_t gap = BLOCK_BYTES - 20; gap < sizeof zeros; gap++) {
        const char *padded = followed_by(au, zeros, gap);
        assert_ok(read_all(followed_by(padded, test_read(au, NULL), 14)));
        assert_joined(read_all(followed_by(padded, test_read(au, NULL), 15)));
    }
    assert_joined(read_all(followed_by(au, "fLaC\x80\0\0\x22", 8)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_joined_end_to_end_are_refused),
        cmocka_unit_test(tags_and_placeholder_sizes_do_not_hide_a_join),
        cmocka_unit_test(a_header_kept_in_metadata_is_no_join),
        cmocka_unit_test(a_second_file_is_found_wherever_it_starts),
    };
    folder = test_folder();
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tp_floats_free(&mono);
    return n_failed;
}
