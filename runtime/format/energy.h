/*
 * A RECORD_ENERGY: what one energy counter of a node gave while this rank's monitor read it. One
 * rank of a node reads at a time, so most ranks have none, and a counter may have several.
 */
#pragma once

#include "runtime/format/records.h"

enum { ENERGY_POINTS = 128, ENERGY_NAME_BYTES = 96 };

enum energy_part {
    ENERGY_NODE, /* all of it, with the other parts */
    ENERGY_PACKAGES,
    ENERGY_MEMORY,
    ENERGY_GPUS,
    ENERGY_PLATFORM, /* RAPL's psys, whose extent is the choice of the board's maker */
    ENERGY_PARTS
};

enum energy_fault {
    ENERGY_DENIED = 1 << 0,
    ENERGY_UNREADABLE = 1 << 1,
    ENERGY_RESET = 1 << 2, /* these two: an interval was not counted */
    ENERGY_MAY_HAVE_WRAPPED = 1 << 3,
    ENERGY_NO_LIBRARY = 1 << 4,
    ENERGY_UNSUPPORTED = 1 << 5,
};

/* The sums are over the intervals that could be counted, since the first point. */
struct energy_point {
    uint64_t ticks;
    uint64_t counted_ticks;
    uint64_t microjoules;
};

struct energy_record {
    struct record header;
    uint32_t part;
    uint32_t faults;
    uint32_t devices;      /* whose counters it sums */
    uint32_t visible_gpus; /* for NVML: a bit for each /dev/nvidiaN that the rank may open */
    uint64_t update_ns;    /* how often the counter moves */
    uint32_t count;
    uint32_t latest;              /* which of `readings` is whole and newest */
    char name[ENERGY_NAME_BYTES]; /* for NVML: the GPU's UUID, once that is known; else "" */
    struct energy_point readings[2];
    struct energy_point points[ENERGY_POINTS]; /* thinned as the run grows */
};
