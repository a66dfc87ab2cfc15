/* The names to which the loader has tied an object's slots, read from its relocations. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct import {
    const char *name;
    void *const *slot;
    bool is_weak; /* and not defined by the object: the slot is NULL if nothing else has the name */
    bool is_for_calls; /* it belongs to the procedure linkage table */
};

void imports_visit(const struct link_map *object, void (*visit)(const struct import *, void *),
                   void *data);
