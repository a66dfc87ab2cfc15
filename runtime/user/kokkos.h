/* Kokkos's tools interface. An object here is the one that holds Kokkos. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* Whether the program has set callbacks of its own. Only a shared Kokkos tells. */
bool kokkos_has_callbacks(const struct link_map *object);

/* Sets the runtime's, if that Kokkos is shared. A tool that it loads later replaces them. */
void kokkos_set_callbacks(const struct link_map *object);
