/* On two ranks. Rank 0 waits, since rank 1 dawdles: for `number` ms, or else 300. */
#include <mpi.h>
#include <waitline.h>

#include "scenario.h"

#define WORLD MPI_COMM_WORLD

enum { LARGE = 1 << 20 };

static int rank;
static int cells[4];
static char out[LARGE];
static char in[LARGE];
static MPI_Win window;
static MPI_File file;
static MPI_Group other;

KEEP static void dawdle(void)
{
    nap(rank != 1 ? 0 : number ? number : 300);
}

KEEP static void set_up(void)
{
    MPI_Group world;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, (int[]){1 - rank}, &other);
    MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, WORLD, &window);
    MPI_File_open(WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    /* Each rank's blocks lie between the other's, so that a collective write must exchange them. */
    MPI_Datatype spread;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spread);
    MPI_Type_commit(&spread);
    MPI_File_set_view(file, rank * (int)sizeof(int), MPI_INT, spread, "native", MPI_INFO_NULL);
    MPI_Type_free(&spread);
    MPI_Barrier(WORLD);
}

static void put(int target)
{
    MPI_Put(&rank, 1, MPI_INT, target, rank, 1, MPI_INT, window);
}

static void split(void)
{
    MPI_Comm comm;
    dawdle();
    MPI_Comm_split(WORLD, rank ? MPI_UNDEFINED : 0, 0, &comm);
}

static void among(void)
{
    MPI_Group world;
    MPI_Comm comm;
    MPI_Comm_group(WORLD, &world);
    dawdle();
    MPI_Comm_create_group(WORLD, world, 5, &comm);
}

static void bridge(void)
{
    MPI_Comm comm;
    dawdle();
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, 1 - rank, 5, &comm);
}

static void comm_free(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    dawdle();
    MPI_Comm_free(&comm);
}

static void window_create(void)
{
    MPI_Win second;
    dawdle();
    MPI_Win_create(in, 8, 1, MPI_INFO_NULL, WORLD, &second);
    MPI_Win_free(&second);
}

static void window_free(void)
{
    dawdle();
    MPI_Win_free(&window);
}

static void file_open(void)
{
    MPI_File second;
    dawdle();
    MPI_File_open(WORLD, "second.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &second);
    MPI_File_close(&second);
}

static void file_write(void)
{
    dawdle();
    MPI_File_write_all(file, cells, LENGTH(cells), MPI_INT, MPI_STATUS_IGNORE);
}

/* Nobody can delete it while another has it open. */
static void file_close(void)
{
    MPI_File second;
    MPI_File_open(WORLD, "second.dat", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &second);
    dawdle();
    MPI_File_close(&second);
}

static void fence(void)
{
    MPI_Win_fence(0, window);
    dawdle();
    put(1 - rank);
    MPI_Win_fence(0, window);
    EXPECT(cells[1 - rank] == 1 - rank);
}

static void epoch(int origin)
{
    if (rank == origin) {
        MPI_Win_start(other, 0, window);
        MPI_Get(cells, 1, MPI_INT, 1 - rank, 1, 1, MPI_INT, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(other, 0, window);
        MPI_Win_wait(window);
    }
}

static void late_post(void)
{
    dawdle();
    epoch(0);
}

static void late_complete(void)
{
    dawdle();
    epoch(1);
}

static void polled_epoch(void)
{
    dawdle();
    if (rank == 1) {
        epoch(1);
        return;
    }
    MPI_Win_post(other, 0, window);
    for (int is_done = 0; !is_done;)
        MPI_Win_test(window, &is_done);
}

static void hold_lock(void)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    put(0);
    MPI_Win_flush(0, window);
    MPI_Barrier(WORLD);
    dawdle();
    MPI_Win_unlock(0, window);
}

static void lock(void)
{
    if (rank == 1) {
        hold_lock();
        return;
    }
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    put(0);
    MPI_Win_unlock(0, window);
}

static void lock_all(void)
{
    if (rank == 1) {
        hold_lock();
        return;
    }
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, window);
    put(0);
    MPI_Win_flush_all(window);
    MPI_Win_unlock_all(window);
}

/* A library is free to put off taking another rank's lock. */
static void remote_lock(void)
{
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
        MPI_Barrier(WORLD);
        dawdle();
        MPI_Win_unlock(1, window);
        return;
    }
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    put(1);
    MPI_Win_unlock(1, window);
}

/* Data with gaps must be packed piece by piece, which only the sender can do. */
static void overlap(void)
{
    MPI_Request request;
    MPI_Datatype gapped;
    MPI_Type_vector(LARGE / 16, 8, 16, MPI_CHAR, &gapped);
    MPI_Type_commit(&gapped);
    if (rank == 1)
        MPI_Isend(out, 1, gapped, 0, 0, WORLD, &request);
    else
        MPI_Irecv(in, 1, gapped, 1, 0, WORLD, &request);
    MPI_Type_free(&gapped);
    dawdle();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void collective_overlap(void)
{
    MPI_Request request;
    MPI_Iallreduce(out, in, LARGE / sizeof(int), MPI_INT, MPI_SUM, WORLD, &request);
    dawdle();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void one_of_each(void (*between)(void))
{
    MPI_Comm comm;
    between();
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_free(&comm);
    MPI_Win_fence(0, window);
    between();
    put(1 - rank);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    between();
    MPI_File_write_all(file, cells, LENGTH(cells), MPI_INT, MPI_STATUS_IGNORE);
    between();
    epoch(0);
}

static void hurry(void)
{
}

/* The ranks miss different numbers of calls. */
static void paused(void)
{
    for (int round = 0; round < 2; round++) {
        if (round <= rank)
            WAITLINE_PAUSE();
        one_of_each(hurry);
        WAITLINE_RESUME();
    }
    one_of_each(dawdle);
}

static void many(void)
{
    for (int round = 0; round < 300; round++) {
        one_of_each(hurry);
        MPI_Barrier(WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Win_flush(0, window);
        MPI_Win_unlock(0, window);
        MPI_Barrier(WORLD);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    set_up();
    RUN_ONE_OF(SCENARIO(split), SCENARIO(among), SCENARIO(bridge), SCENARIO(comm_free),
               SCENARIO(window_create), SCENARIO(window_free), SCENARIO(file_open),
               SCENARIO(file_write), SCENARIO(file_close), SCENARIO(fence), SCENARIO(late_post),
               SCENARIO(late_complete), SCENARIO(polled_epoch), SCENARIO(lock), SCENARIO(lock_all),
               SCENARIO(remote_lock), SCENARIO(overlap), SCENARIO(collective_overlap),
               SCENARIO(paused), SCENARIO(many));
    MPI_Barrier(WORLD);
    MPI_File_close(&file);
    if (window != MPI_WIN_NULL)
        MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
