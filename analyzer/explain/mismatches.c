#include "analyzer/explain/mismatches.h"

#include "analyzer/explain/words.h"
#include "runtime/format/signatures.h"

enum { MOST_MISMATCHES = 3, MOST_PARTIES = 4 };

/* The ranks that made the same call. */
struct party {
    uint32_t signature;
    GArray *ranks;
};

static int compare_calls(const void *left, const void *right)
{
    const struct collective_call *first = left;
    const struct collective_call *second = right;
    if (first->comm != second->comm)
        return COMPARE(first->comm, second->comm);
    if (first->instance != second->instance)
        return COMPARE(first->instance, second->instance);
    if (first->signature != second->signature)
        return COMPARE(first->signature, second->signature);
    return COMPARE(first->rank, second->rank);
}

/* The few come first, as the likely culprits. */
static int compare_parties(const void *left, const void *right)
{
    const GArray *first = ((const struct party *)left)->ranks;
    const GArray *second = ((const struct party *)right)->ranks;
    return first->len != second->len ? COMPARE(first->len, second->len)
                                     : compare_ranks(first->data, second->data);
}

static void party_clear(void *party)
{
    g_array_unref(((struct party *)party)->ranks);
}

static GArray *parties_of(const struct collective_call *calls, size_t count)
{
    GArray *parties = LIST_OF(party);
    g_array_set_clear_func(parties, party_clear);
    GArray *ranks = NULL;
    for (size_t index = 0; index < count; index++) {
        if (!ranks || calls[index].signature != calls[index - 1].signature) {
            ranks = g_array_new(false, false, sizeof(uint32_t));
            g_array_append_vals(parties, &(struct party){calls[index].signature, ranks}, 1);
        }
        if (!ranks->len || calls[index].rank != calls[index - 1].rank)
            g_array_append_val(ranks, calls[index].rank);
    }
    g_array_sort(parties, compare_parties);
    return parties;
}

static void append_call(GString *text, uint32_t signature)
{
    static const char *const names[COLLECTIVE_COUNT] = {
#define X(name) [COLLECTIVE_##name] = #name,
        COLLECTIVES(X)
#undef X
    };
    const char *name = names[signature_operation(signature)];
    enum collective_form form = signature_form(signature);
    if (form == COLLECTIVE_NONBLOCKING)
        g_string_append_printf(text, "MPI_I%c%s", g_ascii_tolower(*name), name + 1);
    else
        g_string_append_printf(text, "MPI_%s%s", name,
                               form == COLLECTIVE_PERSISTENT ? "_init" : "");
    if (signature_root(signature) != NO_ROOT)
        g_string_append_printf(text, " with rank %d as the root", signature_root(signature));
}

static void describe_mismatch(struct explanation *explanation, const struct inquest *inquest,
                              const struct collective_call *calls, size_t count)
{
    g_autoptr(GArray) parties = parties_of(calls, count);
    GString *text = g_string_new("Mismatched collectives: ");
    for (unsigned index = 0; index < MIN(parties->len, MOST_PARTIES); index++) {
        const struct party *party = &g_array_index(parties, struct party, index);
        g_autofree char *who = ranks_text(party->ranks);
        g_string_append_printf(text, "%s%s called ",
                               index == 0   ? ""
                               : index == 1 ? " where "
                                            : ", and ",
                               who);
        append_call(text, party->signature);
    }
    if (parties->len > MOST_PARTIES)
        g_string_append_printf(text, ", and others %s",
                               count_of(parties->len - MOST_PARTIES, "more variant").text);
    g_string_append_printf(text, ", as collective number %s on %s.",
                           number_text(calls->instance).text,
                           calls->comm == IDENTITY_WORLD ? "MPI_COMM_WORLD" : "one communicator");
    struct finding *finding = finding_add(explanation, "mismatch", g_string_free(text, false));
    finding->rank = g_array_index(g_array_index(parties, struct party, 0).ranks, uint32_t, 0);
    const struct stop *stop = inquest->by_rank[finding->rank];
    finding->node = stop ? stop->node : NULL;
    finding->next_step = g_strdup("Make all members of the communicator call the same collectives, "
                                  "in the same order and with the same root.");
}

static bool has_hung(const struct inquest *inquest)
{
    for (uint32_t rank = 0; rank < inquest->run->rank_count; rank++)
        if (is_stuck(inquest->by_rank[rank]))
            return true;
    return false;
}

void find_mismatches(struct explanation *explanation, const struct inquest *inquest)
{
    if (!has_hung(inquest))
        return;
    const GArray *all = inquest->run->stops->calls;
    g_autoptr(GArray) sorted = g_array_append_vals(LIST_OF(collective_call), all->data, all->len);
    g_array_sort(sorted, compare_calls);
    const struct collective_call *calls = (const struct collective_call *)sorted->data;
    const struct collective_call *told = NULL; /* what follows a mismatch says no more */
    unsigned found = 0;
    for (size_t start = 0, end = 0; start < sorted->len && found < MOST_MISMATCHES; start = end) {
        while (end < sorted->len && calls[end].comm == calls[start].comm &&
               calls[end].instance == calls[start].instance)
            end++;
        if (calls[start].signature == calls[end - 1].signature ||
            (told && told->comm == calls[start].comm))
            continue;
        told = &calls[start];
        describe_mismatch(explanation, inquest, told, end - start);
        found++;
    }
}
