/* An OTF2 archive's global definitions as they stand in the file, with nothing checked yet. */
#pragma once

#include <otf2/otf2.h>

#include "analyzer/run/omissions.h"
#include "runtime/support/loops.h"

struct raw_region {
    uint32_t id;
    uint32_t name;
    uint32_t linkage;
    uint32_t file;
    uint32_t line;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    uint32_t description;
    OTF2_RegionFlag flags;
};

struct raw_location {
    uint64_t id;
    uint64_t events;
    uint32_t process;
    uint32_t name;
};

/* An unsigned number, or the id of a string, that belongs to a location. */
struct raw_property {
    uint64_t location;
    uint32_t name;
    uint64_t value;
};

struct raw_group {
    uint32_t id;
    OTF2_GroupType type;
    OTF2_Paradigm paradigm;
    OTF2_GroupFlag flags;
    uint32_t size;
    uint64_t *members;
};

struct raw_metric {
    uint32_t id;
    uint32_t name;
    uint32_t unit;
    OTF2_MetricMode mode;
    double scale;
};

struct raw_metric_class {
    uint32_t id;
    bool is_strict;  /* it has a record at every enter and leave */
    GArray *members; /* of uint32_t */
};

struct raw_handle {
    uint32_t id;
    uint32_t name;
    uint32_t file;
    uint32_t comm;
};

/*
 * A process, its host and its creator; a host, a file, an attribute or a parameter and its name; a
 * comm and its groups; a window and its comm; a calling context, its region and its parent.
 */
struct raw_link {
    uint32_t id;
    uint32_t first;
    uint32_t second;
};

struct raw_definitions {
    uint64_t ticks_per_second;
    uint64_t origin_ticks;
    uint64_t length_ticks;
    uint64_t wall_ns;
    GHashTable *strings;
    GArray *regions;
    GArray *locations; /* the threads */
    GArray *streams;
    GArray *properties;
    GArray *groups;
    GArray *processes;
    GArray *hosts;
    GArray *comms;
    GArray *windows;
    GArray *file_handles;
    GArray *attributes;
    GArray *parameters;
    GArray *files;
    GArray *contexts;
    GArray *metrics;
    GArray *metric_classes;
    bool has_io_paradigm;
    uint64_t omitted[OMISSION_COUNT]; /* unless the trace is ours */
};

/* Deinit it whatever the result. */
bool raw_definitions_read(struct raw_definitions *raw, OTF2_Reader *reader, bool is_ours);
void raw_definitions_deinit(struct raw_definitions *raw);

/* "" if it is not defined. */
char *raw_string(const struct raw_definitions *raw, uint32_t id);

/* The ids of the attributes or the parameters with these names; else undefined. */
void raw_find_names(const struct raw_definitions *raw, const GArray *links,
                    const char *const *names, size_t count, uint32_t *ids);
