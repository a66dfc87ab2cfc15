#include "runtime/python/code.h"

#include <string.h>

#include "runtime/core/memory.h"
#include "runtime/core/shelter.h"
#include "runtime/python/interpreter.h"
#include "runtime/python/line_tables.h"

enum { MOST_KNOWN = 1 << 17, MOST_TABLE_BYTES = 64 << 20 };

struct string {
    uintptr_t data;
    uint32_t length;
    uint32_t width; /* of a character, in bytes */
};

struct code {
    struct string name;
    struct string qualified_name;
    struct string file;
    struct span table;
    uint32_t first_line;
    uint64_t offset; /* of the instruction, in bytes */
};

/* Its key is of the names and the offset. The line depends on the start of the table besides. */
struct known_line {
    struct python_line *line;
    size_t table_bytes;
    uint64_t table_hash;
};

/* That of a subclass keeps its characters elsewhere, and counts as empty. */
ALWAYS_INLINE struct string string_at(struct reader *reader, uintptr_t field)
{
    enum { WIDTH_SHIFT = 2, WIDTH_MASK = 7, IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6 };
    uintptr_t object = reader_get(reader, field);
    uint64_t length = reader_get(reader, object + OBJECT_SIZE);
    uint8_t state = (uint8_t)reader_get(reader, object + STRING_STATE);
    uint32_t width = state >> WIDTH_SHIFT & WIDTH_MASK;
    reader->has_failed |= width != 1 && width != 2 && width != 4;
    return (struct string){
        object + (state & IS_ASCII ? python.layout.ascii_data : python.layout.wide_data),
        !(state & IS_COMPACT) ? 0
        : length < PATH_MAX   ? (uint32_t)length
                              : PATH_MAX,
        width};
}

/* A frame that has not begun stands one instruction before its code. */
ALWAYS_INLINE uint64_t offset_of(struct reader *reader, uintptr_t code, uint64_t instruction)
{
    enum { UNIT_BYTES = 2 };
    const struct python_layout *layout = &python.layout;
    int64_t offset = layout->instruction_unit
                         ? (int32_t)instruction * (int64_t)layout->instruction_unit
                         : (int64_t)(instruction - code - layout->code_size);
    reader->has_failed |= offset < -UNIT_BYTES ||
                          (!layout->instruction_unit &&
                           offset / UNIT_BYTES > (int64_t)reader_get(reader, code + OBJECT_SIZE));
    return offset < 0 ? 0 : offset;
}

/* Python stands for a byte of a path that is no UTF-8 by a lone surrogate. */
static char *put_character(char *text, uint32_t character)
{
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        *text = (char)character;
        return text + 1;
    }
    int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *text++ = (char)(0xff80 >> following | character >> 6 * following);
    while (following--)
        *text++ = (char)(0x80 | (character >> 6 * following & 0x3f));
    return text;
}

static void copy_string(struct reader *reader, struct string string, char *text, size_t capacity)
{
    enum { MOST_CHARACTER_BYTES = 4 };
    const char *last = text + capacity - MOST_CHARACTER_BYTES - 1;
    for (size_t index = 0; index < string.length && text <= last; index++)
        text = put_character(text, reader_get(reader, string.data + index * string.width) &
                                       UINT32_MAX >> (32 - 8 * string.width));
    *text = '\0';
}

/* A decorator may give its wrapper's code the name of what it wraps, and leave the qualified one.
 */
static const char *chosen_name(const struct code_cache *cache)
{
    const char *dot = strrchr(cache->qualified_name, '.');
    if (dot && strcmp(dot + 1, cache->name) == 0)
        return cache->qualified_name;
    return *cache->name ? cache->name : "(unnamed)";
}

static struct python_line *learn(struct code_cache *cache, struct reader *reader, struct code *code,
                                 uint64_t key)
{
    copy_string(reader, code->name, cache->name, sizeof cache->name);
    copy_string(reader, code->qualified_name, cache->qualified_name, sizeof cache->qualified_name);
    copy_string(reader, code->file, cache->file, sizeof cache->file);
    uint32_t number = line_table_search(reader, python.layout.line_format, &code->table,
                                        code->first_line, code->offset);
    struct known_line found = {.table_bytes = code->table.end - code->table.start};
    found.table_hash = reader_hash(reader, 0, code->table.start, found.table_bytes);
    if (reader->has_failed)
        return NULL;
    /* From 3.13 a frame of this name and file stands below a constructor's, to check its result. */
    if (strcmp(cache->file, "__init__") != 0) {
        found.line = python_line_at(chosen_name(cache), cache->file, code->first_line, number);
        reader->has_failed = !found.line;
    }
    struct known_line *known = table_get(&cache->known, key);
    if (!known && cache->known.count < MOST_KNOWN && !reader->has_failed &&
        (known = memory_take(sizeof *known)))
        table_set(&cache->known, key, known);
    if (known && !reader->has_failed)
        *known = found;
    return found.line;
}

ALWAYS_INLINE uint64_t hash_string(struct reader *reader, uint64_t hash, struct string string)
{
    return reader_hash(reader, hash + string.width, string.data,
                       (size_t)string.length * string.width);
}

struct python_line *code_line(struct code_cache *cache, struct reader *reader, uintptr_t address,
                              uint64_t instruction)
{
    const struct python_layout *layout = &python.layout;
    reader->has_failed |= reader_get(reader, address + OBJECT_TYPE) != python.code_type;
    if (reader->has_failed)
        return NULL;
    uintptr_t table = reader_get(reader, address + layout->code_lines);
    uint64_t table_bytes = reader_get(reader, table + OBJECT_SIZE);
    struct code code = {
        string_at(reader, address + layout->code_name),
        layout->code_qualified_name ? string_at(reader, address + layout->code_qualified_name)
                                    : (struct string){0},
        string_at(reader, address + layout->code_file),
        {table + BYTES_DATA, table + BYTES_DATA + table_bytes},
        (uint32_t)reader_get(reader, address + layout->code_first_line),
        offset_of(reader, address, instruction),
    };
    reader->has_failed |= table_bytes > MOST_TABLE_BYTES;
    uint64_t key = hash_mix(code.offset << 32 | code.first_line, table_bytes);
    key = hash_string(reader, hash_string(reader, key, code.name), code.file);
    if (code.qualified_name.data != code.name.data)
        key = hash_string(reader, key, code.qualified_name);
    if (reader->has_failed)
        return NULL;
    const struct known_line *known = table_get(&cache->known, key);
    if (LIKELY(known &&
               reader_hash(reader, 0, code.table.start, known->table_bytes) == known->table_hash))
        return known->line;
    return SHELTERED(learn, cache, reader, &code, key);
}
