#include "analyzer/present/moments.h"

static struct moment longest_step(const struct analysis *analysis, const struct finding *finding,
                                  const struct moment *wait)
{
    const struct steps *steps = steps_of(&analysis->results);
    size_t first = finding->first_step >> steps->block_bits;
    size_t last = finding->last_step >> steps->block_bits;
    if (span_overlap(wait->span, steps->fronts[first], steps->fronts[last + 1]))
        return *wait;
    const struct step_row *longest = &steps->longest[first];
    for (size_t block = first; block <= last; block++)
        longest = steps->longest[block].ns > longest->ns ? &steps->longest[block] : longest;
    uint32_t rank = finding->rank == NO_ID ? longest->rank : finding->rank;
    return (struct moment){{MAX(longest->begin_ns, 0), longest->begin_ns + longest->ns},
                           analysis->run->trace->first_locations[rank],
                           NO_ID,
                           ROOT_NODE,
                           METRIC_TIME};
}

static struct moment longest_piece(const struct atlas *atlas, const struct node *top)
{
    struct moment longest = {0};
    g_autofree bool *is_below = g_new0(bool, atlas->run->tree.nodes->len);
    FOR_EACH (const struct node, node, atlas->run->tree.nodes) {
        is_below[node->id] = node->parent && (node == top || is_below[node->parent->id]);
        const struct moment *own[] = {&atlas->longest_pieces[node->id],
                                      &atlas->longest_waits[node->id]};
        for (int index = 0; index < 2 && is_below[node->id]; index++)
            if (moment_ns(own[index]) > moment_ns(&longest) &&
                (node == top || !moment_ns(&atlas->longest_pieces[top->id])))
                longest = *own[index];
    }
    return longest;
}

GArray *moments_list(const struct explanation *explanation)
{
    const struct analysis *analysis = explanation->analysis;
    const struct atlas *atlas = atlas_of(&analysis->results);
    GArray *moments = LIST_OF(moment);
    FOR_EACH (const struct finding, finding, explanation->findings) {
        struct moment moment =
            atlas && finding->wait ? atlas->longest_waits[finding->wait->id] : (struct moment){0};
        if (atlas && finding->phase == PHASE_SOME_STEPS)
            moment = longest_step(analysis, finding, &moment);
        else if (atlas && !moment_ns(&moment))
            moment = longest_piece(atlas, finding->node);
        moment = moment_ns(&moment) ? moment : (struct moment){.location = NO_ID, .peer = NO_ID};
        g_array_append_val(moments, moment);
    }
    if (atlas)
        g_array_append_vals(moments, atlas->long_waits->data, atlas->long_waits->len);
    return moments;
}
