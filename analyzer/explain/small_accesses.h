/* The words for very many tiny reads or writes. */
#pragma once

#include "analyzer/fixes/small_accesses.h"

/* A whole sentence. */
char *small_accesses_text(const struct small_accesses *accesses);

const char *small_accesses_advice(const struct small_accesses *accesses);
