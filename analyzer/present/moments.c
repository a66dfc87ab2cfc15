#include "analyzer/present/moments.h"

static struct moment longest_step(const struct analysis *analysis, const struct finding *finding,
                                  const struct moment *wait)
{
    const struct steps *steps = steps_of(&analysis->results);
    const struct step_block *first = &steps->blocks[finding->first_step >> steps->block_bits];
    const struct step_block *last = &steps->blocks[finding->last_step >> steps->block_bits];
    if (span_overlap(wait->span, (int64_t)first->begin_ns, (int64_t)last[1].begin_ns))
        return *wait;
    const struct step_block *longest = first;
    for (const struct step_block *block = first; block <= last; block++)
        longest = block->ns > longest->ns ? block : longest;
    return (struct moment){
        {(int64_t)longest->begin_ns, (int64_t)longest[1].begin_ns},
        finding->rank == NO_ID ? NO_ID : analysis->run->trace->first_locations[finding->rank],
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
