#include "runtime/writer/loop_lines.h"

enum { MOST_BYTES_TO_BODY = 128 };

/* Within the function at this depth of inlining; 0 if it lies in another file than `file`. */
static uint32_t line_at(struct symbols *symbols, uint64_t offset, unsigned depth, const char *file)
{
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct source_frame));
    symbols_frames(symbols, offset, frames);
    const struct source_frame *frame =
        &g_array_index(frames, struct source_frame, MIN(depth, frames->len - 1));
    return g_str_equal(frame->file, file) ? frame->line : 0;
}

uint32_t loop_line(struct decoder *decoder, struct symbols *symbols, uint64_t offset,
                   const GArray *frames)
{
    unsigned depth = frames->len - 1;
    const struct source_frame *call = &g_array_index(frames, struct source_frame, depth);
    uint64_t start = g_str_has_prefix(symbols_callee(symbols, offset).linkage, "GOMP_loop_")
                         ? instructions_follow_true(decoder, symbols, offset + 1)
                         : 0;
    if (!start)
        return call->line;
    /* The code that fetches the thread's bounds has no line either, and keeps the one before it. */
    uint32_t stale = line_at(symbols, start - 1, depth, call->file);
    for (uint64_t at = start; at < start + MOST_BYTES_TO_BODY; at++) {
        uint32_t line = line_at(symbols, at, depth, call->file);
        if (line != stale && line > call->function.line)
            return line;
    }
    return call->line;
}
