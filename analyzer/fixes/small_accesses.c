#include "analyzer/fixes/small_accesses.h"

enum { LEAST_CALLS = 10000 }; /* on one rank */

static const double MOST_BYTES = 256;

/* Of the time. Larger calls would not change what the kernel is asked to do with a buffer. */
static const double LEAST_BUFFERED_SHARE = 0.25;

static void add_file(struct small_accesses *accesses, const struct file_use *file)
{
    enum io_direction direction = accesses->direction;
    uint64_t calls = MAX(file->buffered_calls[direction], file->calls[direction]);
    double seconds = file->seconds[direction] + file->buffered_seconds[direction];
    if (!calls)
        return;
    accesses->calls += calls;
    accesses->most_calls = MAX(accesses->most_calls, calls);
    accesses->bytes += file->bytes[direction];
    accesses->seconds += seconds;
    accesses->buffered_seconds += file->buffered_seconds[direction];
    accesses->most_seconds = MAX(accesses->most_seconds, seconds);
    accesses->is_buffered |= file->buffered_calls[direction] > 2 * file->calls[direction];
    accesses->is_estimated |= file->buffered_calls[direction] && file->is_estimated;
    GArray *ranks = accesses->ranks;
    if (!ranks->len || g_array_index(ranks, uint32_t, ranks->len - 1) != file->rank)
        g_array_append_val(ranks, file->rank);
}

struct small_accesses *small_accesses_find(const struct run *run, const struct region *region,
                                           const struct program *only)
{
    bool is_read = g_str_has_prefix(region->name, "read ");
    if (region->type != TYPE_IO || (!is_read && !g_str_has_prefix(region->name, "write ")))
        return NULL;
    g_autoptr(SmallAccesses) accesses = g_new(struct small_accesses, 1);
    *accesses = (struct small_accesses){is_read ? IO_READ : IO_WRITE, strchr(region->name, ' ') + 1,
                                        .ranks = g_array_new(false, false, sizeof(uint32_t))};
    FOR_EACH_IN (const struct file_use, file, run->files) {
        const char *slash = strrchr(file->path, '/');
        if (slash && g_str_equal(slash + 1, accesses->file_name) &&
            (!only || run_rank(run, file->rank)->program == only->id))
            add_file(accesses, file);
    }
    if (accesses->most_calls < LEAST_CALLS || !accesses->bytes ||
        (double)accesses->bytes > MOST_BYTES * (double)accesses->calls ||
        (accesses->is_buffered &&
         accesses->buffered_seconds < LEAST_BUFFERED_SHARE * accesses->seconds))
        return NULL;
    return g_steal_pointer(&accesses);
}

void small_accesses_destroy(struct small_accesses *accesses)
{
    g_array_unref(accesses->ranks);
    g_free(accesses);
}
