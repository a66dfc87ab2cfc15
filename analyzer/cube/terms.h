/*
 * Scalasca's tree of metrics, with ours in their places. In a Cube file a metric includes those
 * below it. The waits and the delay costs that Scalasca does not have bear names of our own.
 */
#pragma once

#include "analyzer/run/calltree.h"
#include "analyzer/run/metrics.h"

/* X(name, name for people, parent, our metric, the only call that it is for), parents first. */
#define TERMS(X)                                                                                   \
    X(time, "Time", NONE, TIME, NULL)                                                              \
    X(execution, "Execution", time, COUNT, NULL)                                                   \
    X(comp, "Computation", execution, COUNT, NULL)                                                 \
    X(io_time, "File I/O", comp, COUNT, NULL)                                                      \
    X(mpi, "MPI", execution, COUNT, NULL)                                                          \
    X(mpi_management, "Management", mpi, COUNT, NULL)                                              \
    X(mpi_init_exit, "Init/Finalize", mpi_management, COUNT, NULL)                                 \
    X(mpi_finalize_wait, "Wait at Finalize", mpi_init_exit, WAIT_FINALIZE, NULL)                   \
    X(mpi_mgmt_comm, "Communicator", mpi_management, COUNT, NULL)                                  \
    X(mpi_wait_create, "Wait at Creation", mpi_mgmt_comm, WAIT_CREATE, NULL)                       \
    X(mpi_mgmt_file, "File", mpi_management, COUNT, NULL)                                          \
    X(mpi_mgmt_file_wait, "Wait at Open or Close", mpi_mgmt_file, WAIT_FILE, NULL)                 \
    X(mpi_mgmt_win, "Window", mpi_management, COUNT, NULL)                                         \
    X(mpi_rma_wait_at_create, "Wait at Create", mpi_mgmt_win, WAIT_CREATE, NULL)                   \
    X(mpi_rma_wait_at_free, "Wait at Free", mpi_mgmt_win, WAIT_CREATE, "MPI_Win_free")             \
    X(mpi_synchronization, "Synchronization", mpi, COUNT, NULL)                                    \
    X(mpi_sync_collective, "Collective", mpi_synchronization, COUNT, NULL)                         \
    X(mpi_barrier_wait, "Wait at Barrier", mpi_sync_collective, WAIT_BARRIER, NULL)                \
    X(mpi_barrier_completion, "Barrier Completion", mpi_sync_collective, BARRIER_COMPLETION, NULL) \
    X(mpi_rma_synchronization, "One-sided", mpi_synchronization, COUNT, NULL)                      \
    X(mpi_rma_sync_active, "Active Target", mpi_rma_synchronization, COUNT, NULL)                  \
    X(mpi_rma_sync_late_post, "Late Post", mpi_rma_sync_active, WAIT_EPOCH, NULL)                  \
    X(mpi_rma_early_wait, "Early Wait", mpi_rma_sync_active, WAIT_EPOCH, "MPI_Win_wait")           \
    X(mpi_rma_wait_at_fence, "Wait at Fence", mpi_rma_sync_active, WAIT_FENCE, NULL)               \
    X(mpi_rma_sync_passive, "Passive Target", mpi_rma_synchronization, COUNT, NULL)                \
    X(mpi_rma_sync_lock_competition, "Lock Contention", mpi_rma_sync_passive, WAIT_LOCK, NULL)     \
    X(mpi_communication, "Communication", mpi, COUNT, NULL)                                        \
    X(mpi_point2point, "Point-to-point", mpi_communication, COUNT, NULL)                           \
    X(mpi_latesender, "Late Sender", mpi_point2point, LATE_SENDER, NULL)                           \
    X(mpi_latesender_wo, "Messages in Wrong Order", mpi_latesender, WRONG_ORDER, NULL)             \
    X(mpi_latereceiver, "Late Receiver", mpi_point2point, LATE_RECEIVER, NULL)                     \
    X(mpi_wait_progress, "Wait for Progress", mpi_point2point, WAIT_PROGRESS, NULL)                \
    X(mpi_collective, "Collective", mpi_communication, COUNT, NULL)                                \
    X(mpi_earlyreduce, "Early Reduce", mpi_collective, EARLY_REDUCE, NULL)                         \
    X(mpi_earlyscan, "Early Scan", mpi_collective, EARLY_SCAN, NULL)                               \
    X(mpi_latebroadcast, "Late Broadcast", mpi_collective, LATE_BROADCAST, NULL)                   \
    X(mpi_wait_nxn, "Wait at N x N", mpi_collective, WAIT_NXN, NULL)                               \
    X(mpi_nxn_completion, "N x N Completion", mpi_collective, NXN_COMPLETION, NULL)                \
    X(mpi_rma_communication, "One-sided", mpi_communication, COUNT, NULL)                          \
    X(mpi_rma_comm_late_post, "Late Post", mpi_rma_communication, WAIT_EPOCH, NULL)                \
    X(mpi_rma_comm_lock_competition, "Lock Contention", mpi_rma_communication, WAIT_LOCK, NULL)    \
    X(mpi_io, "File I/O", mpi, COUNT, NULL)                                                        \
    X(mpi_io_individual, "Individual", mpi_io, COUNT, NULL)                                        \
    X(mpi_io_collective, "Collective", mpi_io, COUNT, NULL)                                        \
    X(mpi_io_wait, "Wait at Collective I/O", mpi_io_collective, WAIT_FILE, NULL)                   \
    X(omp_time, "OpenMP", execution, COUNT, NULL)                                                  \
    X(omp_synchronization, "Synchronization", omp_time, COUNT, NULL)                               \
    X(omp_barrier, "Barrier", omp_synchronization, COUNT, NULL)                                    \
    X(omp_ebarrier, "Explicit", omp_barrier, COUNT, NULL)                                          \
    X(omp_ebarrier_wait, "Wait at Barrier", omp_ebarrier, OMP_BARRIER_WAIT, NULL)                  \
    X(omp_ibarrier, "Implicit", omp_barrier, COUNT, NULL)                                          \
    X(omp_ibarrier_wait, "Wait at Barrier", omp_ibarrier, OMP_BARRIER_WAIT, NULL)                  \
    X(omp_critical, "Critical", omp_synchronization, COUNT, NULL)                                  \
    X(omp_lock_contention_critical, "Lock Contention", omp_critical, WAIT_LOCK, NULL)              \
    X(omp_lock_api, "Lock API", omp_synchronization, COUNT, NULL)                                  \
    X(omp_lock_contention_api, "Lock Contention", omp_lock_api, WAIT_LOCK, NULL)                   \
    X(omp_taskwait, "Task Wait", omp_synchronization, COUNT, NULL)                                 \
    X(gpu_time, "Calls for GPUs", execution, COUNT, NULL)                                          \
    X(gpu_wait, "Wait for a GPU", gpu_time, WAIT_GPU, NULL)                                        \
    X(overhead, "Overhead", time, COUNT, NULL)                                                     \
    X(omp_idle_threads, "Idle threads", time, OMP_IDLE, NULL)                                      \
    X(visits, "Visits", NONE, VISITS, NULL)                                                        \
    X(bytes, "Bytes transferred", NONE, COUNT, NULL)                                               \
    X(bytes_p2p, "Point-to-point", bytes, COUNT, NULL)                                             \
    X(bytes_sent_p2p, "Sent", bytes_p2p, BYTES_SENT, NULL)                                         \
    X(bytes_received_p2p, "Received", bytes_p2p, BYTES_RECEIVED, NULL)                             \
    X(bytes_rma, "Remote Memory Access", bytes, COUNT, NULL)                                       \
    X(bytes_put, "Sent", bytes_rma, BYTES_PUT, NULL)                                               \
    X(bytes_get, "Received", bytes_rma, BYTES_GOT, NULL)                                           \
    X(bytes_copied, "Copies of GPUs", bytes, BYTES_COPIED, NULL)                                   \
    X(gpu_idle, "Idle GPU", NONE, GPU_IDLE, NULL)                                                  \
    X(delay, "Delay costs", NONE, COUNT, NULL)                                                     \
    X(delay_short, "Short-term", delay, DELAY_SHORT, NULL)                                         \
    X(delay_long, "Long-term", delay, DELAY_LONG, NULL)                                            \
    X(critical_path, "Critical path", NONE, CRITICAL_PATH, NULL)                                   \
    X(flush_wait, "Wait for a trace flush", NONE, FLUSH_WAIT, NULL)

enum term {
#define X(name, words, parent, metric, call) TERM_##name,
    TERMS(X)
#undef X
        TERM_COUNT,
    TERM_NONE = TERM_COUNT
};

static const struct term_description {
    const char *name;
    const char *words;
    enum term parent;
    enum metric metric; /* METRIC_COUNT for one that only groups others, or a kind of call */
    const char *call;
} terms[TERM_COUNT] = {
#define X(name, words, parent, metric, call) {#name, words, TERM_##parent, METRIC_##metric, call},
    TERMS(X)
#undef X
};

/* TERM_NONE if there is none. */
enum term term_named(const char *name);

/* Our metric for one of Score-P's or Scalasca's, or METRIC_COUNT. */
enum metric metric_for_name(const char *name);

/* Adds an amount of one of our metrics, at a call path, to all the terms that include it. */
void terms_add(double amounts[TERM_COUNT], enum metric metric, const struct node *node,
               double amount);
