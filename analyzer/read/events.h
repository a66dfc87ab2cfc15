/* The first stage: each rank's events, read alone, become a call-path profile and letters. */
#pragma once

#include "analyzer/model/letters.h"
#include "analyzer/read/summaries.h"
#include "analyzer/read/trace.h"

struct flush {
    uint32_t location;
    int64_t start;
    int64_t end;
};

struct reading_job {
    const struct trace *trace;
    struct analysis *analysis;
    const struct post_office *office;  /* NULL if only the profile is wanted */
    const struct summaries *summaries; /* NULL unless they have given the profile already */
    GArray *flushes;                   /* filled with those of all ranks, by location and time */
    GArray *facts;
    struct open_archive *archives; /* by worker */
};

/* Reads this process's ranks. The caller sets the members up to `flushes`. */
void events_read(struct reading_job *job);
