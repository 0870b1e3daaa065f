#include "labels/textgrid_write.h"

static void put_quoted(tp_buf *file, const char *text) {
    tp_buf_putc(file, '"');
    for (; *text; text++) {
        if (*text == '"') tp_buf_putc(file, '"');
        tp_buf_putc(file, *text);
    }
    tp_buf_puts(file, "\"\n");
}

static void put_extent(tp_buf *file, int indent, double start_s, double end_s) {
    tp_buf_printf(file, "%*sxmin = %.12g\n%*sxmax = %.12g\n", indent, "", start_s, indent, "", end_s);
}

static void put_tier(tp_buf *file, const tp_named_tier *tier, double end_s) {
    const tp_alignment *alignment = tier->intervals;
    tp_buf_puts(file, "        class = \"IntervalTier\"\n        name = ");
    put_quoted(file, tier->name);
    put_extent(file, 8, 0, end_s);
    tp_buf_printf(file, "        intervals: size = %zu\n", alignment->count);
    for (size_t i = 0; i < alignment->count; i++) {
        tp_buf_printf(file, "        intervals [%zu]:\n", i + 1);
        put_extent(file, 12, alignment->intervals[i].start_s, alignment->intervals[i].end_s);
        tp_buf_puts(file, "            text = ");
        put_quoted(file, tp_alignment_label(alignment, i));
    }
}

tp_status tp_textgrid_encode(const tp_named_tier *tiers, size_t n_tiers, tp_buf *file, tp_error *err) {
    double end_s = tiers[0].intervals->end_s;
    tp_buf_clear(file);
    tp_buf_puts(file, "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n");
    put_extent(file, 0, 0, end_s);
    tp_buf_printf(file, "tiers? <exists>\nsize = %zu\nitem []:\n", n_tiers);
    for (size_t i = 0; i < n_tiers; i++) {
        tp_buf_printf(file, "    item [%zu]:\n", i + 1);
        put_tier(file, &tiers[i], end_s);
    }
    return tp_buf_status(file, err);
}
