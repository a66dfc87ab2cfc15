#include "runtime/mpi/neighbours.h"

#include "runtime/core/memory.h"

/* The lists are followed by as much space again, for the weights. */
static struct neighbours *create(int source_count, int destination_count)
{
    size_t ranks = 2 * ((size_t)source_count + destination_count) + 1;
    struct neighbours *neighbours = memory_take(sizeof *neighbours + ranks * sizeof(int));
    if (neighbours) {
        int *sources = (int *)(neighbours + 1);
        *neighbours = (struct neighbours){source_count, destination_count, sources,
                                          sources + source_count, false};
    }
    return neighbours;
}

static struct neighbours *read_grid(MPI_Comm comm)
{
    int dimensions;
    REAL_MPI(Cartdim_get)(comm, &dimensions);
    struct neighbours *neighbours = create(2 * dimensions, 2 * dimensions);
    if (!neighbours)
        return NULL;
    int *pair = neighbours->sources;
    for (int dimension = 0; dimension < dimensions; dimension++, pair += 2)
        REAL_MPI(Cart_shift)(comm, dimension, 1, &pair[0], &pair[1]);
    neighbours->destinations = neighbours->sources;
    return neighbours;
}

static struct neighbours *read_graph(MPI_Comm comm, int rank)
{
    int count;
    REAL_MPI(Graph_neighbors_count)(comm, rank, &count);
    struct neighbours *neighbours = create(count, count);
    if (!neighbours)
        return NULL;
    REAL_MPI(Graph_neighbors)(comm, rank, count, neighbours->sources);
    neighbours->destinations = neighbours->sources;
    return neighbours;
}

static struct neighbours *read_distributed_graph(MPI_Comm comm)
{
    int in, out, is_weighted;
    REAL_MPI(Dist_graph_neighbors_count)(comm, &in, &out, &is_weighted);
    struct neighbours *neighbours = create(in, out);
    if (!neighbours)
        return NULL;
    int *weights = neighbours->destinations + out;
    REAL_MPI(Dist_graph_neighbors)
    (comm, in, neighbours->sources, weights, out, neighbours->destinations, weights + in);
    return neighbours;
}

struct neighbours *neighbours_of(struct comm *comm)
{
    if (comm->neighbours)
        return comm->neighbours;
    int topology;
    REAL_MPI(Topo_test)(comm->handle, &topology);
    comm->neighbours = topology == MPI_CART    ? read_grid(comm->handle)
                       : topology == MPI_GRAPH ? read_graph(comm->handle, comm->rank)
                                               : read_distributed_graph(comm->handle);
    return comm->neighbours;
}
