/*
 * One of a rank's raw files. No descriptor stays open: the program may close them all, or need
 * every one it is allowed. All of this is for the shelter. Failures are negative error numbers, and
 * never raise a signal.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

struct raw_file {
    char path[PATH_MAX];
    uint64_t size;
};

/* A file that is mapped goes to WAITLINE_BUFFER_DIR if that is set, with a link to it. */
long raw_file_init(struct raw_file *file, const char *suffix, bool is_mapped);

/* Adds zeroed space, reserved on disk, and maps it. Fails unless `spare_bytes` stay free. */
long raw_file_extend(struct raw_file *file, size_t bytes, uint64_t spare_bytes, void **mapping);

/* At an offset that the caller has set aside. Several threads may write at once. */
long raw_file_write(const struct raw_file *file, uint64_t offset, const struct iovec *pieces,
                    int count, uint64_t spare_bytes);
