#include "tensor/zip.h"

#include "base/byte_order.h"
#include "tensor/tensor_view.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum {
    END64_SIGNATURE = 0x06064B50,
    END64_BYTES = 56,
    LOCATOR_SIGNATURE = 0x07064B50,
    LOCATOR_BYTES = 20,
    MAX_COMMENT_BYTES = 0xFFFF,
    EXTRA_ZIP64 = 1,
};

typedef struct {
    const char *path;
    const uint8_t *bytes;
    size_t size;
} archive;

/* NULL unless the range lies within the file. */
static const uint8_t *range(const archive *file, uint64_t offset, uint64_t size) {
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static const uint8_t *record(const archive *file, uint64_t offset, uint64_t size, uint32_t signature) {
    const uint8_t *bytes = range(file, offset, size);
    return bytes && tp_load_le(bytes, 4) == signature ? bytes : NULL;
}

static tp_status find_directory(const archive *file, uint64_t *offset, uint64_t *count, tp_error *err) {
    const uint8_t *end = NULL;
    for (size_t back = TP_ZIP_END_BYTES; !end && back <= file->size && back <= TP_ZIP_END_BYTES + MAX_COMMENT_BYTES;
         back++)
        end = record(file, file->size - back, TP_ZIP_END_BYTES, TP_ZIP_END_SIGNATURE);
    if (!end) return tp_fail_tensor_truncated(err, file->path, file->size);
    *count = tp_load_le(end + 10, 2);
    *offset = tp_load_le(end + 16, 4);
    const uint8_t *locator =
        record(file, (uint64_t)(end - file->bytes) - LOCATOR_BYTES, LOCATOR_BYTES, LOCATOR_SIGNATURE);
    if (!locator) return TP_OK;
    end = record(file, tp_load_le(locator + 8, 8), END64_BYTES, END64_SIGNATURE);
    if (!end) return tp_fail_tensor_corrupt(err, file->path, "its ZIP64 end record is missing");
    *count = tp_load_le(end + 32, 8);
    *offset = tp_load_le(end + 48, 8);
    return TP_OK;
}

/* Fields that did not fit in 32 bits follow, in order, in one of the extra blocks. */
static void widen(const uint8_t *extra, size_t extra_bytes, uint64_t *fields, size_t n_fields) {
    for (size_t at = 0; at + 4 <= extra_bytes;) {
        bool is_zip64 = tp_load_le(extra + at, 2) == EXTRA_ZIP64;
        size_t end = at + 4 + tp_load_le(extra + at + 2, 2);
        if (end > extra_bytes) return;
        at += 4;
        for (size_t i = 0; is_zip64 && i < n_fields && at + 8 <= end; i++) {
            if (fields[i] != UINT32_MAX) continue;
            fields[i] = tp_load_le(extra + at, 8);
            at += 8;
        }
        at = end;
    }
}

/* Reads the directory's record at *offset and moves past it. */
static tp_status read_entry(const archive *file, uint64_t *offset, tp_zip_entry *entry, tp_error *err) {
    const uint8_t *central = record(file, *offset, TP_ZIP_CENTRAL_BYTES, TP_ZIP_CENTRAL_SIGNATURE);
    if (!central) return tp_fail_tensor_corrupt(err, file->path, "its ZIP directory is broken");
    size_t name_bytes = tp_load_le(central + 28, 2), extra_bytes = tp_load_le(central + 30, 2);
    const uint8_t *name = range(file, *offset + TP_ZIP_CENTRAL_BYTES, name_bytes + extra_bytes);
    if (!name) return tp_fail_tensor_corrupt(err, file->path, "its ZIP directory is broken");
    *offset += TP_ZIP_CENTRAL_BYTES + name_bytes + extra_bytes + tp_load_le(central + 32, 2);
    if (tp_load_le(central + 10, 2) != 0)
        return tp_fail_tensor_unsupported(err, file->path,
                                          "it is a compressed archive, which torch.save does not write; load it and "
                                          "save it again with torch.save");

    enum { SIZE, STORED_SIZE, LOCAL_OFFSET };
    uint64_t fields[] = {tp_load_le(central + 24, 4), tp_load_le(central + 20, 4), tp_load_le(central + 42, 4)};
    widen(name + name_bytes, extra_bytes, fields, TP_COUNT(fields));
    const uint8_t *local = record(file, fields[LOCAL_OFFSET], TP_ZIP_LOCAL_BYTES, TP_ZIP_LOCAL_SIGNATURE);
    const uint8_t *contents = NULL;
    if (local && fields[SIZE] == fields[STORED_SIZE]) {
        uint64_t header_bytes = TP_ZIP_LOCAL_BYTES + tp_load_le(local + 26, 2) + tp_load_le(local + 28, 2);
        contents = range(file, fields[LOCAL_OFFSET] + header_bytes, fields[SIZE]);
    }
    if (!contents) return tp_fail_tensor_corrupt(err, file->path, "a ZIP entry is not where the directory says");
    const uint8_t *slash = memchr(name, '/', name_bytes);
    size_t folder_bytes = slash ? (size_t)(slash - name) + 1 : 0;
    *entry = (tp_zip_entry){.name = {name + folder_bytes, name_bytes - folder_bytes},
                            .contents = {contents, fields[SIZE]},
                            .crc = (uint32_t)tp_load_le(central + 16, 4)};
    return TP_OK;
}

static int compare_names(const void *left, const void *right) {
    const tp_bytes *a = &((const tp_zip_entry *)left)->name, *b = &((const tp_zip_entry *)right)->name;
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : memcmp(a->data, b->data, a->size);
}

tp_status tp_zip_open(tp_zip *zip, const char *path, const uint8_t *bytes, size_t size, tp_error *err) {
    archive file = {path, bytes, size};
    uint64_t offset = 0, count = 0, total_bytes = 0;
    zip->path = path;
    TP_TRY(find_directory(&file, &offset, &count, err));
    for (zip->count = 0; zip->count < count; zip->count++) {
        if (!tp_grow(&zip->entries, &zip->capacity, zip->count + 1, sizeof *zip->entries)) return tp_fail_memory(err);
        TP_TRY(read_entry(&file, &offset, &zip->entries[zip->count], err));
        total_bytes += zip->entries[zip->count].contents.size;
        if (total_bytes > size) return tp_fail_tensor_corrupt(err, path, "its ZIP entries overlap");
    }
    if (zip->count == 0) return tp_fail_tensor_corrupt(err, path, "its ZIP directory is empty");
    qsort(zip->entries, zip->count, sizeof *zip->entries, compare_names);
    return TP_OK;
}

tp_status tp_zip_find(tp_zip *zip, const char *name, tp_bytes *contents, tp_error *err) {
    tp_zip_entry key = {.name = {name, strlen(name)}};
    tp_zip_entry *entry = bsearch(&key, zip->entries, zip->count, sizeof key, compare_names);
    *contents = entry ? entry->contents : (tp_bytes){0};
    /* torch writes 0 when told not to compute CRCs. */
    if (!entry || entry->is_checked || zip->skips_crc || entry->crc == 0) return TP_OK;
    if (libdeflate_crc32(0, contents->data, contents->size) != entry->crc)
        return tp_fail_tensor_corrupt(err, zip->path, "its contents do not match their checksum");
    entry->is_checked = true;
    return TP_OK;
}

void tp_zip_free(tp_zip *zip) {
    free(zip->entries);
    *zip = (tp_zip){0};
}
