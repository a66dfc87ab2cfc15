#include "runtime/python/layouts.h"

#include <string.h>

enum { FIRST_PUBLISHING_MINOR = 13 };

static const struct python_layout fixed_layouts[] = {
    {
        .grouping = GROUPS_UNMARKED,
        .line_format = LINES_AS_STEPS,
        .runtime_finalizing = 16,
        .runtime_interpreters = 32,
        .interpreter_threads = 8,
        .thread_next = 8,
        .thread_id = 176,
        .thread_frame = 24,
        .frame_previous = 24,
        .frame_code = 32,
        .frame_instruction = 104,
        .instruction_unit = 1,
        .code_size = 176,
        .code_name = 112,
        .code_file = 104,
        .code_first_line = 40,
        .code_lines = 120,
        .ascii_data = 48,
        .wide_data = 72,
    },
    {
        .grouping = GROUPS_BY_CALLS,
        .line_format = LINES_AS_RANGES,
        .runtime_finalizing = 16,
        .runtime_interpreters = 32,
        .interpreter_threads = 8,
        .thread_next = 8,
        .thread_id = 176,
        .thread_frame = 24,
        .thread_call = 48,
        .call_previous = 8,
        .frame_previous = 24,
        .frame_code = 32,
        .frame_instruction = 96,
        .instruction_unit = 2,
        .code_size = 176,
        .code_name = 112,
        .code_file = 104,
        .code_first_line = 40,
        .code_lines = 120,
        .ascii_data = 48,
        .wide_data = 72,
    },
    {
        .grouping = GROUPS_BY_FLAG,
        .line_format = LINES_AS_LOCATIONS,
        .runtime_finalizing = 24,
        .runtime_interpreters = 40,
        .interpreter_threads = 16,
        .thread_next = 8,
        .thread_id = 152,
        .thread_call = 56,
        .call_frame = 8,
        .call_previous = 16,
        .frame_previous = 48,
        .frame_code = 32,
        .frame_instruction = 56,
        .frame_mark = 68,
        .code_size = 184,
        .code_name = 120,
        .code_qualified_name = 128,
        .code_file = 112,
        .code_first_line = 72,
        .code_lines = 136,
        .ascii_data = 48,
        .wide_data = 72,
    },
    {
        .grouping = GROUPS_BY_MARKERS,
        .line_format = LINES_AS_LOCATIONS,
        .runtime_finalizing = 24,
        .runtime_interpreters = 40,
        .interpreter_threads = 72,
        .thread_next = 8,
        .thread_id = 136,
        .thread_call = 56,
        .call_previous = 8,
        .frame_previous = 8,
        .frame_instruction = 56,
        .frame_mark = 70,
        .code_size = 192,
        .code_name = 120,
        .code_qualified_name = 128,
        .code_file = 112,
        .code_first_line = 68,
        .code_lines = 136,
        .ascii_data = 40,
        .wide_data = 56,
    },
};

/* The table of offsets has a layout too. These are the words at which its groups start. */
static const struct groups {
    uint8_t thread, thread_id, frame, code, object, bytes, string;
} published_groups[] = {
    {19, 24, 28, 34, 44, 64, 67},
    {22, 27, 31, 39, 50, 74, 77},
    {22, 30, 39, 47, 58, 86, 89},
};

_Static_assert(sizeof published_groups / sizeof *published_groups ==
                   NEWEST_PYTHON_MINOR - FIRST_PUBLISHING_MINOR + 1,
               "a version lacks its row");

/* A group starts with the size of what it describes. */
static uint32_t member(const uint64_t *table, unsigned group, unsigned index, bool *is_sound)
{
    *is_sound &= table[group + index] < table[group] && table[group] <= UINT32_MAX;
    return (uint32_t)table[group + index];
}

static bool read_published(unsigned minor, const uint64_t *table, struct python_layout *layout)
{
    enum {
        HEX_VERSION = 1,
        FREE_THREADED = 2,
        RUNTIME = 3,
        INTERPRETER = 6,
        UTF8_FIELDS_BYTES = 16
    };
    if (memcmp(table, "xdebugpy", sizeof *table) != 0 ||
        table[HEX_VERSION] >> 16 != (3 << 8 | minor) || table[FREE_THREADED])
        return false;
    struct groups at = published_groups[minor - FIRST_PUBLISHING_MINOR];
    bool is_sound = table[at.object + 1] == OBJECT_TYPE && table[at.bytes + 1] == OBJECT_SIZE &&
                    table[at.bytes + 2] == BYTES_DATA && table[at.string + 1] == STRING_STATE &&
                    table[at.string + 2] == OBJECT_SIZE;
    struct python_layout found = {.grouping = GROUPS_BY_MARKERS, .line_format = LINES_AS_LOCATIONS};
    found.runtime_finalizing = member(table, RUNTIME, 1, &is_sound);
    found.runtime_interpreters = member(table, RUNTIME, 2, &is_sound);
    found.interpreter_next = member(table, INTERPRETER, 2, &is_sound);
    found.interpreter_threads = member(table, INTERPRETER, 3, &is_sound);
    found.thread_next = member(table, at.thread, 2, &is_sound);
    found.thread_frame = member(table, at.thread, 4, &is_sound);
    found.thread_id = member(table, at.thread, at.thread_id - at.thread, &is_sound);
    found.frame_previous = member(table, at.frame, 1, &is_sound);
    found.frame_code = member(table, at.frame, 2, &is_sound);
    found.frame_instruction = member(table, at.frame, 3, &is_sound);
    found.frame_mark = member(table, at.frame, 5, &is_sound);
    found.code_file = member(table, at.code, 1, &is_sound);
    found.code_name = member(table, at.code, 2, &is_sound);
    found.code_qualified_name = member(table, at.code, 3, &is_sound);
    found.code_lines = member(table, at.code, 4, &is_sound);
    found.code_first_line = member(table, at.code, 5, &is_sound);
    found.code_size = member(table, at.code, 9, &is_sound);
    found.ascii_data = member(table, at.string, 3, &is_sound);
    found.wide_data = found.ascii_data + UTF8_FIELDS_BYTES;
    *layout = found;
    return is_sound;
}

bool python_layout_find(unsigned minor, const void *runtime, struct python_layout *layout)
{
    if (minor < OLDEST_PYTHON_MINOR || minor > NEWEST_PYTHON_MINOR)
        return false;
    if (minor >= FIRST_PUBLISHING_MINOR)
        return read_published(minor, runtime, layout);
    *layout = fixed_layouts[minor - OLDEST_PYTHON_MINOR];
    return true;
}
