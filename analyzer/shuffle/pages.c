#include "analyzer/shuffle/pages.h"

#include "analyzer/shuffle/workers.h"

struct page_block {
    struct block block;
    uint32_t number;
    size_t used;
};

struct pages {
    GMutex lock;
    GPtrArray *blocks;
    struct page_block **open; /* by worker; may be NULL */
};

static void page_block_destroy(void *data)
{
    block_destroy(&((struct page_block *)data)->block);
    g_free(data);
}

struct pages *pages_create(void)
{
    struct pages *pages = g_new0(struct pages, 1);
    pages->blocks = g_ptr_array_new_with_free_func(page_block_destroy);
    pages->open = g_new0(struct page_block *, workers_count());
    return pages;
}

void pages_destroy(struct pages *pages)
{
    g_ptr_array_unref(pages->blocks);
    g_free(pages->open);
    g_free(pages);
}

static void close_block(struct page_block **open)
{
    if (*open)
        block_settle(&(*open)->block, (*open)->used);
    *open = NULL;
}

struct page pages_add(struct pages *pages, const void *bytes, size_t size)
{
    struct page_block **open = &pages->open[worker_index];
    size_t padded = (size + 7) & ~(size_t)7;
    if (!*open || (*open)->used + padded > (*open)->block.capacity) {
        close_block(open);
        *open = g_new0(struct page_block, 1);
        (*open)->block = block_create(padded);
        g_mutex_lock(&pages->lock);
        (*open)->number = pages->blocks->len;
        g_ptr_array_add(pages->blocks, *open);
        g_mutex_unlock(&pages->lock);
    }
    struct page page = {(*open)->number, (*open)->used, size};
    memcpy((*open)->block.bytes + page.offset, bytes, size);
    (*open)->used += padded;
    return page;
}

void pages_finish(struct pages *pages)
{
    for (unsigned index = 0; index < workers_count(); index++)
        close_block(&pages->open[index]);
}

const void *page_read(struct page_reader *reader, struct page page)
{
    const struct page_block *block = reader->pages->blocks->pdata[page.block];
    if (block->block.bytes)
        return block->block.bytes + page.offset;
    struct page *held = &reader->held;
    if (held->block != page.block || held->offset > page.offset ||
        held->offset + held->bytes < page.offset + page.bytes) {
        *held = page;
        held->bytes = CLAMP(reader->ahead_bytes, page.bytes, block->used - page.offset);
        reader->buffer = g_realloc(reader->buffer, held->bytes);
        if (!block_read(&block->block, held->offset, reader->buffer, held->bytes)) {
            held->bytes = 0;
            return NULL;
        }
    }
    return reader->buffer + (page.offset - held->offset);
}

void page_reader_deinit(struct page_reader *reader)
{
    g_free(reader->buffer);
}
