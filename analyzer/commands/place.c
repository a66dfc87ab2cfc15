#include "analyzer/commands/place.h"

#include "analyzer/explain/words.h"
#include "analyzer/present/documents.h"
#include "analyzer/present/placement.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_LAUNCH_FILES };
enum { MOST_PAIRS = 20000000, NOT_GIVEN = INT_MIN };

struct place_options {
    int format;
    int ranks_per_node;
    char *output;
    char *hosts;
};

static bool is_host_name(const char *name)
{
    return *name && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.")];
}

static char **parse_hosts(const char *list, unsigned count, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(list, ", \t\r\n", -1);
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **word = words; *word; word++) {
        if (**word && !is_host_name(*word)) {
            usage_error(error,
                        "--hosts takes the names one by one, and not \"%s\"; `scontrol show "
                        "hostnames` lists a job's",
                        *word);
            return NULL;
        }
        if (**word && g_hash_table_add(seen, *word))
            g_ptr_array_add(hosts, g_strdup(*word));
    }
    if (hosts->len < count) {
        usage_error(error, "--hosts names %s, and the ranks need %u",
                    count_of(hosts->len, "node").text, count);
        return NULL;
    }
    g_ptr_array_add(hosts, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&hosts), false);
}

/* Without --hosts. The next job will have other nodes than the run had. May return NULL. */
static char **name_nodes(enum launch_file kind, unsigned count)
{
    if (kind == LAUNCH_RANKFILE && count == 1)
        return g_strdupv((char *[]){"localhost", NULL});
    if (kind == LAUNCH_RANKFILE)
        print_notice(
            "the file counts the nodes of a batch job. Outside one, name them with --hosts");
    if (kind != LAUNCH_SLURM)
        return NULL;
    char **hosts = g_new0(char *, count + 1);
    for (unsigned node = 0; node < count; node++)
        hosts[node] = g_strdup_printf("node%u", node);
    print_notice("the nodes are named node0 and so on. In the job, give their names with --hosts "
                 "\"$(scontrol show hostnames)\"");
    return hosts;
}

static uint32_t most_team_threads(const struct run *run)
{
    uint32_t most = 1;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        most = MAX(most, rank->has_teams ? rank->thread_count : 1);
    return most;
}

/* Cray MPICH fills the nodes in turn, each but the last with the same count. */
static bool has_even_nodes(const GArray *sizes)
{
    const uint32_t *size = (const uint32_t *)sizes->data;
    for (unsigned node = 1; node < sizes->len; node++)
        if (size[node] > *size || (size[node] < *size && node + 1 < sizes->len))
            return false;
    return true;
}

static bool write_launch_file(const struct run *run, const struct placement *placement,
                              const struct place_options *options, GError **error)
{
    enum launch_file kind = options->format - FORMAT_LAUNCH_FILES;
    unsigned nodes = placement->node_sizes->len;
    if (kind == LAUNCH_CRAY && !has_even_nodes(placement->node_sizes))
        return usage_error(error,
                           "the run's nodes have different counts of ranks; give --ranks-per-node");
    g_auto(GStrv) hosts =
        options->hosts ? parse_hosts(options->hosts, nodes, error) : name_nodes(kind, nodes);
    if (options->hosts && !hosts)
        return false;
    g_autoptr(GString) text = kind == LAUNCH_RANKFILE
                                  ? placement_rankfile(placement, hosts, most_team_threads(run))
                              : kind == LAUNCH_SLURM ? placement_hostfile(placement, hosts)
                                                     : placement_rank_order(placement);
    if (!write_text(options->output, text, error))
        return false;
    g_autofree char *command =
        launch_command(placement, kind, g_strcmp0(options->output, "-") ? options->output : NULL);
    g_autofree char *notice = g_strconcat("use it with: ", command, NULL);
    print_notice(notice);
    return true;
}

static struct network *read_network(const struct invocation *invocation, bool has_size,
                                    GError **error)
{
    const struct run *run = invocation->analysis->run;
    g_autofree uint32_t *nodes = run_list_nodes(run);
    g_autoptr(Network) network = network_create(run->traffic, run->rank_count, MOST_PAIRS);
    if (!network)
        fail(error,
             "in %s more than %s pairs of ranks exchange messages, which is too many to place",
             invocation->path, number_text(MOST_PAIRS).text);
    else if (run->is_cube)
        fail(error, "%s is a Cube file, which does not tell who sent to whom", invocation->path);
    else if (!network->bytes)
        fail(error, "%s has no point-to-point bytes between ranks, by which to place them",
             invocation->path);
    else if (!has_size && (!nodes || run->hosts->len < 2))
        usage_error(error, "%s %s; say how many ranks a node holds, with --ranks-per-node",
                    invocation->path,
                    nodes ? "ran on one node" : "does not tell every rank's node");
    else
        return g_steal_pointer(&network);
    return NULL;
}

static bool place(struct invocation *invocation, const struct place_options *options,
                  GError **error)
{
    bool has_size = options->ranks_per_node != NOT_GIVEN;
    g_autoptr(Network) network = read_network(invocation, has_size, error);
    if (!network)
        return false;
    const struct run *run = invocation->analysis->run;
    g_autoptr(Placement) placement =
        placement_create(run, network, has_size ? options->ranks_per_node : 0);
    if (options->format >= FORMAT_LAUNCH_FILES)
        return write_launch_file(run, placement, options, error);
    g_autofree char *path = shell_word(invocation->path);
    g_autofree char *typed =
        has_size ? g_strdup_printf("--ranks-per-node %d %s", options->ranks_per_node, path)
                 : g_strdup(path);
    g_autoptr(Document) document = explain_placement(run, placement, typed);
    g_autoptr(GString) text = options->format == FORMAT_JSON
                                  ? json_text(placement_json(placement, document))
                                  : document_text(document);
    return write_text(options->output, text, error);
}

bool command_place(struct invocation *invocation, GError **error)
{
    int ranks_per_node = NOT_GIVEN;
    g_autofree char *format_name = NULL;
    g_autofree char *hosts = NULL;
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {{"ranks-per-node", 0, 0, G_OPTION_ARG_INT, &ranks_per_node,
                                     "So many share a node (default: as in the run)", "N"},
                                    {"format", 0, 0, G_OPTION_ARG_STRING, &format_name,
                                     "text (the default), json, rankfile, slurm or cray", "FORMAT"},
                                    {"hosts", 0, 0, G_OPTION_ARG_STRING, &hosts,
                                     "The nodes' names, for rankfile and slurm", "LIST"},
                                    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
                                     "Write to this file, not to stdout", "FILE"},
                                    {0}};
    if (!invocation_parse(
            invocation,
            "Finds the ranks' grid, and the placement with the fewest bytes between nodes.",
            entries, error))
        return false;
    int format =
        choose("--format", format_name,
               (const char *const[]){"text", "json", "rankfile", "slurm", "cray", NULL}, error);
    if (format < 0)
        return false;
    if (ranks_per_node != NOT_GIVEN && ranks_per_node < 1)
        return usage_error(error, "--ranks-per-node takes a number from 1 on");
    if (hosts && (format < FORMAT_LAUNCH_FILES || format == FORMAT_LAUNCH_FILES + LAUNCH_CRAY))
        return usage_error(error, "--hosts is for --format rankfile and slurm");
    return invocation_require_one_process(error) && invocation_open(invocation, error) &&
           invocation_analyse(invocation, error) &&
           place(invocation, &(struct place_options){format, ranks_per_node, output, hosts}, error);
}
