/*
 * A wording is a qualified name with some of its parts left out. It starts as short as it can be,
 * and lists its gaps, so that the one that tells it from a namesake can be filled.
 */
#pragma once

#include "analyzer/names/syntax.h"

/* In the order in which they are filled. */
enum section { SECTION_SCOPES, SECTION_ARGUMENTS, SECTION_PARAMETERS, SECTION_QUALIFIERS };

enum gap_kind { GAP_SCOPE, GAP_LIST, GAP_ITEM, GAP_NUMBER, GAP_QUALIFIERS };

struct gap {
    enum section section; /* the first four say where it is, alike for wordings that read alike */
    unsigned column;
    enum gap_kind kind;
    unsigned item;      /* its number in its list */
    struct span hidden; /* all that it stands for */
    const char *next;   /* the start of the part that filling it shows */
};

struct wording {
    char *signature;
    uint8_t *shown; /* for each byte, a bit for each kind of part that starts there */
};

/* Takes the signature, which syntax_read_name must read whole. */
void wording_init(struct wording *wording, char *signature);
void wording_deinit(struct wording *wording);

/* Shows the class of a method, or of the method around a lambda. */
void wording_keep_class(struct wording *wording, GHashTable *classes);

/* Adds the function's scope to that set of strings, if only a method can have its name. */
void wording_note_class(const struct wording *wording, GHashTable *classes);

bool wording_is_lambda(const struct wording *wording);

/* `gaps`, of struct gap, may be NULL. */
char *wording_text(const struct wording *wording, GArray *gaps);

/* The same, but of a long list only the innermost items that are shown. */
char *wording_terse_text(const struct wording *wording);

/* Whether the gap is a list that is best shown whole. */
bool wording_gap_is_brief(const struct wording *wording, const struct gap *gap);

/* A list that is not shown whole has a gap for each of its items. */
void wording_fill(struct wording *wording, const struct gap *gap, bool is_whole);
