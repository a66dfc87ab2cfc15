/* Reads the numbers of DWARF within bounds. Past them it reads zeros, and notes the failure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool has_failed;
};

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return cursor->at < cursor->end && !cursor->has_failed;
}

/* The next so many bytes, as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t bytes)
{
    cursor->has_failed |= bytes > (size_t)(cursor->end - cursor->at);
    const uint8_t *start = cursor->at;
    cursor->at += cursor->has_failed ? 0 : bytes;
    return (struct cursor){start, cursor->at, cursor->has_failed};
}

static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned bytes)
{
    struct cursor part = cursor_take(cursor, bytes);
    uint64_t value = 0;
    while (part.end > part.at)
        value = value << 8 | *--part.end;
    return value;
}

static inline int64_t extend_sign(uint64_t value, unsigned bits)
{
    return bits && bits < 64 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value;
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned bytes)
{
    return extend_sign(cursor_unsigned(cursor, bytes), 8 * bytes);
}

static inline uint64_t cursor_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint64_t byte = cursor_unsigned(cursor, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        if (!(byte & 0x80))
            return is_signed ? (uint64_t)extend_sign(value, shift + 7) : value;
    }
}

/* Bytes that follow their own count. */
static inline struct cursor cursor_block(struct cursor *cursor)
{
    return cursor_take(cursor, cursor_leb(cursor, false));
}
