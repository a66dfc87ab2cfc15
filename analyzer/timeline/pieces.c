#include "analyzer/timeline/pieces.h"

void sums_init(struct sums *sums, const struct calltree *tree)
{
    *sums = (struct sums){LIST_OF(sum_row), g_new0(uint32_t, tree->nodes->len)};
}

void sums_deinit(struct sums *sums)
{
    g_array_unref(sums->rows);
    g_free(sums->firsts);
}

void sums_clear(struct sums *sums)
{
    FOR_EACH_IN (const struct sum_row, row, sums->rows)
        sums->firsts[row->node] = 0;
    sums->rows->len = 0;
}

void sums_add_rows(struct sums *sums, const struct sum_row *rows, size_t count)
{
    for (const struct sum_row *row = rows; row < rows + count; row++) {
        struct sum_row *sum = sums_row(sums, row->node, row->metric);
        sum->ns += row->ns;
        sum->critical_ns += row->critical_ns;
    }
}

uint8_t *palette_list_colours(const struct calltree *tree)
{
    static const uint8_t by_type[] = {
        [TYPE_USER] = COLOUR_COMPUTE, [TYPE_MPI] = COLOUR_MPI,   [TYPE_OMP] = COLOUR_OPENMP,
        [TYPE_IO] = COLOUR_IO,        [TYPE_TOOL] = COLOUR_TOOL, [TYPE_GPU] = COLOUR_COMPUTE};
    uint8_t *colours = g_malloc(tree->nodes->len);
    FOR_EACH (const struct node, node, tree->nodes)
        colours[node->id] = node == tree->gpus ? COLOUR_IDLE : by_type[node->region->type];
    return colours;
}

struct blend sums_blend(const struct sums *sums, struct palette palette)
{
    struct blend blend = {0};
    FOR_EACH_IN (const struct sum_row, row, sums->rows) {
        enum colour colour = palette_colour(palette, row->node, row->metric);
        blend.ns[colour] += (float)row->ns;
        blend.ns[COLOUR_CRITICAL] += (float)row->critical_ns;
        if (colour != COLOUR_IDLE && (float)row->ns > blend.chief_ns) {
            blend.chief_ns = (float)row->ns;
            blend.chief = row->node;
        }
    }
    return blend;
}

void blend_add(struct blend *blend, const struct blend *part)
{
    for (int colour = 0; colour < COLOUR_COUNT; colour++)
        blend->ns[colour] += part->ns[colour];
    if (part->chief == blend->chief) {
        blend->chief_ns += part->chief_ns;
    } else if (part->chief_ns > blend->chief_ns) {
        blend->chief_ns = part->chief_ns;
        blend->chief = part->chief;
    }
}
