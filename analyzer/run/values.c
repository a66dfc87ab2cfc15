#include "analyzer/run/values.h"

#include "runtime/support/lookup.h"

struct ledger *values_create(void)
{
    return ledger_create(sizeof(struct value), NULL);
}

void values_add(struct ledger *values, struct value value)
{
    if (value.amount > 0)
        ledger_add(values, value.rank, &value);
}

static int compare_values(const void *left, const void *right)
{
    const struct value *first = left;
    const struct value *second = right;
    if (first->rank != second->rank || first->node != second->node)
        return COMPARE(pair_key(first->rank, first->node), pair_key(second->rank, second->node));
    return COMPARE(pair_key(first->thread, first->metric),
                   pair_key(second->thread, second->metric));
}

static double join(double first, double second, enum joining joining)
{
    return joining == JOIN_SUM     ? first + second
           : joining == JOIN_LEAST ? MIN(first, second)
                                   : MAX(first, second);
}

void values_join(GArray *values, const GArray *descriptions)
{
    g_array_sort(values, compare_values);
    struct value *all = (struct value *)values->data;
    unsigned kept = 0;
    for (unsigned index = 0; index < values->len; index++)
        if (kept && compare_values(&all[kept - 1], &all[index]) == 0)
            all[kept - 1].amount = join(
                all[kept - 1].amount, all[index].amount,
                g_array_index(descriptions, struct metric_description, all[index].metric).joining);
        else
            all[kept++] = all[index];
    g_array_set_size(values, kept);
}
