/* Wrong usage of a command. */
#pragma once

#include "runtime/support/errors.h"

/* An error in this domain is wrong usage. */
#define USAGE_ERROR g_quark_from_static_string("waitline-usage")

bool usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The index of the option's value among the choices; 0 if it was not given; -1 after an error. */
int choose(const char *option, const char *value, const char *const *choices, GError **error);
