#include "analyzer/run/core_times.h"

static unsigned hash_cores(const void *set)
{
    uint64_t hash = 0;
    for (int word = 0; word < CPU_MASK_WORDS; word++)
        hash = (hash ^ hash >> 32 ^ ((const struct core_set *)set)->words[word]) *
               UINT64_C(0x9e3779b97f4a7c15);
    return hash >> 32;
}

static gboolean are_same_cores(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct core_set)) == 0;
}

static int compare_threads(const void *left, const void *right)
{
    return COMPARE(((const struct core_time *)left)->thread,
                   ((const struct core_time *)right)->thread);
}

void core_times_init(struct core_times *core_times)
{
    *core_times =
        (struct core_times){ledger_create(sizeof(struct core_time), compare_threads),
                            g_hash_table_new_full(hash_cores, are_same_cores, g_free, NULL)};
}

void core_times_deinit(struct core_times *core_times)
{
    ledger_destroy(core_times->threads);
    g_hash_table_unref(core_times->core_sets);
}

void core_times_add(struct core_times *core_times, uint32_t rank, struct core_time core_time)
{
    struct core_set *kept = g_hash_table_lookup(core_times->core_sets, core_time.cores);
    if (!kept) {
        kept = g_memdup2(core_time.cores, sizeof *kept);
        g_hash_table_add(core_times->core_sets, kept);
    }
    core_time.cores = kept;
    ledger_add(core_times->threads, rank, &core_time);
}

uint32_t core_set_count(const struct core_set *set)
{
    uint32_t count = 0;
    for (int word = 0; word < CPU_MASK_WORDS; word++)
        count += __builtin_popcountll(set->words[word]);
    return count;
}

bool core_set_is_within(const struct core_set *part, const struct core_set *whole)
{
    for (int word = 0; word < CPU_MASK_WORDS; word++)
        if (part->words[word] & ~whole->words[word])
            return false;
    return true;
}

void core_set_add(struct core_set *set, const struct core_set *more)
{
    for (int word = 0; word < CPU_MASK_WORDS; word++)
        set->words[word] |= more->words[word];
}

static bool has_core(const struct core_set *set, unsigned core)
{
    return core < CPU_MASK_WORDS * 64 && set->words[core / 64] >> core % 64 & 1;
}

char *core_set_text(const struct core_set *set)
{
    GString *text = g_string_new("");
    for (unsigned core = 0; core < CPU_MASK_WORDS * 64; core++) {
        if (!has_core(set, core))
            continue;
        unsigned first = core;
        while (has_core(set, core + 1))
            core++;
        g_string_append_printf(text, "%s%u", text->len ? "," : "", first);
        if (core > first)
            g_string_append_printf(text, "-%u", core);
    }
    return g_string_free(text, false);
}
