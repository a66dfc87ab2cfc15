/* What is at stake in the ways to waste a GPU. Seconds are those of the mean rank. */
#pragma once

#include "analyzer/fixes/fix.h"

/* The part of a site's time that this fix for a GPU would do away with; 0 if it is not for the
 * site. */
double gpu_fix_seconds(const struct analysis *analysis, const struct fix *site, enum fix_kind kind);

/* The most that it can gain. No overlap hides more of the GPU's work than is not hidden yet. */
double gpu_fix_limit(const struct analysis *analysis, enum fix_kind kind);

struct tiny_kernels {
    double count; /* these two on all ranks */
    double seconds;
    const struct node *most; /* the most frequent; NULL if they are few */
};

struct tiny_kernels tiny_kernels_of(const struct analysis *analysis);

/* The nodes on which ranks share a GPU while another is free. */
struct gpu_crowding {
    uint32_t hosts; /* 0 if there is none */
    uint32_t rank;  /* the first on the first; these three are of that host */
    uint32_t ranks;
    uint32_t used_gpus;
    uint32_t gpus;
    double seconds;
};

struct gpu_crowding gpu_crowding_of(const struct analysis *analysis);
