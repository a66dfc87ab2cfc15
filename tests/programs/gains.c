/*
 * Programs for 4 ranks, each with a fault. With 1 as the second argument the fault is really fixed.
 * Rank 0 prints the seconds that the run took. Work is sleep, so the ranks need no cores.
 */
#include <mpi.h>
#include <omp.h>

#include "scenario.h"

#define WORLD MPI_COMM_WORLD
#define IS_FIXED (number == 1)

enum { RANKS = 4, STEPS = 12, LARGE = 1 << 16 };

static int rank;
static double value;
static char large[LARGE];

UNSEEN static void work_for(double milliseconds)
{
    struct timespec span = {0, (long)(milliseconds * 1e6)};
    EXPECT(nanosleep(&span, NULL) == 0);
}

/* One of `count` takes `odd`, and the others `usual`; or, if it is fixed, all take the mean. */
UNSEEN static double share(int is_odd, double odd, double usual, int count)
{
    return IS_FIXED ? (odd + usual * (count - 1)) / count : is_odd ? odd : usual;
}

#define WORKER(name)                    \
    KEEP void name(double milliseconds) \
    {                                   \
        work_for(milliseconds);         \
    }

WORKER(ocean)
WORKER(ice)
WORKER(solve)
WORKER(prepare)
WORKER(other)

UNSEEN static void send_to(int peer)
{
    MPI_Send(&value, 1, MPI_DOUBLE, peer < RANKS ? peer : MPI_PROC_NULL, 0, WORLD);
}

