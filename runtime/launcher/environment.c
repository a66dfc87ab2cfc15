#include "runtime/launcher/environment.h"

#include <stdio.h>
#include <unistd.h>

#include "filters/filter.h"
#include "runtime/core/settings.h"
#include "runtime/support/launchers.h"

/* Open MPI sends all variables with this prefix to all nodes. The others send every variable. */
#define SENT_PREFIX "OMPI_WAITLINE_SENT_"

/* The program through which Open MPI 4, and 5, starts each rank. */
static const char *const agent_variables[] = {"OMPI_MCA_orte_fork_agent",
                                              "PRTE_MCA_odls_base_exec_agent"};

static char *first_problem;

static void keep_problem(const char *problem)
{
    if (!first_problem)
        first_problem = g_strdup(problem);
}

char *environment_check(void)
{
    g_autofree struct settings *settings = g_new(struct settings, 1);
    settings_load(settings, keep_problem);
    g_autoptr(GError) error = NULL;
    g_autoptr(Filter) filter = *settings->filter ? filter_load(settings->filter, &error) : NULL;
    if (*settings->filter && !filter)
        keep_problem(error->message);
    return g_steal_pointer(&first_problem);
}

bool environment_is_rank(void)
{
    /* A job's only task may well be a script that starts the real job. */
    const struct launcher *launcher = launcher_find();
    return launcher && launcher_size(launcher) != 1;
}

static char *runtime_path(const char *self)
{
    return g_canonicalize_filename("../../../lib/waitline/" SONAME, self);
}

/* The runtime goes last, and so still before MPI. ASan need not be first, but it insists. */
static void add_preload(const char *runtime)
{
    const char *others = g_getenv("LD_PRELOAD");
    g_autofree char *all =
        others && *others ? g_strconcat(others, ":", runtime, NULL) : g_strdup(runtime);
    if (others && strstr(others, runtime))
        return;
    g_setenv("LD_PRELOAD", all, true);
    const char *given = g_getenv("ASAN_OPTIONS");
    g_autofree char *options = g_strconcat("verify_asan_link_order=0:", given, NULL);
    g_setenv("ASAN_OPTIONS", options, true);
}

/* The folder holds only the module `waitline`. Its name makes that a library's code. */
static void add_python_module(const char *runtime)
{
    g_autofree char *folder = g_canonicalize_filename("../site-packages", runtime);
    const char *others = g_getenv("PYTHONPATH");
    g_autofree char *all =
        others && *others ? g_strconcat(others, ":", folder, NULL) : g_strdup(folder);
    if (!others || !strstr(others, folder))
        g_setenv("PYTHONPATH", all, true);
}

static void send_variable(const char *name)
{
    g_autofree char *sent = g_strconcat(SENT_PREFIX, name, NULL);
    if (name && g_getenv(name))
        g_setenv(sent, g_getenv(name), true);
}

char *environment_prepare(const char *self, const char *notes_path)
{
    g_autofree char *runtime = runtime_path(self);
    if (strpbrk(runtime, " :"))
        return g_strdup_printf("the loader cannot preload %s, since the path has a space or a "
                               "colon; install Waitline elsewhere",
                               runtime);
    add_preload(runtime);
    add_python_module(runtime);
    g_setenv("WAITLINE_SAMPLE_HZ", "200", false);
    g_setenv(RUN_NOTES_VARIABLE, notes_path, true);
    if (environment_is_rank())
        return NULL;
    for (size_t index = 0; index < setting_count; index++) {
        send_variable(setting_table[index].variable);
        send_variable(setting_table[index].scorep_variable);
    }
    send_variable(RUN_NOTES_VARIABLE);
    for (size_t index = 0; index < G_N_ELEMENTS(agent_variables); index++) {
        const char *other = g_getenv(agent_variables[index]);
        g_autofree char *agent =
            g_strconcat(self, " " AGENT_ARGUMENT, other ? " " : NULL, other, NULL);
        g_setenv(agent_variables[index], agent, true);
    }
    return NULL;
}

void environment_receive(const char *self)
{
    g_autofree char *runtime = runtime_path(self);
    add_preload(runtime);
    add_python_module(runtime);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, SENT_PREFIX))
            g_setenv(*name + strlen(SENT_PREFIX), g_getenv(*name), false);
}

char **environment_for_analysis(char **original)
{
    char **environment = g_strdupv(original);
    for (size_t index = 0; index < launcher_count; index++)
        environment = g_environ_unsetenv(environment, launchers[index].rank);
    return environment;
}
