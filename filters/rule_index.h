/*
 * Keeps long filters fast. Each rule is filed under four bytes that every name it matches must
 * contain, so a name is tried only against the rules filed under its own pieces.
 */
#pragma once

#include <glib.h>

/* `rules` holds struct filter_rule. */
struct rule_index *rule_index_create(const GArray *rules);
void rule_index_destroy(struct rule_index *index);

/* Appends, as unsigned numbers, the rules that might match. Some may come more than once. */
void rule_index_candidates(const struct rule_index *index, const char *name, GArray *candidates);
