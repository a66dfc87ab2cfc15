#include "analyzer/read/cube_frame.h"

#include "analyzer/cube/conventions.h"

#define HOST_PREFIX "node "

static const struct cube_process *process_of(const struct cube *cube,
                                             const struct cube_location *location)
{
    return &g_array_index(cube->processes, struct cube_process, location->process);
}

static int compare_locations(const void *left, const void *right, void *cube)
{
    const struct cube_location *first = left;
    const struct cube_location *second = right;
    int order = COMPARE(process_of(cube, first)->rank, process_of(cube, second)->rank);
    order = order ? order : COMPARE(first->process, second->process);
    return order ? order : COMPARE(first->thread, second->thread);
}

/* A process keeps its number, unless that is taken, or too large to be a rank. */
static void add_rank(struct run *run, GHashTable *hosts, const struct cube_process *process)
{
    enum { MOST_RANKS = 1 << 20 };
    const char *host = process->host;
    void *number;
    if (!g_hash_table_lookup_extended(hosts, host, NULL, &number)) {
        g_hash_table_insert(hosts, (char *)host, number = GUINT_TO_POINTER(run->hosts->len));
        g_ptr_array_add(
            run->hosts,
            g_strdup(host + (g_str_has_prefix(host, HOST_PREFIX) ? strlen(HOST_PREFIX) : 0)));
    }
    run_set_rank_count(run,
                       MAX(run->rank_count, process->rank < MOST_RANKS ? process->rank : 0) + 1);
    run_rank_to_fill(run, run->rank_count - 1)->host = GPOINTER_TO_UINT(number);
}

static struct thread_place *add_ranks(const struct cube *cube, struct run *run)
{
    struct thread_place *places = g_new(struct thread_place, cube->locations->len);
    g_autoptr(GArray) sorted = g_array_copy(cube->locations);
    g_array_sort_with_data(sorted, compare_locations, (void *)cube);
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t process = NO_ID;
    FOR_EACH_IN (const struct cube_location, location, sorted) {
        places[location->column] = (struct thread_place){NO_ID};
        if (!strstr(location->type, "thread")) {
            run->gaps.omitted[g_str_equal(location->type, "metric") ? OMISSION_METRIC_LOCATIONS
                                                                    : OMISSION_STREAMS]++;
            continue;
        }
        if (location->process != process)
            add_rank(run, hosts, process_of(cube, location));
        process = location->process;
        struct rank_facts *rank = run_rank_to_fill(run, run->rank_count - 1);
        places[location->column] = (struct thread_place){rank->rank, rank->thread_count++};
    }
    return places;
}

/*
 * Score-P's roots are its own regions: the program, and THREADS. TASKS has the time of OpenMP's
 * tasks a second time. In our files the one root is the time outside all functions.
 */
static uint32_t add_root(const struct cube *cube, struct region model, struct run *run)
{
    bool is_program = model.type == TYPE_TOOL && !g_str_equal(model.name, "THREADS");
    if (is_program && g_str_equal(model.name, "TASKS"))
        return NO_ID;
    if (is_program && !*run->program) {
        g_free(run->program);
        run->program = g_strdup(model.name);
    }
    if (*cube_attribute(cube, KEY_VERSION))
        return ROOT_NODE;
    model.type = model.type == TYPE_TOOL ? TYPE_USER : model.type;
    return calltree_child(&run->tree, run->tree.root, calltree_region(&run->tree, &model))->id;
}

static uint32_t *add_paths(const struct cube *cube, struct run *run)
{
    bool hides_mpi = true;
    FOR_EACH_IN (const struct cube_region, region, cube->regions)
        hides_mpi &= region_from_cube(region, false).type != TYPE_MPI;
    struct calltree *tree = &run->tree;
    uint32_t *nodes = g_new(uint32_t, cube->paths->len);
    uint32_t *node = nodes;
    FOR_EACH_IN (const struct cube_path, path, cube->paths) {
        struct region model = region_from_cube(
            &g_array_index(cube->regions, struct cube_region, path->region), hides_mpi);
        if (model.type == TYPE_GPU && g_str_equal(model.name, GPUS_NAME))
            calltree_add_gpus(tree);
        *node = path->parent == NO_ID ? add_root(cube, model, run)
                : nodes[path->parent] == NO_ID
                    ? NO_ID
                    : calltree_child(tree, calltree_node(tree, nodes[path->parent]),
                                     calltree_region(tree, &model))
                          ->id;
        run->gaps.omitted[OMISSION_TASK_PATHS] += *node++ == NO_ID;
    }
    return nodes;
}

struct cube_frame cube_frame_add(const struct cube *cube, struct run *run)
{
    return (struct cube_frame){add_paths(cube, run), add_ranks(cube, run)};
}

void cube_frame_deinit(struct cube_frame *frame)
{
    g_free(frame->nodes);
    g_free(frame->places);
}
