/*
 * Which code is a library's, and not the program's own. Users know a library by the functions that
 * they call, and can change only the lines that call them.
 */
#pragma once

#include <stdbool.h>

/* `calls_mpi` tells an installed program's own shared object from those that it merely uses. */
bool library_has_module(const char *path, const char *executable, bool calls_mpi);

bool library_is_the_systems(const char *path);

/* For what a compiler has put into the program from a header. */
bool library_has_source(const char *file);

/* The name by which the program's author knows a function that the compiler calls. */
const char *library_entry_name(const char *name);
