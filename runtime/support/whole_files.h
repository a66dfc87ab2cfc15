/* Files and folders, taken as a whole. */
#pragma once

#include "runtime/support/errors.h"

/* Only a regular file is read. Returns a descriptor, or -1. */
int file_open(const char *path, GError **error);

GBytes *file_map(const char *path, GError **error);

/* A reader sees the old file or the new one, never a part. */
bool file_replace(const char *path, const void *bytes, size_t size, GError **error);

/* Makes a folder from a path that ends in XXXXXX. It also goes if memory runs out. */
bool temporary_create(char *pattern, int mode);
void temporary_remove(const char *folder);
