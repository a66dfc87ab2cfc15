/*
 * Finds and reads the program's source, which may no longer be where it was built. A trace may name
 * any path, and a report may be mailed: only what looks like source is read.
 */
#pragma once

#include "runtime/support/loops.h"

#define SOURCE_PATH_VARIABLE "WAITLINE_SOURCE_PATH"
#define SOURCE_MAP_VARIABLE "WAITLINE_SOURCE_MAP"

enum language { LANGUAGE_NONE, LANGUAGE_C_FAMILY, LANGUAGE_FORTRAN, LANGUAGE_PYTHON };

/* By the suffix. */
enum language source_language(const char *path);

/* Whether it is a C or C++ file that is compiled by itself, and no header. */
bool source_is_unit(const char *path);

typedef struct source_search SourceSearch;

struct source_search *source_search_create(void);
void source_search_destroy(struct source_search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceSearch, source_search_destroy)

/* Files are looked for in the folder and below it. */
bool source_search_add_folder(struct source_search *search, const char *folder, GError **error);

/* The text is OLD=NEW. */
bool source_search_add_map(struct source_search *search, const char *text, GError **error);

/* Adds what the two variables list. The error is that of the first entry that is left out. */
bool source_search_add_variables(struct source_search *search, GError **error);

/* Tells of a file of the run, whose copy must not be taken for a namesake's. */
void source_search_expect(struct source_search *search, const char *recorded);

/* Whether the folders hold more than was looked through. */
bool source_search_is_cut(const struct source_search *search);

typedef struct source_file {
    char *path;   /* NULL unless it was read */
    char *rivals; /* NULL, or "A and B" if those fit equally well */
    char **lines; /* valid UTF-8, without their ends */
    uint32_t line_count;
    int64_t changed_unix_seconds;
    bool is_guessed; /* found by the end of its path */
} SourceFile;

/* Tries the maps, the path itself, and the folders. Never NULL. */
struct source_file *source_file_find(struct source_search *search, const char *recorded);
void source_file_destroy(struct source_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceFile, source_file_destroy)
