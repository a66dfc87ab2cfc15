/*
 * libarchive, loaded only for a Cube file. It brings libxml2 and libstdc++ along, which would take
 * the place of the newer ones that an MPI library may need when the analyzer runs under a launcher.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "runtime/support/errors.h"

#define ARCHIVE_FUNCTIONS(X)    \
    X(entry_free)               \
    X(entry_new)                \
    X(entry_pathname)           \
    X(entry_set_mode)           \
    X(entry_set_pathname)       \
    X(entry_set_size)           \
    X(entry_size)               \
    X(error_string)             \
    X(read_data)                \
    X(read_free)                \
    X(read_new)                 \
    X(read_next_header)         \
    X(read_open2)               \
    X(read_support_filter_gzip) \
    X(read_support_format_raw)  \
    X(read_support_format_tar)  \
    X(write_data)               \
    X(write_free)               \
    X(write_header)             \
    X(write_new)                \
    X(write_open)               \
    X(write_set_format_pax_restricted)

extern struct libarchive {
#define X(name) __typeof__(archive_##name) *name;
    ARCHIVE_FUNCTIONS(X)
#undef X
} libarchive;

bool libarchive_load(GError **error);
