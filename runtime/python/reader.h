/*
 * Reads the interpreter's memory by pointers that may be half-written or stale. The kernel checks
 * each page before it is read in place, or else copies the parts that are needed. A failure sticks,
 * and later reads give 0.
 */
#pragma once

#include <sys/uio.h>

#include "runtime/format/events.h"
#include "runtime/system/sys.h"

enum { KNOWN_BLOCKS = 256, MOST_COPIES = 256, COPY_BYTES = 512 };

struct reader {
    bool has_failed;
    size_t block_bytes; /* a page, or a copy */
    struct known_block {
        uintptr_t start;
        const uint64_t *words;
    } known[KNOWN_BLOCKS];
    size_t copy_count;
    size_t latest_copy;
    bool is_used[MOST_COPIES];
    struct iovec originals[MOST_COPIES];
    uint64_t copies[MOST_COPIES][COPY_BYTES / sizeof(uint64_t)];
};

/* It must copy if another thread may unmap a page between its check and its use. */
void reader_init(struct reader *reader, bool copies);

static inline bool reader_copies(const struct reader *reader)
{
    return reader->block_bytes == COPY_BYTES;
}

/* Forgets which pages were there, and what they held. */
void reader_reset(struct reader *reader);

/* Where the block's words can be read, or NULL. */
const uint64_t *reader_fetch(struct reader *reader, uintptr_t start);

ALWAYS_INLINE struct known_block *reader_slot(struct reader *reader, uintptr_t start)
{
    return &reader->known[(start * 0x9e3779b97f4a7c15 >> 32) % KNOWN_BLOCKS];
}

/* The word that holds this address, and those after it in its block; or NULL. */
ALWAYS_INLINE const uint64_t *reader_words(struct reader *reader, uintptr_t address)
{
    uintptr_t start = address & -reader->block_bytes;
    const struct known_block *known = reader_slot(reader, start);
    const uint64_t *words =
        LIKELY(known->start == start && start) ? known->words : reader_fetch(reader, start);
    return words ? words + (address - start) / sizeof *words : NULL;
}

/* The bytes from the address to the end of its word. Cast it for a shorter value. */
ALWAYS_INLINE uint64_t reader_get(struct reader *reader, uintptr_t address)
{
    const uint64_t *word = reader_words(reader, address);
    return word ? __atomic_load_n(word, __ATOMIC_RELAXED) >> 8 * (address % sizeof *word) : 0;
}

/* Goes on from `hash` over bytes that start a word. */
uint64_t reader_hash(struct reader *reader, uint64_t hash, uintptr_t address, size_t bytes);
