#include "analyzer/run/energy_facts.h"

static void counter_clear(void *data)
{
    struct energy_counter *counter = data;
    g_free(counter->name);
    g_array_unref(counter->spells);
}

static void node_clear(void *data)
{
    struct metered_node *node = data;
    g_free(node->host);
    g_array_unref(node->ranks);
    g_array_unref(node->counters);
}

GArray *metered_nodes_create(void)
{
    GArray *nodes = LIST_OF(metered_node);
    g_array_set_clear_func(nodes, node_clear);
    return nodes;
}

struct metered_node *metered_nodes_add(GArray *nodes, const char *host)
{
    struct metered_node node = {g_utf8_make_valid(host, -1),
                                g_array_new(false, false, sizeof(uint32_t)),
                                {INT64_MAX, INT64_MIN},
                                .counters = LIST_OF(energy_counter)};
    g_array_set_clear_func(node.counters, counter_clear);
    g_array_append_val(nodes, node);
    return &g_array_index(nodes, struct metered_node, nodes->len - 1);
}

struct energy_counter *metered_node_counter(struct metered_node *node, enum energy_part part,
                                            const char *name)
{
    FOR_EACH_IN (struct energy_counter, counter, node->counters)
        if (counter->part == part && g_str_equal(counter->name, name))
            return counter;
    struct energy_counter counter = {part, g_strdup(name), .spells = LIST_OF(energy_spell)};
    g_array_append_val(node->counters, counter);
    return &g_array_index(node->counters, struct energy_counter, node->counters->len - 1);
}

static int compare_spells(const void *left, const void *right)
{
    return COMPARE(((const struct energy_spell *)left)->span.from,
                   ((const struct energy_spell *)right)->span.from);
}

static struct energy_spell *spell_at(const struct energy_counter *counter, unsigned index)
{
    return &g_array_index(counter->spells, struct energy_spell, index);
}

void energy_counter_settle(struct energy_counter *counter)
{
    g_array_sort(counter->spells, compare_spells);
    unsigned kept = 0;
    int64_t reached = INT64_MIN;
    FOR_EACH_IN (struct energy_spell, spell, counter->spells) {
        spell->span.from = MAX(spell->span.from, reached);
        if (spell->span.until <= spell->span.from)
            continue;
        reached = spell->span.until;
        *spell_at(counter, kept++) = *spell;
    }
    g_array_set_size(counter->spells, kept);
}

struct energy_reading energy_counter_within(const struct energy_counter *counter,
                                            struct time_span span)
{
    unsigned first = 0;
    for (unsigned end = counter->spells->len; first < end;) {
        unsigned middle = first + (end - first) / 2;
        if (spell_at(counter, middle)->span.until <= span.from)
            first = middle + 1;
        else
            end = middle;
    }
    struct energy_reading reading = {0};
    for (; first < counter->spells->len && spell_at(counter, first)->span.from < span.until;
         first++) {
        const struct energy_spell *spell = spell_at(counter, first);
        double seconds = spell->read_share *
                         (double)span_overlap(span, spell->span.from, spell->span.until) / 1e9;
        reading.seconds += seconds;
        reading.joules += spell->watts * seconds;
    }
    return reading;
}