UNSEEN static void receive_from(int peer)
{
    MPI_Recv(&value, 1, MPI_DOUBLE, peer >= 0 ? peer : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
}

KEEP void sum_up(void)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

static MPI_Request requests[4];

KEEP void start_halo(void)
{
    static double received[2];
    for (int side = 0; side < 2; side++) {
        int peer = (rank + (side ? 1 : RANKS - 1)) % RANKS;
        MPI_Irecv(&received[side], 1, MPI_DOUBLE, peer, 0, WORLD, &requests[side]);
        MPI_Isend(&value, 1, MPI_DOUBLE, peer, 0, WORLD, &requests[2 + side]);
    }
}

KEEP void end_halo(void)
{
    MPI_Waitall(LENGTH(requests), requests, MPI_STATUSES_IGNORE);
}

static void one_slow_rank(void)
{
    for (int step = 0; step < STEPS; step++) {
        ocean(share(rank == 0, 60, 20, RANKS));
        MPI_Barrier(WORLD);
    }
}

static void hiding_each_other(void)
{
    for (int step = 0; step < STEPS; step++) {
        ocean(share(rank == 0, 60, 20, RANKS));
        ice(share(rank == 1, 58, 20, RANKS));
        MPI_Barrier(WORLD);
    }
}

/* Here the fix is one that must not be advised. */
static void cancelling(void)
{
    for (int step = 0; step < STEPS; step++) {
        ocean(share(rank == 0, 60, 20, RANKS));
        ice(rank == 0 ? 10 : 50);
        MPI_Barrier(WORLD);
    }
}

static void halo(void)
{
    for (int step = 0; step < STEPS; step++) {
        solve(share(rank == 2, 60, 30, RANKS));
        start_halo();
        end_halo();
    }
}

/* Rank 0 takes over as the slowest, so the fix gains much less than the most less the mean. */
static void halo_with_second_rank(void)
{
    for (int step = 0; step < STEPS; step++) {
        solve(share(rank == 2, 70, 10, RANKS));
        start_halo();
        other(rank == 0 ? 30 : 15);
        end_halo();
        if (step % 4 == 3)
            sum_up();
    }
}

static void overlapped_reduction(void)
{
    for (int step = 0; step < STEPS; step++) {
        MPI_Request request;
        solve(share(rank == 3, 50, 10, RANKS));
        MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, WORLD, &request);
        other(20);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void overlap_without_progress(void)
{
    for (int step = 0; step < STEPS; step++) {
        MPI_Request request;
        if (rank % 2 == 0) {
            MPI_Isend(large, LARGE, MPI_CHAR, rank + 1, 0, WORLD, &request);
            for (int part = 0, is_done; part < 4; part++) {
                solve(part < 3 ? 0.5 : 30);
                if (IS_FIXED)
                    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
            }
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(large, LARGE, MPI_CHAR, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
            for (int part = 0; part < 4; part++)
                solve(part < 3 ? 0.5 : 30);
        }
        sum_up();
    }
}

static void pipeline_with_slow_stage(void)
{
    for (int step = 0; step < STEPS; step++) {
        receive_from(rank - 1);
        solve(share(rank == 1, 50, 15, RANKS));
        send_to(rank + 1);
    }
}

static void pipeline_in_turn(void)
{
    for (int step = 0; step < STEPS; step++) {
        receive_from(rank - 1);
        if (IS_FIXED)
            send_to(rank + 1);
        solve(15);
        if (!IS_FIXED)
            send_to(rank + 1);
        sum_up();
    }
}

static void uneven_workers(void)
{
    for (int step = 0; step < STEPS; step++) {
        for (int worker = 1; rank == 0 && worker < RANKS; worker++)
            send_to(worker);
        for (int worker = 1; rank == 0 && worker < RANKS; worker++)
            receive_from(worker);
        if (rank == 0)
            continue;
        receive_from(0);
        solve(share(rank == 3, 70, 25, RANKS - 1));
        send_to(0);
    }
}

static void serial_master(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (IS_FIXED || rank == 0)
            prepare(share(1, 40, 0, RANKS));
        MPI_Bcast(&value, 1, MPI_DOUBLE, 0, WORLD);
        solve(20);
        sum_up();
    }
}

static void moving_imbalance(void)
{
    for (int step = 0; step < STEPS; step++) {
        solve(share(rank == step % RANKS, 60, 20, RANKS));
        sum_up();
    }
}

static void moving_in_halo(void)
{
    for (int step = 0; step < STEPS; step++) {
        solve(share(rank == step % RANKS, 60, 20, RANKS));
        start_halo();
        end_halo();
    }
}

static void more_cells(void)
{
    for (int step = 0; step < STEPS; step++) {
        for (int cell = 0; cell < (int)share(rank == 1, 6, 2, RANKS); cell++)
            solve(10);
        MPI_Reduce(&value, large, 1, MPI_DOUBLE, MPI_SUM, 0, WORLD);
        MPI_Bcast(&value, 1, MPI_DOUBLE, 0, WORLD);
    }
}

static void balanced(void)
{
    for (int step = 0; step < STEPS; step++) {
        solve(IS_FIXED ? 20 : 40);
        other(10);
        sum_up();
    }
}

static void uneven_threads(void)
{
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(3)
        solve(share(omp_get_thread_num() == 1, 60, 15, 3));
        sum_up();
    }
}

static void uneven_loop(void)
{
    for (int step = 0; step < STEPS; step++) {
        omp_set_schedule(omp_sched_static, IS_FIXED ? 1 : 0);
#pragma omp parallel for num_threads(2) schedule(runtime)
        for (int cell = 0; cell < 8; cell++)
            if (cell < 4)
                solve(15);
        sum_up();
    }
}

static void idle_threads(void)
{
    for (int step = 0; step < STEPS; step++) {
        if (!IS_FIXED)
            prepare(40);
#pragma omp parallel num_threads(2)
        {
            if (IS_FIXED)
                prepare(20);
            solve(20);
        }
        sum_up();
    }
}

static void long_critical_section(void)
{
    for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(3)
        {
            if (IS_FIXED)
                solve(20);
#pragma omp critical
            if (!IS_FIXED)
                solve(20);
        }
        sum_up();
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(WORLD, &rank);
    double start = MPI_Wtime();
    RUN_ONE_OF(SCENARIO(one_slow_rank), SCENARIO(hiding_each_other), SCENARIO(cancelling),
               SCENARIO(halo), SCENARIO(halo_with_second_rank), SCENARIO(overlapped_reduction),
               SCENARIO(overlap_without_progress), SCENARIO(pipeline_with_slow_stage),
               SCENARIO(pipeline_in_turn), SCENARIO(uneven_workers), SCENARIO(serial_master),
               SCENARIO(moving_imbalance), SCENARIO(moving_in_halo), SCENARIO(more_cells),
               SCENARIO(balanced), SCENARIO(uneven_threads), SCENARIO(uneven_loop),
               SCENARIO(idle_threads), SCENARIO(long_critical_section));
    MPI_Barrier(WORLD);
    if (rank == 0)
        printf("%.4f\n", MPI_Wtime() - start);
    return MPI_Finalize();
}
