#include "runtime/core/table.h"

#include "runtime/core/memory.h"

static bool grow(struct table *table)
{
    struct table grown = {.capacity = table->capacity ? 2 * table->capacity : 256,
                          .count = table->count};
    grown.slots = pages_create(grown.capacity * sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t index = 0; index < table->capacity; index++)
        if (table->slots[index].value)
            *table_slot(&grown, table->slots[index].key) = table->slots[index];
    table_clear(table);
    *table = grown;
    return true;
}

bool table_set(struct table *table, uint64_t key, void *value)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return false;
    struct table_slot *slot = table_slot(table, key);
    table->count += !slot->value;
    *slot = (struct table_slot){key, value};
    return true;
}

void table_remove(struct table *table, uint64_t key)
{
    struct table_slot *slot = table->slots ? table_slot(table, key) : NULL;
    if (!slot || !slot->value)
        return;
    /* Later entries of the same probe run move up, so that no search ends early. */
    size_t mask = table->capacity - 1;
    size_t hole = slot - table->slots;
    for (size_t next = (hole + 1) & mask; table->slots[next].value; next = (next + 1) & mask) {
        size_t home = table_home(table, table->slots[next].key);
        if (((next - home) & mask) >= ((next - hole) & mask)) {
            table->slots[hole] = table->slots[next];
            hole = next;
        }
    }
    table->slots[hole].value = NULL;
    table->count--;
}

void table_clear(struct table *table)
{
    pages_destroy(table->slots, table->capacity * sizeof *table->slots);
    *table = (struct table){0};
}

uint64_t table_increment(struct table *table, uint64_t key)
{
    uintptr_t count = (uintptr_t)table_get(table, key) + 1;
    return table_set(table, key, (void *)count) ? count : 0;
}
