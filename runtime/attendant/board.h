/*
 * What the runtime and its attendant agree on. The attendant is a small program that needs libc
 * alone. It does for a rank what must not happen inside it:
 *
 *   watch  PLAN...   as the rank's monitor, for as long as the rank records
 *   finish PLAN...   has the rank's part written
 *   gpus   PLAN...   reads the GPUs' energy for a monitor; see gpu_meter.h
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/attendant/energy_plan.h"
#include "runtime/format/head.h"

#define WATCH_ARGUMENT "watch"
#define FINISH_ARGUMENT "finish"

/* The arguments. */
enum plan_word {
    PLAN_ATTENDANT,
    PLAN_TASK,
    PLAN_WRITER,
    PLAN_WRITER_ENVIRONMENT, /* one variable, or "" */
    PLAN_EXPERIMENT,
    PLAN_NODE,
    PLAN_RANK,
    PLAN_MONITOR, /* the two numbers of its life */
    PLAN_NOTICE,  /* a folder that only the first to fail can make; "" to speak, NO_NOTICE not to */
    PLAN_WORDS
};

#define NO_NOTICE "-"

/* The monitor's descriptors. */
enum {
    MONITOR_BOARD = 3, /* the rank holds a lock on this file for as long as it is to be watched */
    MONITOR_STATE,     /* the file that the rank's records are mapped from */
    MONITOR_HEAD,      /* its state file in the experiment, which is mostly the same */
    MONITOR_DESCRIPTORS
};

enum gate {
    GATE_OPEN = 1 << 0,    /* until then the runtime may not even be relocated */
    GATE_KNOCKED = 1 << 1, /* the next thread to have an event is to look at the board */
};

/* A page that the rank and its monitor share. */
struct board {
    uint32_t gate;
    int32_t pid;
    bool clock_is_counter;
    uint64_t start_after_ns;
    uint64_t stop_after_ns;
    uint64_t opened_ticks; /* when the window opened, or 0 */
    bool is_written;       /* the window has closed, and the rank's part is done */
    bool is_finishing;     /* the rank has its part written itself */
    struct life monitor;
    uint64_t usage_offset;    /* of the usage record, from the process record */
    uint64_t schedule_offset; /* of the newest schedule record in the state file, or 0 */
    struct energy_plan energy;

    /* For vitals.c. */
    _Alignas(64) bool is_noting;
    uint64_t first_cpu_ns;
    uint64_t spacing_ticks;
    uint64_t io_bytes[IO_DIRECTIONS]; /* of all files */
};
