/* What all HTML pages share: they are one file, have the report's style, and load nothing. */
#pragma once

#include "runtime/support/loops.h"

/* Up to the start of <main>. `allowed` adds to the content security policy. */
GString *html_begin(const char *title, const char *allowed);

/* Every argument is escaped. */
void html_append(GString *html, const char *format, ...) G_GNUC_PRINTF(2, 3);
