/* Errors are values that carry their cause and path. For code outside the measured process. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets the error and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a system call: "cannot VERB PATH: the text of errno". ENOMEM exits. */
bool fail_system(GError **error, const char *verb, const char *path);

/* The text of an errno. */
const char *cause_text(int cause);
