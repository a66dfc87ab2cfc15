/*
 * The program behind `waitline view`. It is one of its own, so that the other commands need no web
 * server's libraries, and load none beside an MPI's.
 */
#include "analyzer/commands/exploring.h"
#include "analyzer/commands/program.h"
#include "analyzer/explain/explain.h"
#include "analyzer/explain/sources.h"
#include "analyzer/present/html.h"
#include "analyzer/view/server.h"

/* The tunnel names the address, since another user may listen on this port of ::1. */
static void tell_address(const struct server *server)
{
    g_autofree char *address = server_address(server);
    unsigned port = server_port(server);
    printf("Open this address. Whoever has it can see the run and its source.\n"
           "  %s\n"
           "If your browser is on another machine, first run this there:\n"
           "  ssh -N -L %u:127.0.0.1:%u %s@%s\n",
           address, port, port, g_get_user_name(), g_get_host_name());
    fflush(stdout);
}

static void serve(struct invocation *invocation, struct server *server, bool shows_source)
{
    g_autoptr(Explanation) explanation = explain(invocation->analysis);
    g_autoptr(Overview) overview = overview_create(explanation);
    if (shows_source)
        explain_sources(explanation, invocation->experiment->sources);
    g_autoptr(Explorer) explorer = explorer_create(
        explanation, (struct explorer_options){shows_source, .is_live = true, .ranks = ""});
    g_autoptr(GString) page = report_html(explorer, overview);
    invocation->shows_notes = true;
    server_serve(server, &(struct answerer){explorer, invocation->experiment->sources, page});
}

static bool command_view(struct invocation *invocation, GError **error)
{
    int port = 0;
    g_auto(SourceWords) sources = {0};
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_INT, &port, "Listen on this port (default: a free one)", "N"},
        SOURCE_OPTIONS(sources),
        {0}};
    if (!invocation_parse(
            invocation, "Serves the report's explorer from the trace, with every call at any zoom.",
            entries, error))
        return false;
    if (port < 0 || port > UINT16_MAX)
        return usage_error(error, "--port takes a number from 1 to 65535");
    if (!exploring_open(invocation, &sources, error))
        return false;
    g_autoptr(Server) server = server_create(port, error);
    if (!server)
        return false;
    tell_address(server);
    if (!invocation_analyse(invocation, error))
        return false;
    serve(invocation, server, !sources.are_hidden);
    return true;
}

int main(int argc, char **argv)
{
    static const struct command commands[] = {{"view", command_view}, {0}};
    return program_run(commands, argv);
}
