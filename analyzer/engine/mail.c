#include "analyzer/engine/mail.h"

#include "analyzer/engine/cluster.h"

static GPrivate sorting_space = G_PRIVATE_INIT((GDestroyNotify)g_byte_array_unref);

static void run_destroy(void *data)
{
    struct run *run = data;
    block_destroy(&run->block);
    g_array_unref(run->parts);
    g_free(run);
}

struct mail *mail_create(uint32_t rank_count)
{
    struct mail *mail = g_new0(struct mail, 1);
    mail->rank_count = rank_count;
    mail->outboxes =
        g_aligned_alloc0(workers_count(), sizeof *mail->outboxes, _Alignof(struct outbox));
    mail->runs = g_ptr_array_new_with_free_func(run_destroy);
    return mail;
}

void mail_destroy(struct mail *mail)
{
    for (unsigned index = 0; index < workers_count(); index++)
        block_destroy(&mail->outboxes[index].block);
    g_aligned_free(mail->outboxes);
    g_ptr_array_unref(mail->runs);
    g_free(mail);
}

/* Takes the block, whose letters are sorted. */
static void add_run(struct mail *mail, struct block block, size_t size)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){block, g_array_new(false, false, sizeof(struct run_part)), 0};
    struct run_part part = {UINT32_MAX, 0};
    for (size_t offset = 0; offset < size;) {
        const struct letter *letter = (const struct letter *)(block.bytes + offset);
        if (letter->rank != part.rank) {
            part = (struct run_part){letter->rank, offset};
            g_array_append_val(run->parts, part);
        }
        offset += letter->size;
    }
    run->unread_parts = run->parts->len;
    g_array_append_vals(run->parts, &(struct run_part){UINT32_MAX, size}, 1);
    block_settle(&run->block, size);
    g_mutex_lock(&mail->lock);
    g_ptr_array_add(mail->runs, run);
    g_mutex_unlock(&mail->lock);
}

static void empty_outbox(struct mail *mail, struct outbox *outbox)
{
    if (!outbox->used)
        return;
    if (!g_private_get(&sorting_space))
        g_private_set(&sorting_space, g_byte_array_new());
    struct block sorted = block_create(outbox->used);
    letters_sort(outbox->block.bytes, outbox->used, sorted.bytes, g_private_get(&sorting_space));
    add_run(mail, sorted, outbox->used);
    outbox->used = 0;
}

void mail_make_room(struct mail *mail, size_t size)
{
    struct outbox *outbox = &mail->outboxes[worker_index];
    empty_outbox(mail, outbox);
    if (size > outbox->block.capacity) {
        block_destroy(&outbox->block);
        outbox->block = block_create(size);
    }
}

const struct run_part *run_find(const struct run *run, uint32_t rank)
{
    const struct run_part *parts = (const struct run_part *)run->parts->data;
    size_t low = 0;
    size_t high = run->parts->len - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (parts[middle].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return &parts[low];
}

/* The letters for one process from the next run that has any; NULL after the last. */
static GBytes *next_parcel(struct mail *mail, unsigned *next, unsigned run_count, unsigned process)
{
    while (*next < run_count) {
        struct run *run = mail->runs->pdata[(*next)++];
        const struct run_part *first = run_find(run, cluster_first_rank(process, mail->rank_count));
        const struct run_part *end =
            run_find(run, cluster_first_rank(process + 1, mail->rank_count));
        size_t size = end->offset - first->offset;
        if (!size)
            continue;
        g_autofree char *bytes = g_malloc(size);
        if (run->block.bytes)
            memcpy(bytes, run->block.bytes + first->offset, size);
        else if (!block_read(&run->block, first->offset, bytes, size))
            return NULL;
        run->unread_parts -= end - first;
        if (!run->unread_parts)
            block_destroy(&run->block);
        return g_bytes_new_take(g_steal_pointer(&bytes), size);
    }
    return NULL;
}

static void exchange_runs(struct mail *mail, unsigned run_count, unsigned shift)
{
    unsigned target = (cluster_self() + shift) % cluster_size();
    for (unsigned next = 0;;) {
        g_autoptr(GBytes) out = next_parcel(mail, &next, run_count, target);
        if (cluster_agree(!out))
            return;
        size_t size = 0;
        const void *bytes = out ? g_bytes_get_data(out, &size) : NULL;
        g_autoptr(GBytes) in = cluster_shift(shift, bytes, size);
        bytes = g_bytes_get_data(in, &size);
        if (size) {
            struct block block = block_create(size);
            memcpy(block.bytes, bytes, size);
            add_run(mail, block, size);
        }
    }
}

void mail_deliver(struct mail *mail)
{
    for (unsigned index = 0; index < workers_count(); index++) {
        empty_outbox(mail, &mail->outboxes[index]);
        block_destroy(&mail->outboxes[index].block);
    }
    unsigned run_count = mail->runs->len;
    for (unsigned shift = 1; shift < cluster_size(); shift++)
        exchange_runs(mail, run_count, shift);
}
