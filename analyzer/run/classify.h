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

/* The traits that follow from the name. */
unsigned classify_name(enum region_type type, const char *name);

enum wait_role classify_role(enum region_type type, const char *name);
