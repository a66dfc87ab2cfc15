/* One call into libc that may use a file. What MPI does for itself is never recorded. */
#pragma once

#include "runtime/io/descriptors.h"
#include "runtime/io/files.h"

struct access {
    struct thread *thread;
    struct file *file;
    uint64_t start_ticks;
    uintptr_t position;
};

/* For a call that opens: its file is known only afterwards. */
enum { DESCRIPTOR_TO_COME = -2 };

/* Returns false if the call is not recorded. All of these keep errno. */
bool access_begin(struct access *access, int descriptor, uintptr_t position);

/* `result` is a count of bytes, unless the direction is IO_METADATA. */
void access_end(struct access *access, enum io_direction direction, long result);
void access_end_opening(struct access *access, int descriptor);

/* Records what stdio and C++ streams read and write. */
void streams_watch(void);

/* In the shelter: count the buffered calls of the objects that are loaded by now. */
void fortran_statements_watch(void);
void cxx_streams_watch(void);

/* At exit: writes out what the streams still hold, as exit is about to. */
void streams_flush(void);
