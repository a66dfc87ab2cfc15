#include "analyzer/commands/program.h"

#include <malloc.h>
#include <signal.h>

#include "analyzer/shuffle/cluster.h"
#include "runtime/support/shortage.h"
#include "runtime/writer/otf2_errors.h"

enum { STATUS_FAILURE = 1, STATUS_USAGE = 2 };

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
    int status = command(&invocation, &error)   ? invocation.status
                 : error->domain == USAGE_ERROR ? STATUS_USAGE
                                                : STATUS_FAILURE;
    g_autofree char *usage = status == STATUS_USAGE
                                 ? g_strdup_printf("%s; see `%s --help`", error->message, name)
                                 : NULL;
    if (cluster_self() == 0)
        invocation_tell(&invocation, usage ? usage : error ? error->message : NULL);
    invocation_deinit(&invocation);
    cluster_stop();
    return status;
}

int program_run(const struct command *commands, char **argv)
{
    shortage_init();
    /* A size limit must be an error, not death; and names come from this machine, not a server. */
    signal(SIGXFSZ, SIG_IGN);
    g_unsetenv("DEBUGINFOD_URLS");
    /* OTF2 allocates megabytes for each location. Kept in the heap, they are not mapped anew. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    otf2_errors_capture();
    for (const struct command *command = commands; command->name; command++)
        if (*argv && g_strcmp0(argv[1], command->name) == 0)
            return run(command->run, argv + 1);
    print_notice("this program is started by `waitline`; see `waitline --help`");
    return STATUS_USAGE;
}
