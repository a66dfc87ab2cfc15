#include "analyzer/score/estimates.h"

#include "runtime/format/events.h"

enum {
    USABLE_CHUNK_BYTES = (CHUNK_WORDS - EVENT_MAX_WORDS) * sizeof(uint32_t),
    OTF2_BYTES_PER_THREAD = 96, /* a file's header and end, and the program's begin and end */
};

/* For what differs from run to run: gaps in time, polls, and the moment of throttling. */
static const double MARGIN = 1.04;

static int compare_rows(const void *left, const void *right)
{
    const struct score_row *first = left;
    const struct score_row *second = right;
    return first->max_buffer_bytes != second->max_buffer_bytes
               ? COMPARE(second->max_buffer_bytes, first->max_buffer_bytes)
               : strcmp(first->region->name, second->region->name);
}

static struct score_row *rows_create(const struct calltree *tree, struct filter *filter)
{
    static const enum score_class classes[] = {
        [TYPE_USER] = SCORE_USR, [TYPE_MPI] = SCORE_MPI,  [TYPE_OMP] = SCORE_OMP,
        [TYPE_IO] = SCORE_IO,    [TYPE_TOOL] = SCORE_ALL, [TYPE_GPU] = SCORE_USR};
    struct score_row *rows = g_new0(struct score_row, tree->regions->len);
    FOR_EACH (const struct region, region, tree->regions) {
        struct filter_subject subject = {region->name, region->linkage, region->file,
                                         region->type == TYPE_MPI};
        rows[region->id] = (struct score_row){region, classes[region->type],
                                              filter && filter_excludes(filter, &subject) &&
                                                  !region_is_kept(region)};
    }
    FOR_EACH (const struct node, node, tree->nodes)
        if (node->region->type == TYPE_MPI || node->region->type == TYPE_OMP)
            for (const struct node *above = node->parent; above; above = above->parent)
                if (above->region->type == TYPE_USER)
                    rows[above->region->id].class = SCORE_COM;
    return rows;
}

static void add_rank(struct estimates *estimates, struct score_row *rows, const GArray *uses,
                     uint64_t threads)
{
    uint64_t class_bytes[SCORE_CLASSES] = {0};
    uint64_t region_bytes = 0;
    uint64_t otf2_bytes = 0;
    FOR_EACH_IN (const struct region_use, use, uses) {
        struct score_row *row = &rows[use->region];
        if (row->class == SCORE_ALL)
            continue;
        region_bytes += use->buffer_bytes;
        row->max_buffer_bytes = MAX(row->max_buffer_bytes, region_bytes);
        row->visits += use->visits;
        row->seconds += use->seconds;
        estimates->seconds += use->seconds;
        if (use + 1 == use_end || use[1].region != use->region)
            region_bytes = 0;
        otf2_bytes += row->is_excluded ? 0 : use->otf2_bytes;
        enum score_class classes[] = {row->is_excluded ? SCORE_FLT : row->class, SCORE_ALL};
        for (size_t index = 0; index < (row->is_excluded ? 1u : 2u); index++) {
            class_bytes[classes[index]] += use->buffer_bytes;
            estimates->classes[classes[index]].visits += use->visits;
            estimates->classes[classes[index]].seconds += use->seconds;
        }
    }
    for (int class = 0; class < SCORE_CLASSES; class ++)
        estimates->classes[class].max_buffer_bytes =
            MAX(estimates->classes[class].max_buffer_bytes, class_bytes[class]);
    uint64_t chunks =
        (uint64_t)((double)class_bytes[SCORE_ALL] * MARGIN) / USABLE_CHUNK_BYTES + threads + 1;
    estimates->memory_bytes = MAX(estimates->memory_bytes, chunks * CHUNK_BYTES);
    estimates->trace_bytes +=
        (uint64_t)((double)otf2_bytes * MARGIN) + threads * OTF2_BYTES_PER_THREAD;
}

struct estimates *estimates_create(const struct run *run, struct filter *filter)
{
    struct estimates *estimates = g_new0(struct estimates, 1);
    estimates->has_filter = filter != NULL;
    estimates->memory_bytes = CHUNK_BYTES;
    for (int class = 0; class < SCORE_CLASSES; class ++)
        estimates->classes[class] =
            (struct score_row){.class = class, .is_excluded = class == SCORE_FLT};
    g_autofree struct score_row *rows = rows_create(&run->tree, filter);
    FOR_EACH_PAGE (page, run->region_uses)
        add_rank(estimates, rows, page.rows, run_rank(run, page.key)->thread_count);
    estimates->max_buffer_bytes = estimates->classes[SCORE_ALL].max_buffer_bytes;
    estimates->regions = g_array_new(false, false, sizeof *rows);
    for (unsigned id = 0; id < run->tree.regions->len; id++)
        if (rows[id].visits)
            g_array_append_val(estimates->regions, rows[id]);
    g_array_sort(estimates->regions, compare_rows);
    return estimates;
}

void estimates_destroy(struct estimates *estimates)
{
    g_array_unref(estimates->regions);
    g_free(estimates);
}
