/* MPI calls from callbacks, handles that change, and arguments that count on some ranks only. */
#include <mpi.h>

#include "scenario.h"

#define WORLD MPI_COMM_WORLD

static int rank;

/* Rank 1 waits this long for each of ten messages, if they get their own partners. */
static void ten_late_messages(long milliseconds)
{
    for (int count = 0; count < 10; count++)
        if (rank == 0) {
            nap(milliseconds);
            MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
        } else {
            MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        }
}

static int send_farewell(MPI_Comm comm, int key, void *value, void *state)
{
    return MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
}

static int meet(MPI_Comm comm, int key, void *value, void *state)
{
    return MPI_Barrier(WORLD);
}

static int attach(MPI_Comm_delete_attr_function *callback)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    return key;
}

static void attributes(void)
{
    attach(meet);
    if (rank == 0)
        MPI_Comm_delete_attr(MPI_COMM_SELF, attach(send_farewell));
    else
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    ten_late_messages(20);
}

static int exchange(void *state, MPI_Status *status)
{
    MPI_Request requests[2];
    MPI_Irecv(NULL, 0, MPI_INT, !rank, 2, WORLD, &requests[0]);
    MPI_Isend(NULL, 0, MPI_INT, !rank, 2, WORLD, &requests[1]);
    return MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static int do_nothing()
{
    return MPI_SUCCESS;
}

/* The outer MPI_Waitall still needs its own handles and statuses after the inner one. */
static void wait_within_wait(void)
{
    MPI_Request requests[3];
    MPI_Irecv(NULL, 0, MPI_INT, !rank, 1, WORLD, &requests[0]);
    MPI_Isend(NULL, 0, MPI_INT, !rank, 1, WORLD, &requests[1]);
    MPI_Grequest_start(exchange, do_nothing, do_nothing, NULL, &requests[2]);
    MPI_Grequest_complete(requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

static void replaced_handles(void)
{
    static char message[1 << 17];
    static char space[1 << 23];
    MPI_Request requests[2];
    MPI_Buffer_attach(space, sizeof space);
    for (int index = 0; rank == 0 && index < 2; index++)
        MPI_Bsend_init(message, sizeof message, MPI_CHAR, 1, 0, WORLD, &requests[index]);
    for (int count = 0; rank == 0 && count < 10; count++) {
        MPI_Start(requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    for (int count = 0; rank == 1 && count < 30; count++)
        MPI_Recv(message, sizeof message, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    ten_late_messages(50);
}

static void leaders_tag(void)
{
    MPI_Comm half;
    MPI_Comm both;
    MPI_Comm_split(WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, rank % 2 ? 0 : 7, &both);
    nap(rank == 3 ? 500 : 0);
    MPI_Barrier(both);
}

/* The accumulates stay open to the end, while each get is flushed. */
static void pending_transfers(void)
{
    int *base;
    int one = 1;
    int got;
    MPI_Win window;
    MPI_Win_allocate_shared(2 * sizeof one, sizeof one, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_lock_all(0, window);
    for (long count = 0; count < number; count++) {
        MPI_Accumulate(&one, 1, MPI_INT, rank ^ 1, 0, 1, MPI_INT, MPI_SUM, window);
        MPI_Get(&got, 1, MPI_INT, rank, 1, 1, MPI_INT, window);
        MPI_Win_flush(rank, window);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

/* One call that waits long, and whose events then fill many chunks. */
static void long_call(void)
{
    enum { COUNT = 3000 };
    static MPI_Request requests[COUNT];
    for (int index = 0; rank == 1 && index < COUNT; index++)
        MPI_Irecv(NULL, 0, MPI_INT, 0, 0, WORLD, &requests[index]);
    MPI_Barrier(WORLD);
    if (rank == 1) {
        MPI_Waitall(COUNT, requests, MPI_STATUSES_IGNORE);
        return;
    }
    nap(300);
    for (int index = 0; index < COUNT; index++)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
}

/* While recording, rank 0 works and rank 1 waits for it. */
static void long_pause(void)
{
    MPI_Pcontrol(0);
    nap(300);
    MPI_Pcontrol(1);
    ten_late_messages(20);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
    RUN_ONE_OF(SCENARIO(attributes), SCENARIO(wait_within_wait), SCENARIO(replaced_handles),
               SCENARIO(leaders_tag), SCENARIO(pending_transfers), SCENARIO(long_call),
               SCENARIO(long_pause));
    MPI_Finalize();
    return 0;
}
