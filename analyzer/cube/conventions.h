/* How a Cube file spells what a region is, and what Waitline adds to the files that it writes. */
#pragma once

#include "analyzer/cube/anchor.h"
#include "analyzer/run/regions.h"

/* Additions that an older reader passes over do not raise it. */
enum { CUBE_FORMAT_VERSION = 1 };

/* Keys of the file's attributes. All but the first three are there, as "true", only if they hold.
 */
#define KEY_CREATOR "Creator"
#define KEY_VERSION "Waitline::format version"
#define KEY_WINDOW "Waitline::window" /* in words; there only for a part of a run */
#define KEY_CROWDED "Waitline::oversubscribed"
#define KEY_INCOMPLETE "Waitline::incomplete"
#define KEY_LACKS_WAITS "Waitline::lacks some waits"

/* A model for calltree_region, with the strings of the definition. */
struct region region_from_cube(const struct cube_region *definition, bool hides_mpi);

/* It has the region's strings. */
struct cube_region region_for_cube(const struct region *region);
