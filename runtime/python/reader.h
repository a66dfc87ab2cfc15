/*
 * Reads the interpreter's memory by pointers that may be half-written or stale. Each page is
 * checked by the kernel before it is read. A failure sticks, and later reads give 0.
 */
#pragma once

#include "runtime/format/events.h"
#include "runtime/system/sys.h"

enum { CHECKED_PAGES = 256, COPIED_PAGES = 16 };

struct reader {
    bool has_failed;
    bool copies; /* another thread may unmap a page between its check and its use */
    uintptr_t pages[CHECKED_PAGES];
    uint64_t copy_of[COPIED_PAGES][PAGE_BYTES / sizeof(uint64_t)];
};

/* Forgets which pages were there, and what they held. */
void reader_reset(struct reader *reader);

/* Where the page's words can be read, or NULL. */
const uint64_t *reader_fetch(struct reader *reader, uintptr_t page);

ALWAYS_INLINE size_t reader_slot(const struct reader *reader, uintptr_t page)
{
    size_t spread = page * 0x9e3779b97f4a7c15 >> 32;
    return spread & (reader->copies ? COPIED_PAGES - 1 : CHECKED_PAGES - 1);
}

/* The word that holds this address, and those after it on its page; or NULL. */
ALWAYS_INLINE const uint64_t *reader_words(struct reader *reader, uintptr_t address)
{
    uintptr_t page = address & -(uintptr_t)PAGE_BYTES;
    size_t slot = reader_slot(reader, page);
    const uint64_t *words = UNLIKELY(reader->pages[slot] != page || !page)
                                ? reader_fetch(reader, page)
                            : reader->copies ? reader->copy_of[slot]
                                             : (const uint64_t *)page;
    return words ? words + (address - page) / sizeof *words : NULL;
}

/* The bytes from the address to the end of its word. Cast it for a shorter value. */
ALWAYS_INLINE uint64_t reader_get(struct reader *reader, uintptr_t address)
{
    const uint64_t *word = reader_words(reader, address);
    return word ? __atomic_load_n(word, __ATOMIC_RELAXED) >> 8 * (address % sizeof *word) : 0;
}

/* Goes on from `hash` over bytes that start a word. */
uint64_t reader_hash(struct reader *reader, uint64_t hash, uintptr_t address, size_t bytes);
