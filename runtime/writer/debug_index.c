#include "runtime/writer/debug_index.h"

#include <dwarf.h>

struct span {
    uint64_t start;
    uint64_t end;
    Dwarf_Die entry;
};

struct debug_index {
    GArray *units;
    GHashTable *functions; /* the spans of each unit that has been asked about */
};

size_t count_starting_by(const GArray *array, uint64_t address)
{
    size_t stride = g_array_get_element_size((GArray *)array);
    size_t low = 0;
    size_t high = array->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint64_t *)(array->data + middle * stride) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int add_spans(Dwarf_Die *entry, void *spans)
{
    struct span span = {.entry = *entry};
    Dwarf_Addr base;
    /* The linker leaves the code that it dropped at address 0. */
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &span.start, &span.end)) > 0;)
        if (span.start > 1 && span.end > span.start)
            g_array_append_val((GArray *)spans, span);
    return DWARF_CB_OK;
}

static int compare_spans(const void *left, const void *right)
{
    return COMPARE(((const struct span *)left)->start, ((const struct span *)right)->start);
}

static Dwarf_Die *find(GArray *spans, uint64_t address)
{
    size_t count = count_starting_by(spans, address);
    struct span *span = count ? &g_array_index(spans, struct span, count - 1) : NULL;
    return span && address < span->end ? &span->entry : NULL;
}

struct debug_index *debug_index_create(Dwarf *dwarf)
{
    struct debug_index *index = g_new(struct debug_index, 1);
    index->units = g_array_new(false, false, sizeof(struct span));
    index->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
        add_spans(&entry, index->units);
    g_array_sort(index->units, compare_spans);
    return index;
}

void debug_index_destroy(struct debug_index *index)
{
    if (!index)
        return;
    g_array_unref(index->units);
    g_hash_table_unref(index->functions);
    g_free(index);
}

Dwarf_Die *debug_index_unit(struct debug_index *index, uint64_t address)
{
    return find(index->units, address);
}

Dwarf_Die *debug_index_function(struct debug_index *index, uint64_t address)
{
    Dwarf_Die *unit = debug_index_unit(index, address);
    if (!unit)
        return NULL;
    GArray *spans = g_hash_table_lookup(index->functions, unit->cu);
    if (!spans) {
        spans = g_array_new(false, false, sizeof(struct span));
        dwarf_getfuncs(unit, add_spans, spans, 0);
        g_array_sort(spans, compare_spans);
        g_hash_table_insert(index->functions, unit->cu, spans);
    }
    return find(spans, address);
}

bool debug_inner_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    for (int missing = dwarf_child(scope, &child); !missing;
         missing = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}
