/* Text as a field of CSV, which no spreadsheet runs. */
#pragma once

#include <stdio.h>

/* With the comma after it. */
void write_field(FILE *out, const char *text);
void write_last_field(FILE *out, const char *text);
