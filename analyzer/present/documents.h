/* A document as plain text, as Markdown, and as one HTML page. Whatever it holds stays text. */
#pragma once

#include "analyzer/explain/document.h"

GString *document_text(const struct document *document);
GString *document_markdown(const struct document *document);
GString *document_html(const struct document *document);
