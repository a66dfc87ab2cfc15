#include "analyzer/shuffle/cluster.h"

#include <mpi.h>

#include "runtime/support/launchers.h"

enum { PIECE_BYTES = 1 << 30 }; /* MPI counts in ints */

static int size = 1;
static int self;

void cluster_start(void)
{
    if (launcher_size() <= 1)
        return;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &self);
}

void cluster_stop(void)
{
    int has_started;
    MPI_Initialized(&has_started);
    if (has_started)
        MPI_Finalize();
}

unsigned cluster_size(void)
{
    return size;
}

unsigned cluster_self(void)
{
    return self;
}

uint32_t cluster_first_rank(unsigned process, uint32_t rank_count)
{
    return ((uint64_t)process * rank_count + size - 1) / size;
}

unsigned cluster_owner(uint32_t rank, uint32_t rank_count)
{
    return (uint64_t)rank * size / rank_count;
}

bool cluster_agree(bool holds)
{
    int all = holds;
    if (size > 1)
        MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all;
}

void cluster_sum(uint64_t *counts, size_t length)
{
    if (size > 1)
        MPI_Reduce(self ? counts : MPI_IN_PLACE, self ? NULL : counts, (int)length, MPI_UINT64_T,
                   MPI_SUM, 0, MPI_COMM_WORLD);
}

/* Either peer may be MPI_PROC_NULL. */
static GBytes *exchange(int target, const char *out, uint64_t out_size, int source)
{
    uint64_t in_size = 0;
    MPI_Sendrecv(&out_size, 1, MPI_UINT64_T, target, 0, &in_size, 1, MPI_UINT64_T, source, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    char *in = g_malloc(in_size);
    for (uint64_t done = 0; done < MAX(in_size, out_size); done += PIECE_BYTES) {
        int out_count = done < out_size ? (int)MIN(out_size - done, PIECE_BYTES) : 0;
        int in_count = done < in_size ? (int)MIN(in_size - done, PIECE_BYTES) : 0;
        MPI_Sendrecv(out_count ? out + done : NULL, out_count, MPI_BYTE,
                     out_count ? target : MPI_PROC_NULL, 0, in_count ? in + done : NULL, in_count,
                     MPI_BYTE, in_count ? source : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    return g_bytes_new_take(in, in_size);
}

GBytes *cluster_shift(unsigned shift, const void *bytes, size_t byte_count)
{
    return exchange((self + (int)shift) % size, bytes, byte_count,
                    (self + size - (int)shift) % size);
}

static void receive_elements(GArray *array, int source)
{
    g_autoptr(GBytes) part = exchange(MPI_PROC_NULL, NULL, 0, source);
    g_array_append_vals(array, g_bytes_get_data(part, NULL),
                        g_bytes_get_size(part) / g_array_get_element_size(array));
}

static void send_elements(GArray *array, int target)
{
    g_bytes_unref(exchange(target, array->data,
                           (size_t)array->len * g_array_get_element_size(array), MPI_PROC_NULL));
}

void cluster_gather(GArray *array)
{
    if (self > 0)
        send_elements(array, 0);
    for (int source = 1; self == 0 && source < size; source++)
        receive_elements(array, source);
}

void cluster_share(GArray *array)
{
    cluster_gather(array);
    for (int target = 1; self == 0 && target < size; target++)
        send_elements(array, target);
    if (self > 0)
        receive_elements(g_array_set_size(array, 0), 0);
}
