/* Blocks of records within the memory budget. Past it they go to one nameless temporary file. */
#pragma once

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

struct block {
    char *bytes; /* NULL if it is on disk */
    size_t capacity;
    uint64_t offset; /* in the file */
};

void store_init(uint64_t budget_bytes);
void store_deinit(void);

size_t store_block_bytes(void);

/* What each worker may spend on reading from disk. */
size_t store_reading_bytes(void);

/* What a pass may spend on a state of its own, beside the blocks. */
size_t store_state_bytes(void);

/* In memory, whatever the budget says, with room for at least this much. */
struct block block_create(size_t bytes);
void block_destroy(struct block *block);

/* For a block that is filled: moves it to disk if memory is over budget. */
void block_settle(struct block *block, size_t used_bytes);

/* From disk. Returns false, and makes store_check fail, on an error. */
bool block_read(const struct block *block, size_t offset, void *bytes, size_t size);

bool store_check(GError **error);
