/* Call paths and the lines of calls, as they stand in sentences and in narrow tables. */
#pragma once

#include "analyzer/analysis/rankings.h"

/* No C++ name holds it between spaces, and none of its signs is a bracket. */
#define PATH_SEPARATOR " / "

/*
 * The `most` innermost names, and of the others those that tell the path from its namesakes:
 * "momentum / ... / mpi_wrap / MPI_Sendrecv at halo.c:5".
 */
char *path_text(const struct calltree *tree, const struct node *node, unsigned most);

/*
 * The same for one function's calls of one region. `calls` has their nodes, as struct ranked, and
 * is not empty. Those that weigh little are left out.
 */
char *calls_text(const struct calltree *tree, GArray *calls);

/* The node whose line made this call, or NULL. That of an MPI call also stands for its file's I/O.
 */
const struct site *site_of_call(const struct node *node);
