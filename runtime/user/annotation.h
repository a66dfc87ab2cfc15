/* What all ways to annotate a program share: regions that are known by name, and their frames. */
#pragma once

#include "runtime/core/thread.h"

/* Of a name that must be copied to be used. */
enum { NAME_BYTES = 256 };

struct annotation {
    const char *name;
    const char *file; /* may be NULL */
    int line;
    uint32_t flags; /* of its region */
};

/* Stands for the name. It is never 0, and lacks the bit of RANGE_TOKEN. */
uintptr_t annotation_key(const char *name);

/* The region, made if it is new; NULL if there can be none. */
struct region *annotation_region(struct thread *thread, const struct annotation *annotation);

/* The same for one that some thread has made. */
struct region *annotation_find(struct thread *thread, uintptr_t key);

/* Enters it, unless it is NULL or excluded. The token is a range's, or 0. */
void annotation_enter(struct thread *thread, struct region *region, uintptr_t token,
                      uintptr_t position);

/* For an end that matched nothing. `name` is NULL if only the key is known. */
void annotation_note_stray_end(struct thread *thread, uintptr_t key, const char *name);

/* Ranges that end in reverse order. A series is any number that tells one stack from the others. */
void annotation_push(uintptr_t series, struct annotation annotation, uintptr_t position);
void annotation_pop(uintptr_t series, uintptr_t position);

/* Fortran passes a string's length apart, and pads it with blanks. */
const char *annotation_from_fortran(char name[NAME_BYTES], const char *text, size_t length);

/* As a Fortran compiler spells a name with no underscore, or with a second one. */
#define OTHER_SPELLINGS(name)                                          \
    EXPORT __typeof__(name##_) name __attribute__((alias(#name "_"))); \
    EXPORT __typeof__(name##_) name##__ __attribute__((alias(#name "_")))
