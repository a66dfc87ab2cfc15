/* A window of time on some ranks, gone through call by call. */
#pragma once

#include "analyzer/model/analysis.h"

struct visit {
    uint32_t rank;
    uint32_t thread;
    const struct node *node;
    int64_t start; /* aligned, and cut to the window */
    int64_t end;
};

struct excerpt {
    const char *ranks; /* a list such as "0,8-15"; empty for all */
    int64_t from_ns;
    int64_t until_ns;
    void (*take)(const struct visit *visit, void *data);
    void *data;
};

struct measuring_job;

/* Hands on each visit, location by location, as it ends. */
void excerpt_walk(const struct excerpt *excerpt, const struct measuring_job *job);
