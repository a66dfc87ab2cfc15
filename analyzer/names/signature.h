/* A function's qualified name with its parameters, and without what no author writes or needs. */
#pragma once

#include "analyzer/run/regions.h"

/* NULL unless the region is a C++ function whose name can be read. */
char *signature_of(const struct region *region);

/* Debug information may give an inlined function neither scopes nor parameters. */
static inline bool region_has_partial_name(const struct region *region)
{
    return region->traits & TRAIT_INLINED && g_str_equal(region->name, region->linkage);
}
