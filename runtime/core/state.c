#include "runtime/core/state.h"

#include <string.h>

#include "runtime/core/lock.h"
#include "runtime/core/placement.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/system/sys.h"

enum {
    FIRST_EXTENT_BYTES = 60 << 10,
    LEAST_EXTENT_BYTES = 16 << 10,
    LARGEST_EXTENT_BYTES = 8 << 20,
    GROWTH = 7
};

static struct lock lock;
static struct raw_file file;
static char *next;
static size_t left;

static void write_header(void *place, enum record_kind kind, size_t bytes)
{
    struct record *header = place;
    header->size = bytes;
    STORE(header->kind, kind);
}

static long extend(int descriptor, size_t needed)
{
    size_t least = (needed + LEAST_EXTENT_BYTES) & -(size_t)PAGE_BYTES;
    size_t wanted = !next                                       ? FIRST_EXTENT_BYTES
                    : GROWTH * file.size > LARGEST_EXTENT_BYTES ? LARGEST_EXTENT_BYTES
                                                                : GROWTH * file.size;
    struct growth growth = {least, wanted > least ? wanted : least};
    long error = raw_file_extend(&file, descriptor, &growth);
    if (error)
        return error;
    if (left)
        write_header(next, RECORD_PADDING, left);
    next = growth.mapping;
    left = growth.bytes;
    return 0;
}

int state_init(void)
{
    int descriptor = placement_create_state(&file);
    long error = descriptor < 0 ? descriptor : extend(descriptor, 0);
    if (!error)
        return descriptor;
    sys_close(descriptor);
    placement_remove_state(&file);
    return (int)error;
}

void state_detach(void)
{
    raw_file_detach(&file, true);
}

static void *reserve(size_t bytes, size_t count, uint64_t *offset)
{
    bytes = (bytes + 7) & -(size_t)8;
    lock_take(&lock);
    long error = bytes * count > left ? extend(-1, bytes * count) : 0;
    void *first = error ? NULL : next;
    if (offset)
        *offset = file.size - left;
    for (size_t index = 0; !error && index < count; index++) {
        write_header(next, RECORD_PADDING, bytes);
        next += bytes;
        left -= bytes;
    }
    lock_release(&lock);
    if (error)
        process_give_up(error);
    return first;
}

RARE void *state_reserve(size_t bytes, size_t count)
{
    return SHELTERED(reserve, bytes, count, NULL);
}

void *state_reserve_placed(size_t bytes, uint64_t *offset)
{
    return SHELTERED(reserve, bytes, 1, offset);
}

void state_publish(void *record, enum record_kind kind)
{
    STORE(((struct record *)record)->kind, kind);
}

void state_add_text(enum text_role role, const char *text)
{
    size_t size = strlen(text) + 1;
    struct text_record *record = state_reserve(sizeof *record + size, 1);
    if (!record)
        return;
    record->role = role;
    memcpy(record->text, text, size);
    state_publish(record, RECORD_TEXT);
}
