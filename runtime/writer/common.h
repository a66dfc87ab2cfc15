/* Small things that all code outside the measured process shares. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Loops over a GPtrArray, which may be NULL. */
#define FOR_EACH(type, item, array)                                               \
    for (type * item, **item##_at = (array) ? (type **)(array)->pdata : NULL,     \
                      **item##_end = item##_at ? item##_at + (array)->len : NULL; \
         item##_at != item##_end && (item = *item##_at, true); item##_at++)

/* Loops over the elements of a GArray, by pointer. */
#define FOR_EACH_IN(type, item, array)                                                        \
    for (type *item = (type *)(array)->data, *item##_end = item ? item + (array)->len : NULL; \
         item != item##_end; item++)

/* Sets the error and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a system call: "cannot VERB PATH: the text of errno". ENOMEM exits. */
bool fail_system(GError **error, const char *verb, const char *path);

/* The text of an errno. */
const char *cause_text(int cause);

/*
 * OTF2 reports errors to a callback, some of them nowhere else. This silences it, and keeps the
 * first message on each thread.
 */
void otf2_errors_capture(void);

/* The calling thread's first OTF2 error since the last call, or NULL. The caller frees it. */
char *otf2_error_take(void);

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* For sorting an array of uint32_t. */
static inline int compare_ranks(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}
