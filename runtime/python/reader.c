#include "runtime/python/reader.h"

#include <string.h>

#include "runtime/core/peek.h"

void reader_init(struct reader *reader, bool copies)
{
    reader->block_bytes = copies ? COPY_BYTES : PAGE_BYTES;
    reader->copy_count = 0;
    reader_reset(reader);
}

/* The next stack is mostly the last one, so what that needed is copied again in one call. */
void reader_reset(struct reader *reader)
{
    memset(reader->known, 0, sizeof reader->known);
    size_t count = 0;
    for (size_t index = 0; index < reader->copy_count; index++) {
        if (reader->is_used[index])
            reader->originals[count++] = reader->originals[index];
        reader->is_used[index] = false;
    }
    reader->copy_count =
        count ? peek_all(reader->copies, reader->originals, count) / COPY_BYTES : 0;
}

/* Blocks tend to be asked for in the order of the last time. Returns MOST_COPIES on failure. */
static size_t find_copy(struct reader *reader, uintptr_t start)
{
    for (size_t steps = 0, index = reader->latest_copy; steps < reader->copy_count; steps++) {
        index = index + 1 < reader->copy_count ? index + 1 : 0;
        if ((uintptr_t)reader->originals[index].iov_base == start)
            return index;
    }
    if (reader->copy_count == MOST_COPIES) {
        reader->copy_count = 0;
        reader_reset(reader);
    }
    reader->originals[reader->copy_count] = (struct iovec){(void *)start, COPY_BYTES};
    return peek(reader->copies[reader->copy_count], start, COPY_BYTES) ? reader->copy_count++
                                                                       : MOST_COPIES;
}

static const uint64_t *copy_of(struct reader *reader, uintptr_t start)
{
    size_t index = find_copy(reader, start);
    if (index == MOST_COPIES)
        return NULL;
    reader->latest_copy = index;
    reader->is_used[index] = true;
    return reader->copies[index];
}

RARE const uint64_t *reader_fetch(struct reader *reader, uintptr_t start)
{
    const uint64_t *words = reader->has_failed || !start ? NULL
                            : reader_copies(reader)      ? copy_of(reader, start)
                            : peek_is_mapped(start)      ? (const uint64_t *)start
                                                         : NULL;
    reader->has_failed |= !words;
    struct known_block *known = reader_slot(reader, start);
    /* In this order, since a jump may cut it short. */
    known->start = 0;
    SIGNAL_FENCE();
    known->words = words;
    SIGNAL_FENCE();
    known->start = words ? start : 0;
    return words;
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
        size_t part = reader->block_bytes - (address & (reader->block_bytes - 1));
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
