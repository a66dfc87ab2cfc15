/* Another tool's records of file I/O, which give the table of files. Ours is in the summaries. */
#pragma once

#include "analyzer/read/reader.h"

/* A rank's use of a file, in a form that can go to another process. */
struct traced_file {
    uint32_t name; /* among the trace's strings */
    struct file_use use;
};

void io_events_listen(OTF2_EvtReaderCallbacks *callbacks);

/* Before the top frame is left. */
void io_events_leave(struct reader *reader);

/* Adds the rank's to a list of struct traced_file, which all workers share. */
void io_events_end_rank(struct reader *reader, GArray *files);

/* All processes must call this. */
void io_events_list(struct run *run, GArray *files);
