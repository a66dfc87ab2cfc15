/* A merge reads one rank's records from the sorted runs of a shuffle, by group and order. */
#pragma once

#include "analyzer/shuffle/shuffle.h"

enum reading { READ_AND_KEEP, READ_LAST_TIME };

struct merge_cursor {
    const struct record_head *record;
    const char *end; /* of the bytes at hand */
    struct sorted_run *run;
    size_t next_offset; /* in the run, of the bytes after those */
    size_t end_offset;
    GByteArray *buffer;
    enum reading reading;
};

/* With a copy of its record's key, so that the heap is sifted without a look at the records. */
struct merge_entry {
    uint64_t group;
    int64_t order;
    struct merge_cursor *cursor;
};

struct merge {
    const struct record_head *record; /* NULL after the last; valid until the merge advances */
    struct merge_entry *heap;
    size_t count;
    size_t buffer_bytes;
};

void merge_init(struct merge *merge, struct shuffle *shuffle, uint32_t rank, enum reading reading);

/* Before the first advance: reads the records of another shuffle too, in one order with these. */
void merge_include(struct merge *merge, struct shuffle *shuffle, uint32_t rank,
                   enum reading reading);

void merge_deinit(struct merge *merge);
void merge_advance(struct merge *merge);

/* Skips the records before this group and order, and reads few of them. It never goes back. */
void merge_seek(struct merge *merge, uint64_t group, int64_t order);

static inline bool merge_is_in(const struct merge *merge, uint64_t group)
{
    return merge->record && merge->record->group == group;
}

/*
 * The records that share the next one's group and order. They are copied, and stay valid together.
 */
struct batch {
    char *bytes;
    size_t capacity;
    struct record_head **records;
    size_t count;
    size_t record_capacity;
};

/* Takes whole batches of one group as one, until that has so many records. */
void merge_take_batches(struct merge *merge, struct batch *batch, size_t least_count);

static inline void merge_take_batch(struct merge *merge, struct batch *batch)
{
    merge_take_batches(merge, batch, 1);
}

void batch_deinit(struct batch *batch);
