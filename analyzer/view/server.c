#include "analyzer/view/server.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <signal.h>
#include <sys/random.h>
#include <unistd.h>

#if MHD_VERSION < 0x00097002
typedef int verdict;
#else
typedef enum MHD_Result verdict;
#endif

enum { TOKEN_BYTES = 16, MOST_CONNECTIONS = 200, IDLE_SECONDS = 10, POLL_MICROSECONDS = 100000 };

struct server {
    struct MHD_Daemon *daemon;
    uint16_t port;
    char *root; /* the token, between slashes */
    GAsyncQueue *exchanges;
    bool is_serving; /* under the queue's lock */
};

/* A request that waits for the main thread. */
struct exchange {
    struct MHD_Connection *connection;
    struct question question;
    struct answer answer;
};

static volatile sig_atomic_t is_stopped;

/* Takes the body. */
static verdict respond(struct MHD_Connection *connection, struct answer answer)
{
    static const char *const headers[][2] = {{"Cache-Control", "no-store"},
                                             {"Referrer-Policy", "no-referrer"},
                                             {"X-Content-Type-Options", "nosniff"},
                                             {"X-Frame-Options", "DENY"}};
    g_autoptr(GString) body = answer.body;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->len, body->str, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", answer.type);
    for (size_t index = 0; index < G_N_ELEMENTS(headers); index++)
        MHD_add_response_header(response, headers[index][0], headers[index][1]);
    verdict result = MHD_queue_response(connection, answer.status, response);
    MHD_destroy_response(response);
    return result;
}

/* Another site's page may reach this port under a name of its own. A tunnel may change the port. */
static bool is_local(const char *host)
{
    return host &&
           g_regex_match_simple("^(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]{1,5})?$", host,
                                G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

/* What follows the token; NULL if the path lacks it. The time tells nothing. */
static const char *after_token(const struct server *server, const char *path)
{
    size_t length = strlen(server->root);
    if (strlen(path) < length)
        return NULL;
    unsigned differences = 0;
    for (size_t index = 0; index < length; index++)
        differences |= (unsigned)(path[index] ^ server->root[index]);
    return differences ? NULL : path + length;
}

static const char *argument_of(void *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

/* Its status is 0 if the request is in order. */
static struct answer check(const struct server *server, struct MHD_Connection *connection,
                           const char *path, const char *method, struct question *question)
{
    if (!is_local(MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
        return refusal(MHD_HTTP_FORBIDDEN, "Use the host 127.0.0.1 or localhost.");
    const char *topic = after_token(server, path);
    if (!topic)
        return refusal(MHD_HTTP_FORBIDDEN, "Use the whole address that `waitline view` printed.");
    if (!g_str_equal(method, "GET") && !g_str_equal(method, "HEAD"))
        return refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is served.");
    return question_read(question, topic, argument_of, connection);
}

static verdict take_request(void *data, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *upload,
                            size_t *upload_size, void **own)
{
    struct server *server = data;
    struct exchange *exchange = *own;
    if (exchange && exchange->answer.body) {
        struct answer answer = exchange->answer;
        exchange->answer.body = NULL;
        return respond(connection, answer);
    }
    if (!exchange) {
        /* An answer before the request's end would close the connection, as befits a refusal. */
        *own = exchange = g_new0(struct exchange, 1);
        exchange->connection = connection;
        struct answer refused = check(server, connection, path, method, &exchange->question);
        return refused.status ? respond(connection, refused) : MHD_YES;
    }
    if (*upload_size)
        return MHD_NO;
    g_async_queue_lock(server->exchanges);
    bool is_serving = server->is_serving;
    if (is_serving) {
        MHD_suspend_connection(connection);
        g_async_queue_push_unlocked(server->exchanges, exchange);
    }
    g_async_queue_unlock(server->exchanges);
    return is_serving ? MHD_YES : respond(connection, answer_early(&exchange->question));
}

static void end_request(void *data, struct MHD_Connection *connection, void **own,
                        enum MHD_RequestTerminationCode cause)
{
    struct exchange *exchange = *own;
    if (exchange && exchange->answer.body)
        g_string_free(exchange->answer.body, true);
    g_clear_pointer(own, g_free);
}

/* Returns the socket, or -1. */
static int listen_on(uint16_t *port, GError **error)
{
    struct sockaddr_in address = {AF_INET, htons(*port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, (struct sockaddr *)&address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    fail(error, "cannot listen on port %u: %s%s", *port, cause_text(errno),
         *port ? ". Without --port, a free one is chosen" : "");
    if (listener >= 0)
        close(listener);
    return -1;
}

struct server *server_create(uint16_t port, GError **error)
{
    uint64_t token[TOKEN_BYTES / sizeof(uint64_t)];
    if (getrandom(token, sizeof token, 0) != sizeof token) {
        fail(error, "cannot make a random token: %s", cause_text(errno));
        return NULL;
    }
    int listener = listen_on(&port, error);
    if (listener < 0)
        return NULL;
    g_autoptr(Server) server = g_new(struct server, 1);
    *server =
        (struct server){NULL, port,
                        g_strdup_printf("/%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x/",
                                        token[0], token[1]),
                        g_async_queue_new()};
    server->daemon = MHD_start_daemon(
        MHD_USE_AUTO_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, take_request,
        server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon) {
        fail(error, "cannot start the web server: %s", cause_text(errno));
        return NULL;
    }
    return g_steal_pointer(&server);
}

void server_destroy(struct server *server)
{
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
    g_async_queue_unref(server->exchanges);
    g_free(server->root);
    g_free(server);
}

uint16_t server_port(const struct server *server)
{
    return server->port;
}

char *server_address(const struct server *server)
{
    return g_strdup_printf("http://127.0.0.1:%u%s", server->port, server->root);
}

static void set_serving(struct server *server, bool is_serving)
{
    g_async_queue_lock(server->exchanges);
    server->is_serving = is_serving;
    g_async_queue_unlock(server->exchanges);
}

static void stop(int signal)
{
    is_stopped = true;
}

void server_serve(struct server *server, const struct answerer *answerer)
{
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    set_serving(server, true);
    puts("Ready. Ctrl-C ends it.");
    fflush(stdout);
    /* The server can only be stopped once no request waits. */
    for (bool is_over = false; !is_over;) {
        bool is_ending = is_stopped;
        if (is_ending)
            set_serving(server, false);
        struct exchange *exchange =
            g_async_queue_timeout_pop(server->exchanges, is_ending ? 0 : POLL_MICROSECONDS);
        is_over = is_ending && !exchange;
        if (!exchange)
            continue;
        exchange->answer = answer_question(answerer, &exchange->question);
        MHD_resume_connection(exchange->connection);
    }
}
