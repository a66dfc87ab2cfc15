#include "runtime/support/quantities.h"

#include <string.h>
#include <strings.h>

enum { LARGE_NUMBER = 1 << 24 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Reads a decimal number, in billionths, whatever the locale. Returns the rest, or NULL. */
static const char *read_decimal(const char *text, unsigned __int128 *billionths)
{
    size_t digits = 0;
    for (*billionths = 0; is_digit(*text); text++, digits++)
        *billionths = *billionths * 10 + (*text - '0');
    if (digits > 15)
        return NULL;
    *billionths *= 1000000000;
    if (*text == '.')
        for (uint64_t weight = 100000000; is_digit(*++text); weight /= 10, digits++)
            *billionths += (unsigned __int128)weight * (*text - '0');
    return digits ? text + strspn(text, BLANKS) : NULL;
}

bool size_parse(const char *text, uint64_t *bytes)
{
    static const char units[] = "kmgt";
    unsigned __int128 value;
    const char *rest = read_decimal(text, &value);
    if (!rest)
        return false;
    const char *unit = *rest ? strchr(units, *rest | 0x20) : NULL;
    if (unit) {
        value <<= 10 * (unit - units + 1);
        rest += strcasecmp(rest + 1, "ib") == 0 ? 2 : 1;
    }
    value /= 1000000000;
    if ((*rest && strcasecmp(rest, "b") != 0) || value == 0 || value > INT64_MAX)
        return false;
    *bytes = (uint64_t)value;
    return true;
}

bool seconds_parse(const char *text, uint64_t *ns)
{
    static const struct {
        const char *name;
        uint32_t per_second;
    } units[] = {{"", 1},         {"s", 1},        {"ms", 1000},
                 {"us", 1000000}, {"µs", 1000000}, {"ns", 1000000000}};
    unsigned __int128 value;
    const char *rest = read_decimal(text, &value);
    for (size_t unit = 0; rest && unit < sizeof units / sizeof *units; unit++)
        if (strcasecmp(rest, units[unit].name) == 0 &&
            value / units[unit].per_second <= INT64_MAX) {
            *ns = (uint64_t)(value / units[unit].per_second);
            return true;
        }
    return false;
}

const char *whole_number_read(const char *text, uint32_t *number)
{
    text += strspn(text, BLANKS);
    if (!is_digit(*text))
        return NULL;
    for (*number = 0; is_digit(*text) && *number < LARGE_NUMBER; text++)
        *number = *number * 10 + (*text - '0');
    return text + strspn(text, BLANKS);
}
