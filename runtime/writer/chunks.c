#include "runtime/writer/chunks.h"

static void add_source(struct chunks *chunks, GBytes *source)
{
    if (!source)
        return;
    g_ptr_array_add(chunks->sources, g_bytes_ref(source));
    size_t size;
    const struct chunk *all = g_bytes_get_data(source, &size);
    for (size_t index = 0; index < size / sizeof *all; index++)
        if (all[index].owner)
            g_ptr_array_add(chunks->sorted, (void *)&all[index]);
}

static int compare_chunks(const void *left, const void *right)
{
    const struct chunk *first = *(void *const *)left;
    const struct chunk *second = *(void *const *)right;
    return first->owner != second->owner ? COMPARE(first->owner, second->owner)
                                         : COMPARE(first->sequence, second->sequence);
}

struct chunks *chunks_create(GBytes *buffer, GBytes *spill)
{
    struct chunks *chunks = g_new(struct chunks, 1);
    chunks->sources = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    chunks->sorted = g_ptr_array_new();
    /* The sort is stable, and the reader takes the first of two alike. */
    add_source(chunks, spill);
    add_source(chunks, buffer);
    g_ptr_array_sort(chunks->sorted, compare_chunks);
    return chunks;
}

void chunks_destroy(struct chunks *chunks)
{
    g_ptr_array_unref(chunks->sorted);
    g_ptr_array_unref(chunks->sources);
    g_free(chunks);
}

struct event_reader event_reader_start(const struct chunks *chunks, uint32_t thread)
{
    struct event_reader reader = {.chunks = chunks, .thread = thread};
    for (size_t high = chunks->sorted->len; reader.next_chunk < high;) {
        size_t middle = (reader.next_chunk + high) / 2;
        if (((const struct chunk *)chunks->sorted->pdata[middle])->owner <= thread)
            reader.next_chunk = middle + 1;
        else
            high = middle;
    }
    return reader;
}

bool event_reader_next_chunk(struct event_reader *reader)
{
    const GPtrArray *sorted = reader->chunks->sorted;
    for (; reader->next_chunk < sorted->len; reader->next_chunk++) {
        const struct chunk *chunk = sorted->pdata[reader->next_chunk];
        if (chunk->owner != reader->thread + 1)
            return false;
        if (chunk->sequence < reader->next_sequence)
            continue;
        reader->is_damaged = chunk->sequence > reader->next_sequence;
        if (reader->is_damaged)
            return false;
        reader->next_sequence++;
        reader->ticks = MAX(reader->ticks, chunk->start_ticks);
        reader->word = chunk->words;
        reader->end = chunk->words + CHUNK_WORDS;
        return true;
    }
    return false;
}
