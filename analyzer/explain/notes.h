/* Notes tell the user what was missing, dropped or estimated, so that no figure misleads. */
#pragma once

#include "runtime/support/loops.h"

struct notes {
    GPtrArray *all;
    GPtrArray *warnings; /* those that every command shows */
};

void notes_init(struct notes *notes);
void notes_deinit(struct notes *notes);

/* A note that is there already is not added again. */
void notes_add(struct notes *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A note that every command shows. */
void notes_warn(struct notes *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);
