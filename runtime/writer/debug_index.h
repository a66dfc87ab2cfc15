/*
 * Finds the DWARF entries for an address. libdw's own look-up needs .debug_aranges, which Clang
 * does not write, and walks a whole unit for every address.
 */
#pragma once

#include <elfutils/libdw.h>

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

/* `dwarf` may be NULL. */
struct debug_index *debug_index_create(Dwarf *dwarf);
void debug_index_destroy(struct debug_index *index);

/* Each gives NULL if there is none. */
Dwarf_Die *debug_index_unit(struct debug_index *index, uint64_t address);
Dwarf_Die *debug_index_function(struct debug_index *index, uint64_t address);

/* Moves to the block or inlined call within `scope` that holds the address, if there is one. */
bool debug_inner_scope(Dwarf_Die *scope, uint64_t address);

/* For an array of structures that begin with a 64-bit start and are sorted by it. */
size_t count_starting_by(const GArray *array, uint64_t address);
