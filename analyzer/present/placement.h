/* A placement as JSON, and as the files that launchers read. */
#pragma once

#include "analyzer/explain/placing.h"
#include "analyzer/present/json_values.h"

json_t *placement_json(const struct placement *placement, const struct document *document);

/* Without `hosts` it names the nodes by their places in the job. Each rank gets so many cores. */
GString *placement_rankfile(const struct placement *placement, char *const *hosts, uint32_t cores);
GString *placement_hostfile(const struct placement *placement, char *const *hosts);
GString *placement_rank_order(const struct placement *placement);
