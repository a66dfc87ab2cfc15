/*
 * The one place that decides what a region is: its type and its traits. All other code asks those,
 * and never looks at a name or at what a file format calls it.
 */
#pragma once

#include <otf2/otf2.h>

#include "analyzer/run/regions.h"
#include "runtime/format/records.h"

/* Each gives a model for calltree_region, with a type and traits and nothing else. */
struct region classify_record(const struct region_record *record);
struct region classify_otf2(OTF2_Paradigm paradigm, OTF2_RegionRole role, OTF2_RegionFlag flags);

/* How another tool's definitions differ from ours. */
struct habits {
    bool hides_mpi;   /* no region has MPI's paradigm */
    bool hides_io;    /* none has the role of file I/O, although there is some */
    bool has_samples; /* which alone show the regions of that paradigm */
};

/* Completes such a model, which has its name. An MPI function gets its name in C. */
void classify_unmarked(struct region *model, struct habits habits);

/* The traits that follow from the name. */
unsigned classify_name(enum region_type type, const char *name);

/* Of an MPI function. */
OTF2_RegionRole classify_mpi_role(const char *name);

enum wait_role classify_role(enum region_type type, const char *name);
