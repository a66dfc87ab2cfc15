#include "analyzer/graph/clocks.h"

struct clocks *clocks_create(const struct trace *trace)
{
    struct clocks *clocks = g_new0(struct clocks, 1);
    clocks->of_location = g_new(uint32_t, trace->locations->len);
    clocks->clocks = g_new0(struct clock, trace->rank_count);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (uint32_t index = 0; index < trace->locations->len; index++) {
        const struct location *location = trace_location(trace, index);
        void *key = GUINT_TO_POINTER(trace->is_ours ? location->host : location->rank);
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (!number && (location->events || !clocks->count)) {
            clocks->clocks[clocks->count] =
                (struct clock){.rank = location->rank, .host = location->host};
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number = ++clocks->count));
        }
        clocks->of_location[index] = number ? number - 1 : 0;
    }
    return clocks;
}

void clocks_destroy(struct clocks *clocks)
{
    g_free(clocks->clocks);
    g_free(clocks->of_location);
    g_free(clocks);
}

void clocks_list_shifts(const struct clocks *clocks, GArray *shifts)
{
    for (const struct clock *clock = clocks->clocks; clock < clocks->clocks + clocks->count;
         clock++)
        if (clock->offset_ns != 0 || clock->drift != 0)
            g_array_append_vals(
                shifts, &(struct clock_shift){clock->rank, clock->offset_ns / 1e9, clock->drift},
                1);
}

int64_t clocks_unaligned(const struct clocks *clocks, uint32_t location, int64_t time)
{
    /* Reading refuses times past 1e17, where a double is exact to 16 ns. */
    enum { ROUNDING_NS = 64 };
    if (!clocks->is_shifted)
        return time;
    const struct clock *clock = &clocks->clocks[clocks->of_location[location]];
    double own = ((double)time - clock->offset_ns) / (1 + clock->drift);
    return (int64_t)CLAMP(own, -1e18, 1e18) - ROUNDING_NS;
}
