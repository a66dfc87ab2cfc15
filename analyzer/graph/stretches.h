/* A location's time line, packed. A stretch is a span of time that it spent in one call path. */
#pragma once

#include "analyzer/shuffle/merge.h"

/*
 * A short stretch is one word. A long one is a zero word, the node, and two words of time. The
 * time is doubled, and its lowest bit says that a visit ends with the stretch. Of MPI calls, only
 * those have it that hold no event, and so have no link, and those that take no time.
 */
enum { STRETCH_TIME_BITS = 21, STRETCH_WORDS_MAX = 4, STRETCH_PACK_WORDS = 500 };

struct stretch_writer {
    struct shuffle *shuffle;
    struct record_head header;
    int64_t start; /* of the pack at hand */
    size_t used;
    uint32_t *last_time; /* the low word of the last stretch's, unless a visit ended there */
    uint32_t last_node;
    uint32_t words[STRETCH_PACK_WORDS];
};

/*
 * The group is its location, and the order its end: a seek to a time finds the pack that holds it.
 */
struct stretch_pack {
    struct record_head head;
    int64_t start;
    uint32_t used;
    uint32_t words[];
};

static inline void stretches_flush(struct stretch_writer *writer)
{
    if (!writer->used)
        return;
    size_t bytes = writer->used * sizeof *writer->words;
    struct stretch_pack *pack =
        shuffle_add(writer->shuffle, offsetof(struct stretch_pack, words) + bytes, writer->header);
    pack->start = writer->start;
    pack->used = writer->used;
    memcpy(pack->words, writer->words, bytes);
    writer->start = writer->header.order;
    writer->used = 0;
    writer->last_time = NULL;
}

static inline void stretches_write(struct stretch_writer *writer, uint32_t node, uint64_t ns)
{
    if (G_UNLIKELY(writer->used + STRETCH_WORDS_MAX > STRETCH_PACK_WORDS))
        stretches_flush(writer);
    writer->header.order += (int64_t)ns;
    uint32_t *words = writer->words + writer->used;
    uint64_t time = 2 * ns;
    writer->last_node = node;
    if (G_LIKELY(node + 1 < 1u << (32 - STRETCH_TIME_BITS) && time < 1u << STRETCH_TIME_BITS)) {
        *words = (node + 1) << STRETCH_TIME_BITS | time;
        writer->last_time = words;
        writer->used++;
    } else {
        memcpy(words, (uint32_t[]){0, node, (uint32_t)time, time >> 32},
               STRETCH_WORDS_MAX * sizeof *words);
        writer->last_time = words + 2;
        writer->used += STRETCH_WORDS_MAX;
    }
}

static inline void stretches_end_visit(struct stretch_writer *writer, uint32_t node,
                                       bool took_no_time)
{
    if (took_no_time || !writer->last_time || writer->last_node != node)
        stretches_write(writer, node, 0);
    *writer->last_time |= 1;
    writer->last_time = NULL;
}

struct stretch_reader {
    struct merge *merge; /* of the location's rank; its locations must be read in order */
    uint32_t location;
    const uint32_t *word;
    const uint32_t *last_word;
    uint32_t node;
    int64_t start;
    int64_t end;
    bool ends_visit;
};

static inline bool stretches_next_pack(struct stretch_reader *reader)
{
    struct merge *merge = reader->merge;
    if (reader->word)
        merge_advance(merge);
    while (merge->record && merge->record->group < reader->location)
        merge_advance(merge);
    const struct stretch_pack *pack =
        merge_is_in(merge, reader->location) ? (const void *)merge->record : NULL;
    reader->word = pack ? pack->words : NULL;
    reader->last_word = pack ? pack->words + pack->used : NULL;
    reader->end = pack ? pack->start : reader->end;
    return pack != NULL;
}

/* As the next, but with the stretches that have no length, and only mark the end of a visit. */
static inline bool stretches_next_of_any_length(struct stretch_reader *reader)
{
    if (G_UNLIKELY(reader->word == reader->last_word) && !stretches_next_pack(reader))
        return false;
    const uint32_t *words = reader->word;
    uint64_t time;
    if (G_LIKELY(*words)) {
        reader->node = (*words >> STRETCH_TIME_BITS) - 1;
        time = *words & ((1 << STRETCH_TIME_BITS) - 1);
        reader->word++;
    } else {
        reader->node = words[1];
        time = (uint64_t)words[3] << 32 | words[2];
        reader->word += STRETCH_WORDS_MAX;
    }
    reader->start = reader->end;
    reader->end += (int64_t)(time / 2);
    reader->ends_visit = time % 2;
    return true;
}

/*
 * The first stretch starts at time 0, or after a seek somewhat before its time. Returns false after
 * the last.
 */
static inline bool stretches_next(struct stretch_reader *reader)
{
    while (stretches_next_of_any_length(reader))
        if (G_LIKELY(reader->end > reader->start))
            return true;
    return false;
}
