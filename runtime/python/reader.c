#include "runtime/python/reader.h"

#include <string.h>

#include "runtime/core/peek.h"

void reader_reset(struct reader *reader)
{
    memset(reader->pages, 0, sizeof reader->pages);
}

RARE const uint64_t *reader_fetch(struct reader *reader, uintptr_t page)
{
    size_t slot = reader_slot(reader, page);
    reader->pages[slot] = 0;
    SIGNAL_FENCE();
    if (reader->has_failed || !page ||
        !(reader->copies ? peek(reader->copy_of[slot], page, PAGE_BYTES) : peek_is_mapped(page))) {
        reader->has_failed = true;
        return NULL;
    }
    reader->pages[slot] = page;
    return reader->copies ? reader->copy_of[slot] : (const uint64_t *)page;
}

/* Quicker than hash_mix, since every MPI call pays for it. */
ALWAYS_INLINE uint64_t fold(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t reader_hash(struct reader *reader, uint64_t hash, uintptr_t address, size_t bytes)
{
    hash = fold(hash, bytes + 1);
    reader->has_failed |= address % sizeof(uint64_t) != 0;
    while (bytes && !reader->has_failed) {
        const uint64_t *word = reader_words(reader, address);
        size_t part = PAGE_BYTES - address % PAGE_BYTES;
        part = part < bytes ? part : bytes;
        address += part;
        bytes -= part;
        for (; word && part >= sizeof *word; part -= sizeof *word)
            hash = fold(hash, *word++);
        if (word && part)
            hash = fold(hash, *word << 8 * (sizeof *word - part));
    }
    return hash;
}
