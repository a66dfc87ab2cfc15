/* A document's plots, in HTML that needs no script. */
#pragma once

#include "analyzer/explain/document.h"

void plot_append(GString *html, const struct document_part *plot);
