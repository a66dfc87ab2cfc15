/* One rank's letters from a mail, by group and order. */
#pragma once

#include "analyzer/engine/mail.h"

enum reading { READ_AND_KEEP, READ_LAST_TIME };

struct inbox_cursor {
    const struct letter *letter;
    const char *end; /* of the bytes at hand */
    struct run *run;
    size_t next_offset; /* in the run, of the bytes after those */
    size_t end_offset;
    GByteArray *buffer;
};

struct inbox {
    const struct letter *letter; /* NULL after the last; valid until the inbox advances */
    struct inbox_cursor **heap;
    size_t count;
    size_t buffer_bytes;
    enum reading reading;
};

void inbox_init(struct inbox *inbox, struct mail *mail, uint32_t rank, enum reading reading);
void inbox_deinit(struct inbox *inbox);
void inbox_advance(struct inbox *inbox);

static inline bool inbox_is_in(const struct inbox *inbox, uint64_t group)
{
    return inbox->letter && inbox->letter->group == group;
}

/* The letters that share the next one's group and order. They are copied, and stay valid together.
 */
struct batch {
    char *bytes;
    size_t capacity;
    struct letter **letters;
    size_t count;
    size_t letter_capacity;
};

void inbox_take_batch(struct inbox *inbox, struct batch *batch);
void batch_deinit(struct batch *batch);
