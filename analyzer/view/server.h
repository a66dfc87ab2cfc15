/*
 * The web server of `waitline view`. Login nodes are shared, so it listens on the loopback address
 * only, and answers only those who know its token. Its own thread refuses what is wrong at once,
 * and hands the rest to the main thread, on which all analysis runs.
 */
#pragma once

#include "analyzer/view/questions.h"

typedef struct server Server;

/* With port 0 the system chooses one. Until server_serve, it only tells the progress. */
struct server *server_create(uint16_t port, GError **error);
void server_destroy(struct server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_destroy)

uint16_t server_port(const struct server *server);
char *server_address(const struct server *server);

/* Says that it is ready, and returns on SIGINT or SIGTERM. */
void server_serve(struct server *server, const struct answerer *answerer);
