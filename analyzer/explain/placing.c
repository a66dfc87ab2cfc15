#include "analyzer/explain/placing.h"

#include "analyzer/explain/words.h"

enum { MOST_LISTED_NODES = 8 };

static const char *const format_names[LAUNCH_FILES] = {"rankfile", "slurm", "cray"};
static const char *const file_names[LAUNCH_FILES] = {"rankfile", "hostfile", "MPICH_RANK_ORDER"};

char *launch_command(const struct placement *placement, enum launch_file kind, const char *path)
{
    g_autofree char *file = shell_word(path ? path : file_names[kind]);
    uint32_t ranks = placement->rank_count;
    if (kind == LAUNCH_RANKFILE)
        return g_strdup_printf("mpirun -n %u --rankfile %s PROGRAM", ranks, file);
    if (kind == LAUNCH_SLURM)
        return g_strdup_printf("SLURM_HOSTFILE=%s srun -n %u --distribution=arbitrary PROGRAM",
                               file, ranks);
    g_autofree char *setting = g_str_equal(file, file_names[kind])
                                   ? g_strdup("")
                                   : g_strdup_printf(" MPICH_RANK_REORDER_FILE=%s", file);
    return g_strdup_printf("MPICH_RANK_REORDER_METHOD=3%s srun -n %u --ntasks-per-node=%u "
                           "--distribution=block PROGRAM",
                           setting, ranks, g_array_index(placement->node_sizes, uint32_t, 0));
}

/* In the order of MPI_Cart_create, whose last axis has the ranks in their order. */
static char *grid_text(const struct grid *grid)
{
    if (!grid->axes)
        return g_strdup("The messages show no grid.");
    static const char *const ordinals[] = {"first", "second", "third"};
    g_autoptr(GString) sizes = g_string_new("");
    g_autoptr(GPtrArray) periodic = g_ptr_array_new();
    unsigned telling = 0;
    for (unsigned axis = grid->axes; axis-- > 0;) {
        telling += grid_tells_wrapping(grid, axis);
        g_string_append_printf(sizes, "%s%u", sizes->len ? " x " : "", grid->sizes[axis]);
        if (grid->is_periodic[axis])
            g_ptr_array_add(periodic, (void *)ordinals[grid->axes - 1 - axis]);
    }
    g_autofree char *axes = list_text(periodic);
    g_autofree char *wrapping =
        !telling         ? g_strdup("")
        : !periodic->len ? g_strdup(", not periodic")
        : periodic->len == telling
            ? g_strdup(", periodic")
            : g_strdup_printf(", periodic along the %s ax%cs", axes, periodic->len > 1 ? 'e' : 'i');
    return g_strdup_printf(
        "The ranks form a %u-D grid of %s%s: %s of the bytes go to neighbours.%s", grid->axes,
        sizes->str, wrapping, percent_text(grid->share).text,
        telling < grid->axes ? " An axis of 2 does not show whether it is periodic." : "");
}

static double saved_share(const struct placement *placement)
{
    return 1 - (double)placement->bytes_after / (double)MAX(placement->bytes_before, 1);
}

static char *headline_of(const struct run *run, const struct placement *placement)
{
    GString *text = g_string_new("");
    g_string_printf(text, "%s on %s and %s: ", run->program, count_of(run->rank_count, "rank").text,
                    count_of(placement->node_sizes->len, "node").text);
    const char *present = placement->was_run ? "the run's placement" : "the ranks in their order";
    if (placement->method == METHOD_PRESENT)
        g_string_append_printf(text,
                               "keep %s. %s of the %s in messages pass between nodes, and no "
                               "placement with less was found.",
                               present, bytes_text((double)placement->bytes_before).text,
                               bytes_text((double)placement->bytes).text);
    else
        g_string_append_printf(
            text, "another placement sends %s less between nodes: %s, against %s with %s.",
            percent_text(saved_share(placement)).text,
            bytes_text((double)placement->bytes_after).text,
            bytes_text((double)placement->bytes_before).text, present);
    return g_string_free(text, false);
}

