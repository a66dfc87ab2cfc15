/* The program behind `waitline analyze`, `whatif`, `score`, `report` and `export`. */
#include <malloc.h>
#include <signal.h>

#include "analyzer/commands/analyze.h"
#include "analyzer/commands/export.h"
#include "analyzer/commands/report.h"
#include "analyzer/commands/score.h"
#include "analyzer/commands/whatif.h"
#include "analyzer/shuffle/cluster.h"
#include "runtime/support/shortage.h"
#include "runtime/writer/otf2_errors.h"

enum { STATUS_FAILURE = 1, STATUS_USAGE = 2 };

static const struct {
    const char *name;
    bool (*run)(struct invocation *invocation, GError **error);
} commands[] = {
    {"analyze", command_analyze}, {"whatif", command_whatif}, {"score", command_score},
    {"report", command_report},   {"export", command_export},
};

static int run(bool (*command)(struct invocation *, GError **), char **words)
{
    g_autofree char *name = g_strconcat("waitline ", words[0], NULL);
    g_set_prgname(name);
    g_autoptr(GError) obstacle = NULL;
    if (!cluster_start(&obstacle)) {
        cluster_stop();
        return 0;
    }
    if (obstacle) {
        g_prefix_error(&obstacle, "one process does all the work: ");
        print_notice(obstacle->message);
    }
    struct invocation invocation = {.words = g_strdupv(words)};
    g_autoptr(GError) error = NULL;
    int status = command(&invocation, &error)   ? 0
                 : error->domain == USAGE_ERROR ? STATUS_USAGE
                                                : STATUS_FAILURE;
    g_autofree char *usage = status == STATUS_USAGE
                                 ? g_strdup_printf("%s; see `%s --help`", error->message, name)
                                 : NULL;
    if (cluster_self() == 0)
        invocation_tell(&invocation, usage ? usage : status ? error->message : NULL);
    invocation_deinit(&invocation);
    cluster_stop();
    return status;
}

int main(int argc, char **argv)
{
    shortage_init();
    /* A size limit must be an error, not death; and names come from this machine, not a server. */
    signal(SIGXFSZ, SIG_IGN);
    g_unsetenv("DEBUGINFOD_URLS");
    /* OTF2 allocates megabytes for each location. Kept in the heap, they are not mapped anew. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    otf2_errors_capture();
    for (size_t index = 0; argc > 1 && index < G_N_ELEMENTS(commands); index++)
        if (g_str_equal(argv[1], commands[index].name))
            return run(commands[index].run, argv + 1);
    print_notice("this program is started by `waitline`; see `waitline --help`");
    return STATUS_USAGE;
}
