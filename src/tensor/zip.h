/* ZIP archives of uncompressed entries, the container of a .pt file (PKWARE's APPNOTE, section 4). */
#ifndef TP_TENSOR_ZIP_H
#define TP_TENSOR_ZIP_H

#include "base/file.h"

enum {
    TP_ZIP_LOCAL_SIGNATURE = 0x04034B50,
    TP_ZIP_CENTRAL_SIGNATURE = 0x02014B50,
    TP_ZIP_END_SIGNATURE = 0x06054B50,
    TP_ZIP_LOCAL_BYTES = 30,
    TP_ZIP_CENTRAL_BYTES = 46,
    TP_ZIP_END_BYTES = 22,
};

typedef struct {
    tp_bytes name; /* less the top folder, which torch names after the file */
    tp_bytes contents;
    uint32_t crc;
    bool is_checked;
} tp_zip_entry;

/* Starts as {0}. Points into the archive's bytes. */
typedef struct {
    const char *path;
    tp_zip_entry *entries; /* sorted by name */
    size_t count, capacity;
    bool skips_crc;
} tp_zip;

/* Reads the central directory, ZIP64 included. Fails with the codes of tensor/tensor.h. */
tp_status tp_zip_open(tp_zip *zip, const char *path, const uint8_t *bytes, size_t size, tp_error *err);

/* Gives an entry's contents after checking its CRC; contents->data is NULL if there is no such entry. */
tp_status tp_zip_find(tp_zip *zip, const char *name, tp_bytes *contents, tp_error *err);

void tp_zip_free(tp_zip *zip);

#endif
