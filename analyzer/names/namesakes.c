#include "analyzer/names/namesakes.h"

#include "analyzer/run/groups.h"

/* Each level of nesting takes two. What is still alike then is told apart by its full name. */
enum { MOST_STEPS = 200 };

static int compare_places(const void *left, const void *right)
{
    const struct gap *first = left;
    const struct gap *second = right;
    return first->section != second->section ? COMPARE(first->section, second->section)
           : first->column != second->column ? COMPARE(first->column, second->column)
           : first->kind != second->kind     ? COMPARE(first->kind, second->kind)
                                             : COMPARE(first->item, second->item);
}

static const struct gap *earlier(const struct gap *first, const struct gap *second)
{
    return !first || (second && compare_places(second, first) < 0) ? second : first;
}

static const struct gap *gap_at(const GArray *gaps, unsigned index)
{
    return index < gaps->len ? &g_array_index(gaps, struct gap, index) : NULL;
}

static const struct gap *first_difference(const GArray *some, const GArray *others)
{
    for (unsigned index = 0;; index++) {
        const struct gap *one = gap_at(some, index);
        const struct gap *other = gap_at(others, index);
        if (!one || !other || compare_places(one, other) != 0 ||
            !spans_are_equal(one->hidden, other->hidden))
            return earlier(one, other);
    }
}

static const struct gap *counterpart(const GArray *gaps, const struct gap *place)
{
    FOR_EACH_IN (const struct gap, gap, gaps)
        if (compare_places(gap, place) == 0)
            return gap;
    return NULL;
}

static bool fill_first_difference(const GPtrArray *wordings)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const struct gap *place = NULL;
    FOR_EACH (const struct wording, wording, wordings) {
        GArray *gaps = LIST_OF(gap);
        g_free(wording_text(wording, gaps));
        g_array_sort(gaps, compare_places);
        g_ptr_array_add(lists, gaps);
        place = earlier(place, first_difference(lists->pdata[0], gaps));
    }
    if (!place)
        return false;
    /* All or none, or one would stand out by its dots alone. */
    bool are_brief = true;
    for (unsigned index = 0; are_brief && index < wordings->len; index++) {
        const struct gap *gap = counterpart(lists->pdata[index], place);
        are_brief = !gap || wording_gap_is_brief(wordings->pdata[index], gap);
    }
    for (unsigned index = 0; index < wordings->len; index++) {
        const struct gap *gap = counterpart(lists->pdata[index], place);
        if (gap)
            wording_fill(wordings->pdata[index], gap, are_brief);
    }
    return true;
}

static void tell_apart(const GPtrArray *wordings, unsigned steps)
{
    if (wordings->len < 2 || steps == MOST_STEPS || !fill_first_difference(wordings))
        return;
    g_autoptr(GHashTable) by_text = groups_create();
    FOR_EACH (const struct wording, wording, wordings)
        groups_add(by_text, wording_text(wording, NULL), wording);
    g_autoptr(GPtrArray) groups = groups_list(by_text);
    FOR_EACH (const GPtrArray, group, groups)
        tell_apart(group, steps + 1);
}

void namesakes_tell_apart(const GPtrArray *wordings)
{
    tell_apart(wordings, 0);
}