static void list_nodes(struct document *document, const struct placement *placement)
{
    g_autofree uint32_t *ranks = placement_list_ranks(placement);
    const GArray *sizes = placement->node_sizes;
    document_add(document, PART_HEADING, "%s",
                 placement->method == METHOD_BLOCKS ? "Nodes, as blocks of the grid" : "Nodes");
    struct document_part *table = document_add(document, PART_TABLE, "rl");
    part_add_row(table, "node", "has", NULL);
    const uint32_t *first = ranks;
    for (unsigned node = 0; node < MIN(sizes->len, MOST_LISTED_NODES); node++) {
        g_autoptr(GArray) own = g_array_new(false, false, sizeof *first);
        g_array_append_vals(own, first, g_array_index(sizes, uint32_t, node));
        first += own->len;
        g_autofree char *list = ranks_text(own);
        part_add_row(table, number_text(node).text, list, NULL);
    }
    if (sizes->len > MOST_LISTED_NODES)
        part_add_row(table, "...", "--format json has all.", NULL);
}

struct document *explain_placement(const struct run *run, const struct placement *placement,
                                   const char *typed)
{
    struct document *document =
        document_create(g_strdup("Waitline placement"), headline_of(run, placement));
    g_autofree char *grid = grid_text(&placement->grid);
    document_add(document, PART_PARAGRAPH, "%s", grid);
    if (placement->method != METHOD_PRESENT)
        list_nodes(document, placement);
    for (enum launch_file kind = 0; kind < LAUNCH_FILES && placement->method != METHOD_PRESENT;
         kind++) {
        static const char *const launchers[LAUNCH_FILES] = {"Open MPI, in a batch job", "Slurm",
                                                            "Cray MPICH"};
        g_autofree char *command = launch_command(placement, kind, NULL);
        document_add(document, PART_HEADING, "With %s", launchers[kind]);
        document_add(document, PART_COMMAND, "waitline place --format %s%s -o %s %s",
                     format_names[kind],
                     kind == LAUNCH_SLURM ? " --hosts \"$(scontrol show hostnames)\"" : "",
                     file_names[kind], typed);
        document_add(document, PART_COMMAND, "%s", command);
    }
    document_note(document,
                  "Only point-to-point messages are counted. What fewer bytes save in time "
                  "depends on the network: measure it with `waitline diff`.");
    if (!run->is_complete)
        document_note(document,
                      "The run is incomplete, and its messages count up to where it stopped.");
    if (run_lacks_ranks(run))
        document_note(document, "Some ranks were not recorded, and what they sent is not known.");
    if (run->tallies[TALLY_HIDDEN] || run->gaps.excluded_calls->len)
        document_note(document,
                      "A filter left some MPI calls out, and their messages may be missing.");
    return document;
}

void note_placement(const struct run *run, struct notes *notes)
{
    enum { MOST_PAIRS = 200000, LEAST_BYTES_A_SECOND = 1000000 };
    static const double LEAST_SAVED = 0.25;
    g_autofree uint32_t *nodes = run->hosts->len > 1 ? run_list_nodes(run) : NULL;
    g_autoptr(Network) network =
        nodes ? network_create(run->traffic, run->rank_count, MOST_PAIRS) : NULL;
    double least_bytes = LEAST_BYTES_A_SECOND * run->seconds * run->hosts->len;
    if (!network || (double)network_cut(network, nodes) < least_bytes)
        return;
    g_autoptr(Placement) placement = placement_create(run, network, 0);
    if (placement->bytes_before && saved_share(placement) >= LEAST_SAVED)
        notes_add(notes,
                  "Another placement of the ranks would send %s less between nodes (%s instead of "
                  "%s). `waitline place` writes it for the launcher.",
                  percent_text(saved_share(placement)).text,
                  bytes_text((double)placement->bytes_after).text,
                  bytes_text((double)placement->bytes_before).text);
}
