#include "analyzer/explain/small_accesses.h"

#include "analyzer/explain/words.h"

enum { LEAST_CALLS = 10000 }; /* on one rank */

static const double MOST_BYTES = 256;

/* Of the time. Larger calls would not change what the kernel is asked to do with a buffer. */
static const double LEAST_BUFFERED_SHARE = 0.25;

struct accesses {
    uint64_t calls;
    uint64_t most_calls;
    uint64_t bytes;
    double seconds;
    double buffered_seconds;
    double most_seconds;
    bool is_buffered;
    bool is_estimated;
    GArray *ranks;
};

static void add_file(struct accesses *accesses, const struct file_use *file,
                     enum io_direction direction)
{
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

/* "5 million", "5.2 million", "48,000". */
static struct phrase calls_text(uint64_t calls)
{
    if (calls < 1000000)
        return number_text(calls);
    uint64_t unit = calls < 999950000 ? 1000000 : 1000000000;
    uint64_t tenths = (calls + unit / 20) / (unit / 10);
    struct phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%s%s%.*u %s", number_text(tenths / 10).text,
               tenths % 10 ? "." : "", tenths % 10 != 0, (unsigned)(tenths % 10),
               unit == 1000000 ? "million" : "billion");
    return phrase;
}

static char *headline_of(const struct accesses *accesses, enum io_direction direction,
                         const char *name)
{
    g_autofree char *who = capitalised(ranks_text(accesses->ranks));
    bool is_one = accesses->ranks->len == 1;
    uint64_t mean = (accesses->bytes + accesses->calls / 2) / accesses->calls;
    return g_strdup_printf(
        "%s make%s %s %s of %s%s %s %s, which take %s%s%s.", who, is_one ? "s" : "",
        calls_text(accesses->calls).text, direction == IO_READ ? "reads" : "writes",
        mean * accesses->calls == accesses->bytes ? "" : "about ",
        count_of(MAX(mean, 1), "byte").text, direction == IO_READ ? "from" : "to", name,
        accesses->is_estimated ? "an estimated " : "", seconds_text(accesses->most_seconds).text,
        is_one ? "" : " on the slowest");
}

bool describe_small_accesses(const struct analysis *analysis, const struct region *io_region,
                             const struct program *only, char **headline, const char **advice)
{
    const struct run *run = analysis->run;
    bool is_read = g_str_has_prefix(io_region->name, "read ");
    if (io_region->type != TYPE_IO || (!is_read && !g_str_has_prefix(io_region->name, "write ")))
        return false;
    enum io_direction direction = is_read ? IO_READ : IO_WRITE;
    const char *name = strchr(io_region->name, ' ') + 1;
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    struct accesses accesses = {.ranks = ranks};
    FOR_EACH_IN (const struct file_use, file, run->files) {
        const char *slash = strrchr(file->path, '/');
        if (slash && g_str_equal(slash + 1, name) &&
            (!only || run_rank(run, file->rank)->program == only->id))
            add_file(&accesses, file, direction);
    }
    double calls = (double)accesses.calls;
    if (accesses.most_calls < LEAST_CALLS || !accesses.bytes ||
        (double)accesses.bytes > MOST_BYTES * calls ||
        (accesses.is_buffered &&
         accesses.buffered_seconds < LEAST_BUFFERED_SHARE * accesses.seconds))
        return false;
    *headline = headline_of(&accesses, direction, name);
    *advice = is_read
                  ? "read whole arrays in one call each, in binary if the file is text"
                  : "gather the data, and write whole arrays in one call each, in binary if the "
                    "file is text";
    return true;
}
