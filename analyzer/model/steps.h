/* A location's time line, packed: one step for each stretch of time in one call path. */
#pragma once

#include "analyzer/engine/inbox.h"

/* A short step is one word. A long one is a zero word, the node, and two words of time. */
enum { STEP_NS_BITS = 21, STEP_WORDS_MAX = 4, STEP_PACK_WORDS = 500 };

struct step_writer {
    struct mail *mail;
    struct letter header;
    size_t used;
    uint32_t words[STEP_PACK_WORDS];
};

struct pack_letter {
    struct letter letter;
    uint32_t used;
    uint32_t words[];
};

static inline void steps_flush(struct step_writer *writer)
{
    if (!writer->used)
        return;
    size_t bytes = writer->used * sizeof *writer->words;
    struct pack_letter *pack =
        mail_post(writer->mail, offsetof(struct pack_letter, words) + bytes, writer->header);
    pack->used = writer->used;
    memcpy(pack->words, writer->words, bytes);
    writer->header.order++;
    writer->used = 0;
}

static inline void steps_write(struct step_writer *writer, uint32_t node, uint64_t ns)
{
    if (G_UNLIKELY(writer->used + STEP_WORDS_MAX > STEP_PACK_WORDS))
        steps_flush(writer);
    uint32_t *words = writer->words + writer->used;
    if (G_LIKELY(node + 1 < 1u << (32 - STEP_NS_BITS) && ns < 1u << STEP_NS_BITS)) {
        *words = (node + 1) << STEP_NS_BITS | ns;
        writer->used++;
    } else {
        memcpy(words, (uint32_t[]){0, node, (uint32_t)ns, ns >> 32},
               STEP_WORDS_MAX * sizeof *words);
        writer->used += STEP_WORDS_MAX;
    }
}

struct step_reader {
    struct inbox *inbox; /* of the location's rank; its locations must be read in order */
    uint32_t location;
    const uint32_t *word;
    const uint32_t *last_word;
    uint32_t node;
    int64_t start;
    int64_t end;
};

static inline bool steps_next_pack(struct step_reader *reader)
{
    struct inbox *inbox = reader->inbox;
    if (reader->word)
        inbox_advance(inbox);
    while (inbox->letter && inbox->letter->group < reader->location)
        inbox_advance(inbox);
    const struct pack_letter *pack =
        inbox_is_in(inbox, reader->location) ? (const void *)inbox->letter : NULL;
    reader->word = pack ? pack->words : NULL;
    reader->last_word = pack ? pack->words + pack->used : NULL;
    return pack != NULL;
}

/* The first step starts at time 0. Returns false after the last. */
static inline bool steps_next(struct step_reader *reader)
{
    if (G_UNLIKELY(reader->word == reader->last_word) && !steps_next_pack(reader))
        return false;
    const uint32_t *words = reader->word;
    reader->start = reader->end;
    if (G_LIKELY(*words)) {
        reader->node = (*words >> STEP_NS_BITS) - 1;
        reader->end += *words & ((1 << STEP_NS_BITS) - 1);
        reader->word++;
    } else {
        reader->node = words[1];
        reader->end += (int64_t)((uint64_t)words[3] << 32 | words[2]);
        reader->word += STEP_WORDS_MAX;
    }
    return true;
}
