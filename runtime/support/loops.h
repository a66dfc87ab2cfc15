/* Making, going through and sorting GLib's arrays. For code outside the measured process. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define LIST_OF(type) g_array_new(false, false, sizeof(struct type))

/* Loops over a GPtrArray, which may be NULL. */
#define FOR_EACH(type, item, array)                                               \
    for (type * item, **item##_at = (array) ? (type **)(array)->pdata : NULL,     \
                      **item##_end = item##_at ? item##_at + (array)->len : NULL; \
         item##_at != item##_end && (item = *item##_at, true); item##_at++)

/* Loops over the elements of a GArray, by pointer. */
#define FOR_EACH_IN(type, item, array)                                                        \
    for (type *item = (type *)(array)->data, *item##_end = item ? item + (array)->len : NULL; \
         item != item##_end; item++)

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* For sorting an array of uint32_t. */
static inline int compare_ranks(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}
