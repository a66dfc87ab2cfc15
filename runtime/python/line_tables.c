#include "runtime/python/line_tables.h"

struct search {
    struct reader *reader;
    struct span rest;
    int64_t line;
    uint64_t reached; /* the offset in the code */
};

static bool has_more(const struct search *search)
{
    return search->rest.start < search->rest.end && !search->reader->has_failed;
}

static uint8_t take(struct search *search)
{
    return has_more(search) ? (uint8_t)reader_get(search->reader, search->rest.start++) : 0;
}

/* Pairs: how far on the next line starts, and by how much it differs. */
static void search_steps(struct search *search, uint64_t offset)
{
    while (has_more(search) && (search->reached += take(search)) <= offset)
        search->line += (int8_t)take(search);
}

/* Pairs: the length of a range, and by how much its line differs. */
static void search_ranges(struct search *search, uint64_t offset)
{
    enum { NO_LINE = -128 };
    while (has_more(search) && search->reached <= offset) {
        search->reached += take(search);
        int8_t step = (int8_t)take(search);
        search->line += step == NO_LINE ? 0 : step;
    }
}

/* Six bits a byte, the lowest first. The lowest of all is the sign. */
static int64_t take_signed(struct search *search)
{
    enum { BITS = 6, GOES_ON = 1 << BITS };
    uint64_t value = 0;
    uint8_t byte = GOES_ON;
    for (unsigned shift = 0; byte & GOES_ON && shift < 6 * BITS; shift += BITS) {
        byte = take(search);
        value |= (uint64_t)(byte & (GOES_ON - 1)) << shift;
    }
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Only an entry's first byte has the top bit, so its columns need no decoding. */
static void search_locations(struct search *search, uint64_t offset)
{
    enum { STARTS = 0x80, SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, UNIT_BYTES = 2 };
    while (has_more(search) && search->reached <= offset) {
        uint8_t byte = take(search);
        if (!(byte & STARTS))
            continue;
        unsigned form = byte >> 3 & 15;
        search->reached += UNIT_BYTES * (uint64_t)((byte & 7) + 1);
        if (form == NO_COLUMNS || form == LONG_FORM)
            search->line += take_signed(search);
        else if (form > SAME_LINE && form < NO_COLUMNS)
            search->line += form - SAME_LINE;
    }
}

uint32_t line_table_search(struct reader *reader, enum line_format format, struct span *table,
                           uint32_t first_line, uint64_t offset)
{
    struct search search = {reader, *table, first_line, 0};
    if (format == LINES_AS_STEPS)
        search_steps(&search, offset);
    else if (format == LINES_AS_RANGES)
        search_ranges(&search, offset);
    else
        search_locations(&search, offset);
    table->end = search.rest.start;
    /* A module starts with an instruction on line 0. */
    return search.line > 0 && search.line <= INT32_MAX ? (uint32_t)search.line : first_line;
}
