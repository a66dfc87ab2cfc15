/* The timeline in the explorer: scenes of the atlas, and the moments that lead into it. */
#pragma once

#include "analyzer/present/explorer.h"
#include "analyzer/timeline/scene.h"

json_t *explorer_moment_json(const struct explorer *explorer, const struct moment *moment);

/* The report has the whole run, and more detail around each moment. */
json_t *explorer_timeline_json(const struct explorer *explorer);

/* What a browser needs to draw a span so many pixels wide. */
json_t *explorer_scene_json(const struct explorer *explorer, struct time_span span,
                            const char *ranks, unsigned pixels);
