/* Tells apart functions whose wordings read alike, by filling the first gap in which they differ.
 */
#pragma once

#include "analyzer/names/wording.h"

/* Of struct wording, all with one text. Those that differ in no gap keep one text. */
void namesakes_tell_apart(const GPtrArray *wordings);
