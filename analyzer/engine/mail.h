/*
 * Mail: letters that any worker posts to any rank, and that the rank's owner later reads in order.
 * It is the one way in which records pass between stages, threads and processes. It is kept in
 * sorted runs, in memory or on disk, which an inbox merges.
 */
#pragma once

#include "analyzer/engine/letter.h"
#include "analyzer/engine/store.h"
#include "analyzer/engine/workers.h"

struct outbox {
    struct block block;
    size_t used;
} __attribute__((aligned(64)));

struct mail {
    uint32_t rank_count;
    struct outbox *outboxes; /* by worker */
    GMutex lock;
    GPtrArray *runs;
};

struct mail *mail_create(uint32_t rank_count);
void mail_destroy(struct mail *mail);

void mail_make_room(struct mail *mail, size_t size);

/* Returns the letter, whose body the caller fills before it posts again. */
static inline void *mail_post(struct mail *mail, size_t size, struct letter header)
{
    size = (size + 7) & ~(size_t)7;
    struct outbox *outbox = &mail->outboxes[worker_index];
    if (G_UNLIKELY(outbox->used + size > outbox->block.capacity))
        mail_make_room(mail, size);
    struct letter *letter = (struct letter *)(outbox->block.bytes + outbox->used);
    outbox->used += size;
    header.size = size;
    *letter = header;
    return letter;
}

/* Between the stage that posts and the one that reads. All processes must call this. */
void mail_deliver(struct mail *mail);

/* A sorted block. Its parts, by rank, end where the next begins; the last only marks the end. */
struct run {
    struct block block;
    GArray *parts;
    unsigned unread_parts;
};

struct run_part {
    uint32_t rank;
    uint32_t offset;
};

/* The first part for this rank or a later one. */
const struct run_part *run_find(const struct run *run, uint32_t rank);
