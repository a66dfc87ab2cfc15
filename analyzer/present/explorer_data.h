/* The explorer's data, in the shape that share/report/data.d.ts describes. Its size is bounded. */
#pragma once

#include "analyzer/present/explorer.h"

json_t *explorer_data_json(const struct explorer *explorer);
