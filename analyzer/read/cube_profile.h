/* Reads a Cube file, of Score-P, Scalasca or Waitline, as a run that has a profile and no trace. */
#pragma once

#include "analyzer/run/run.h"
#include "runtime/support/errors.h"

/* The run must be empty. An error does not name the file. */
bool cube_profile_read(GBytes *file, struct run *run, GError **error);
