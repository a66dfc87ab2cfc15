#include "analyzer/explain/small_accesses.h"

#include "analyzer/explain/words.h"

/* "5 million", "5.2 million", "48,000". */
static struct phrase calls_text(uint64_t calls)
{
    if (calls < 1000000)
        return number_text(calls);
    uint64_t unit = calls < 999950000 ? 1000000 : 1000000000;
    uint64_t tenths = (calls + unit / 20) / (unit / 10);
    struct phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%s%s%.*u %s", number_text(tenths / 10).text,
               tenths % 10 ? "." : "", tenths % 10 != 0, (unsigned)(tenths % 10),
               unit == 1000000 ? "million" : "billion");
    return phrase;
}

char *small_accesses_text(const struct small_accesses *accesses)
{
    enum io_direction direction = accesses->direction;
    g_autofree char *who = capitalised(ranks_text(accesses->ranks));
    bool is_one = accesses->ranks->len == 1;
    uint64_t mean = (accesses->bytes + accesses->calls / 2) / accesses->calls;
    return g_strdup_printf(
        "%s make%s %s %s of %s%s %s %s, which take %s%s%s.", who, is_one ? "s" : "",
        calls_text(accesses->calls).text, direction == IO_READ ? "reads" : "writes",
        mean * accesses->calls == accesses->bytes ? "" : "about ",
        count_of(MAX(mean, 1), "byte").text, direction == IO_READ ? "from" : "to",
        accesses->file_name, accesses->is_estimated ? "an estimated " : "",
        seconds_text(accesses->most_seconds).text, is_one ? "" : " on the slowest");
}

const char *small_accesses_advice(const struct small_accesses *accesses)
{
    return accesses->direction == IO_READ
               ? "read whole arrays in one call each, in binary if the file is text"
               : "gather the data, and write whole arrays in one call each, in binary if the "
                 "file is text";
}
