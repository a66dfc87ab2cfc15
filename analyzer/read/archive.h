/* Opens an OTF2 archive, and checks its definitions. */
#pragma once

#include <otf2/otf2.h>

#include "analyzer/run/run.h"
#include "runtime/support/errors.h"

/* Gives the run its trace, with the regions and ranks and what the archive says of the run. */
bool archive_read(const char *anchor, struct run *run, GError **error);

/* NULL on an error. */
OTF2_Reader *archive_open(const char *anchor);
