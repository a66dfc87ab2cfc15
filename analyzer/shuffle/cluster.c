#include "analyzer/shuffle/cluster.h"

#include "analyzer/shuffle/mpi_loader.h"

#define CALL_MPI(name, first, ...) mpi_loaded("MPI_" #name)((uintptr_t)(first), ##__VA_ARGS__)

enum { PIECE_BYTES = 1 << 30 }; /* MPI counts in ints */

static struct mpi_abi abi;
static bool has_started;
static int size = 1;
static int self;

bool cluster_start(GError **error)
{
    const struct launcher *launcher = launcher_find();
    if (!launcher || launcher_size(launcher) == 1 || !mpi_is_wanted(launcher))
        return true;
    bool is_first = launcher_number(launcher->rank) == 0;
    if (!mpi_load(launcher, &abi, error))
        return is_first;
    CALL_MPI(Init_thread, NULL, NULL, abi.thread_funneled, &(int){0});
    has_started = true;
    CALL_MPI(Comm_size, abi.world, &size);
    CALL_MPI(Comm_rank, abi.world, &self);
    if (size > 1 || (is_first && launcher_size(launcher) < 0))
        return true;
    fail(error, "the MPI library does not work with this launcher");
    return is_first;
}

void cluster_stop(void)
{
    if (has_started)
        CALL_MPI(Finalize, 0);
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
    uint64_t dissents = !holds;
    if (size > 1)
        CALL_MPI(Allreduce, abi.in_place, &dissents, 1, abi.uint64_type, abi.sum, abi.world);
    return !dissents;
}

void cluster_sum(uint64_t *counts, size_t length)
{
    if (size > 1)
        CALL_MPI(Reduce, self ? (uintptr_t)counts : abi.in_place, self ? NULL : counts, (int)length,
                 abi.uint64_type, abi.sum, 0, abi.world);
}

static void send_and_receive(const void *out, int out_bytes, int target, void *in, int in_bytes,
                             int source)
{
    CALL_MPI(Sendrecv, out, out_bytes, abi.byte_type, out_bytes ? target : abi.proc_null, 0, in,
             in_bytes, abi.byte_type, in_bytes ? source : abi.proc_null, 0, abi.world,
             abi.status_ignore);
}

/* Either peer may be the null process. */
static GBytes *exchange(int target, const char *out, uint64_t out_size, int source)
{
    uint64_t in_size = 0;
    send_and_receive(&out_size, sizeof out_size, target, &in_size, sizeof in_size, source);
    char *in = g_malloc(in_size);
    for (uint64_t done = 0; done < MAX(in_size, out_size); done += PIECE_BYTES) {
        int out_count = done < out_size ? (int)MIN(out_size - done, PIECE_BYTES) : 0;
        int in_count = done < in_size ? (int)MIN(in_size - done, PIECE_BYTES) : 0;
        send_and_receive(out_count ? out + done : NULL, out_count, target,
                         in_count ? in + done : NULL, in_count, source);
    }
    return g_bytes_new_take(in, in_size);
}

GBytes *cluster_shift(unsigned shift, const void *bytes, size_t byte_count)
{
    return exchange((self + (int)shift) % size, bytes, byte_count,
                    (self + size - (int)shift) % size);
}

void cluster_send(unsigned target, const void *bytes, size_t byte_count)
{
    g_bytes_unref(exchange((int)target, bytes, byte_count, abi.proc_null));
}

GBytes *cluster_receive(unsigned source)
{
    return exchange(abi.proc_null, NULL, 0, (int)source);
}

static void receive_elements(GArray *array, int source)
{
    g_autoptr(GBytes) part = cluster_receive(source);
    g_array_append_vals(array, g_bytes_get_data(part, NULL),
                        g_bytes_get_size(part) / g_array_get_element_size(array));
}

static void send_elements(GArray *array, int target)
{
    cluster_send(target, array->data, (size_t)array->len * g_array_get_element_size(array));
}

void cluster_max(int64_t *numbers, size_t length)
{
    if (self > 0)
        cluster_send(0, numbers, length * sizeof *numbers);
    for (unsigned process = 1; self == 0 && process < cluster_size(); process++) {
        g_autoptr(GBytes) bytes = cluster_receive(process);
        const int64_t *others = g_bytes_get_data(bytes, NULL);
        for (size_t index = 0; index < length; index++)
            numbers[index] = MAX(numbers[index], others[index]);
    }
}

void cluster_gather(GArray *array)
{
    if (self > 0)
        send_elements(array, 0);
    for (int source = 1; self == 0 && source < size; source++)
        receive_elements(array, source);
}

void cluster_broadcast(GArray *array)
{
    for (int target = 1; self == 0 && target < size; target++)
        send_elements(array, target);
    if (self > 0)
        receive_elements(g_array_set_size(array, 0), 0);
}

void cluster_share(GArray *array)
{
    cluster_gather(array);
    cluster_broadcast(array);
}
