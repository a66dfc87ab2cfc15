/*
 * The lines of Python that stacks have shown, each with a record and with regions. What is known by
 * name alone, such as a function of an extension module, is a line without a file.
 */
#pragma once

#include "runtime/core/regions.h"

enum origin {
    ORIGIN_OWN,
    ORIGIN_PACKAGE,  /* installed, or made at run time: the user's only if nothing else is */
    ORIGIN_STANDARD, /* the standard library, and what has no source */
    ORIGIN_IMPORT,   /* the machinery of `import` */
};

struct python_line {
    const struct python_record *record;
    enum origin origin;
    uint64_t package; /* from python_package_key */
    struct python_line *as_own;
    struct region *as_caller;
};

/* In the shelter. They are NULL once there is no room for more. */
struct python_line *python_line_at(const char *function, const char *file, uint32_t function_line,
                                   uint32_t line);
struct python_line *python_line_named(const char *name);

/* The same line, as the user's own code. */
struct python_line *python_line_as_own(struct python_line *line);

/* Its function, as a REGION_CALLER. */
struct region *python_line_caller(struct python_line *line);

/* In the shelter: its function as a REGION_CALL_SITE, for the calls that `site` leads to. */
struct region *python_line_call_site(const struct python_line *line,
                                     const struct python_line *site);

/* Whether it holds a module's code, so that reading it is part of an import. */
bool python_file_is_module(const char *path);

/* The name of the installed package that holds this file, up to a dot or a slash; or NULL. */
const char *python_package_of(const char *path);

/* Tells one package from another, by its name up to a dot or a slash. */
uint64_t python_package_key(const char *name);

/* In the shelter. */
enum origin python_origin_of(const char *file);
