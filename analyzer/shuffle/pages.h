/* Small pages of bytes within the memory budget: written once, and read in any order. */
#pragma once

#include "analyzer/shuffle/store.h"

struct page {
    uint32_t block;
    uint32_t offset;
    uint32_t bytes;
};

struct pages *pages_create(void);
void pages_destroy(struct pages *pages);

/* On any worker. The page is aligned to 8 bytes. */
struct page pages_add(struct pages *pages, const void *bytes, size_t size);

/* Between the stage that adds and those that read. */
void pages_finish(struct pages *pages);

struct page_reader {
    const struct pages *pages;
    size_t ahead_bytes; /* to read at once from disk, for the pages that follow */
    struct page held;
    char *buffer;
};

/* Valid until the next read. Returns NULL, and makes store_check fail, on an error. */
const void *page_read(struct page_reader *reader, struct page page);
void page_reader_deinit(struct page_reader *reader);
