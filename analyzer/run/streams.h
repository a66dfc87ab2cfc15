/* A stream is a queue of a GPU. In the values it is one more thread of its rank. */
#pragma once

#include "analyzer/run/calltree.h"

/* The strings are from label_keep, and empty if they are not known. */
struct stream {
    const char *name;
    const char *device; /* alike on all ranks that use it */
    const char *model;
    uint32_t node_gpus; /* that the job may use there; 0 if not known */
    uint32_t rank;
    uint32_t thread;
    uint32_t gpu;    /* counts those of its rank */
    uint32_t family; /* the first thread of those on which one stream's overlapping work stands */
};

/* Gives the tree its node for the GPUs, unless it has that. */
const struct node *calltree_add_gpus(struct calltree *tree);

/* Whether it is a kernel or a copy. */
static inline bool node_is_gpu_work(const struct node *node)
{
    return node_is_within(node, TRAIT_ON_GPU) && node->region->type == TYPE_USER;
}

static inline bool node_is_kernel(const struct node *node)
{
    return node_is_gpu_work(node) && !(node->region->traits & TRAIT_COPY);
}
