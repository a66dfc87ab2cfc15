/* What a compiler's command line asks for, as far as the wrapper must know. */
#pragma once

#include "compiler-wrapper/words.h"

enum language { LANGUAGE_C = 1 << 0, LANGUAGE_CXX = 1 << 1, LANGUAGE_FORTRAN = 1 << 2 };

struct command {
    const char *prefix;   /* where Waitline is installed */
    char **words;         /* as typed */
    size_t driver_words;  /* the compiler, and a launcher such as ccache before it */
    GPtrArray *arguments; /* the rest, with response files read in */
    GPtrArray *selectors; /* those of them that change which compiler runs, or what it accepts */
    GArray *sources;      /* the places of those that it compiles, as size_t */
    unsigned languages;   /* of the sources that it compiles */
    bool names_language;  /* with -x */
    bool has_inputs;
    bool reads_stdin;
    bool is_query;     /* makes no object code */
    bool preprocesses; /* a query whose output depends on the macros */
    bool is_probe;     /* a test by configure or CMake */
    bool links;
    bool offloads;    /* also compiles for a device */
    bool names_level; /* of optimisation */
    bool is_optimised;
    bool has_debug_flag;
    bool uses_lto;
    bool uses_pipe;
    bool uses_gprof;
    bool enables_scorep;  /* by the wrapper's own options */
    const char *obstacle; /* a flag with which the runtime cannot be linked, or NULL */
};

void command_init(struct command *command, char **words, const char *prefix);
void command_deinit(struct command *command);

/* The same command, changed to write its preprocessed sources to stdout and nothing else. */
GPtrArray *command_for_preprocessing(const struct command *command);

/* The compiler with all its options and one of the sources, but with none that names an output. */
GPtrArray *command_for_source(const struct command *command, size_t number);

/* The option that finds `waitline.h` and Score-P's macros, and the macros that enable them. */
void command_add_interface(const struct command *command, GPtrArray *words);

/* A new list of strings that starts with the driver's words. */
GPtrArray *command_driver(const struct command *command);

/* A new list with the compiler and its selectors, but with no launcher. */
GPtrArray *command_compiler(const struct command *command);

/* The whole path of a file of the installation. */
char *command_installed(const struct command *command, const char *path);
