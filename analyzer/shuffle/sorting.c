#include "analyzer/shuffle/sorting.h"

#include <stdlib.h>

#include "runtime/support/lookup.h"

/*
 * Records fall into few groups and come nearly in order, or in reverse. So they are dealt into
 * piles by group, and each pile gets a merge sort that costs little where the order is right.
 */
struct key {
    int64_t order;
    uint32_t offset;
    uint32_t pile;
};

struct pile {
    uint64_t group;
    uint32_t rank;
    uint32_t number;
    uint32_t count;
};

static void sort_keys(struct key *keys, size_t count, struct key *spare)
{
    enum { INSERTION_LIMIT = 16 };
    if (count <= INSERTION_LIMIT) {
        for (size_t index = 1; index < count; index++) {
            struct key key = keys[index];
            size_t place = index;
            for (; place > 0 && keys[place - 1].order > key.order; place--)
                keys[place] = keys[place - 1];
            keys[place] = key;
        }
        return;
    }
    size_t middle = count / 2;
    sort_keys(keys, middle, spare);
    sort_keys(keys + middle, count - middle, spare);
    size_t start = middle;
    while (start > 0 && keys[start - 1].order > keys[middle].order)
        start--;
    size_t left_count = middle - start;
    memcpy(spare, keys + start, left_count * sizeof *keys);
    for (size_t left = 0, right = middle; left < left_count; start++)
        keys[start] =
            right < count && keys[right].order < spare[left].order ? keys[right++] : spare[left++];
}

static void sort_pile(struct key *keys, size_t count, struct key *spare)
{
    bool is_reversed = keys[0].order > keys[count - 1].order;
    for (size_t low = 0, high = count - 1; is_reversed && low < high; low++, high--) {
        struct key key = keys[low];
        keys[low] = keys[high];
        keys[high] = key;
    }
    sort_keys(keys, count, spare);
}

static int compare_piles(const void *left, const void *right)
{
    const struct pile *first = left;
    const struct pile *second = right;
    return first->rank != second->rank ? COMPARE(first->rank, second->rank)
                                       : COMPARE(first->group, second->group);
}

/* Returns the number of records. */
static size_t deal(const char *records, size_t size, struct key *keys, GArray *piles)
{
    struct lookup numbers;
    lookup_init(&numbers, NULL);
    size_t count = 0;
    for (size_t offset = 0; offset < size; count++) {
        const struct record_head *record = (const struct record_head *)(records + offset);
        uint64_t name = mix_key(record->rank, record->group);
        unsigned number = GPOINTER_TO_UINT(lookup_get(&numbers, name));
        if (!number) {
            g_array_append_vals(piles, &(struct pile){record->group, record->rank, piles->len, 0},
                                1);
            number = GPOINTER_TO_UINT(lookup_set(&numbers, name, GUINT_TO_POINTER(piles->len)));
        }
        g_array_index(piles, struct pile, number - 1).count++;
        keys[count] = (struct key){record->order, offset, number - 1};
        offset += record->size;
    }
    lookup_deinit(&numbers);
    return count;
}

void records_sort(const char *records, size_t size, char *sorted, GByteArray *scratch)
{
    size_t most = size / sizeof(struct record_head);
    g_byte_array_set_size(scratch, 2 * most * sizeof(struct key));
    struct key *dealt = (struct key *)scratch->data;
    g_autoptr(GArray) piles = g_array_new(false, false, sizeof(struct pile));
    size_t count = deal(records, size, dealt, piles);
    struct key *keys = dealt + count;

    g_array_sort(piles, compare_piles);
    g_autofree uint32_t *places = g_new(uint32_t, piles->len);
    uint32_t start = 0;
    FOR_EACH_IN (struct pile, pile, piles) {
        places[pile->number] = start;
        start += pile->count;
    }
    for (size_t index = 0; index < count; index++)
        keys[places[dealt[index].pile]++] = dealt[index];
    FOR_EACH_IN (struct pile, pile, piles)
        sort_pile(keys + places[pile->number] - pile->count, pile->count, dealt);

    for (size_t index = 0; index < count; index++) {
        const struct record_head *record =
            (const struct record_head *)(records + keys[index].offset);
        sorted = mempcpy(sorted, record, record->size);
    }
}
