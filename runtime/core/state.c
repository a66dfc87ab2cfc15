#include "runtime/core/state.h"

#include <string.h>

#include "runtime/core/lock.h"
#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/raw_file.h"
#include "runtime/core/shelter.h"
#include "runtime/format/layout.h"
#include "runtime/system/sys.h"

enum { FIRST_EXTENT_BYTES = 16 << 10, LARGEST_EXTENT_BYTES = 1 << 20 };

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

static long extend(size_t needed)
{
    size_t bytes = file.size < FIRST_EXTENT_BYTES     ? FIRST_EXTENT_BYTES
                   : file.size > LARGEST_EXTENT_BYTES ? LARGEST_EXTENT_BYTES
                                                      : file.size;
    if (bytes < needed)
        bytes = (needed + PAGE_BYTES - 1) & -(size_t)PAGE_BYTES;
    void *mapping;
    long error = raw_file_extend(&file, bytes, 0, &mapping);
    if (error)
        return error;
    if (left)
        write_header(next, RECORD_PADDING, left);
    next = mapping;
    left = bytes;
    return 0;
}

long state_init(void)
{
    long error = raw_file_init(&file, STATE_SUFFIX, true);
    if (error)
        return error;
    error = extend(0);
    if (error)
        SYS(unlinkat, AT_FDCWD, file.path, 0);
    return error;
}

static void *reserve(size_t bytes, size_t count)
{
    bytes = (bytes + 7) & -(size_t)8;
    lock_take(&lock);
    long error = bytes * count > left ? extend(bytes * count) : 0;
    void *first = error ? NULL : next;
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
    return SHELTERED(reserve, bytes, count);
}

const char *state_path(void)
{
    return file.path;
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
