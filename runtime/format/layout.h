/*
 * The layout of an experiment directory, and the locks that tell who is at work in it.
 *
 * The locks are open-file-description locks on single bytes of the identity file. The kernel drops
 * them when their holder dies, however it dies.
 */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#define IDENTITY_FILE "waitline.id"
#define IDENTITY_PREFIX "waitline experiment 1\njob "
#define SUMMARY_FILE "summary.bin"
#define ARCHIVE_NAME "traces"
#define DEFINITIONS_FILE ARCHIVE_NAME ".def"
#define ANCHOR_FILE ARCHIVE_NAME ".otf2"

/* An experiment is unfinished for as long as it has this folder. Its files are RANK.SUFFIX. */
#define RAW_DIRECTORY "raw"
#define STATE_SUFFIX "state"
#define BUFFER_SUFFIX "buffer"
#define SPILL_SUFFIX "spill"
#define SUMMARY_SUFFIX "summary"

/* Raw files of which only a part made sense are moved here. */
#define DAMAGED_DIRECTORY "damaged"

enum {
    LOCK_FINISHING = 0, /* exclusive: held while the ranks are merged */
    LOCK_WRITER = 1,    /* shared: held by each rank's writer for its whole life */
    LOCK_FIRST_RANK = 2 /* shared, a byte per rank: held until the rank's summary is written */
};

/* `command` is F_OFD_SETLK or F_OFD_SETLKW. */
static inline bool lock_byte(int descriptor, int command, short type, off_t byte)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return syscall(SYS_fcntl, descriptor, command, &lock) == 0;
}

/* Whether anyone else holds a lock in the range. A count of 0 means "and all after it". */
static inline bool lock_is_held(int descriptor, off_t first, off_t count)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = first, .l_len = count};
    return syscall(SYS_fcntl, descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
