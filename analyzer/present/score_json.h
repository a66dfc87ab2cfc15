/* The score as JSON. */
#pragma once

#include "analyzer/present/json_values.h"
#include "analyzer/score/estimates.h"

json_t *score_json(const struct estimates *estimates);
