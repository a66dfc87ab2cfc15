#include "analyzer/explain/words.h"

#include <math.h>

enum { MOST_RANGES = 6 };

static struct phrase phrase_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

static struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

static struct phrase three_digits(double value, const char *unit)
{
    return phrase_of("%.*f %s",
                     fabs(value) >= 99.95 || value == 0 ? 0
                     : fabs(value) >= 9.995             ? 1
                                                        : 2,
                     value, unit);
}

struct phrase seconds_text(double seconds)
{
    double size = fabs(seconds);
    return size >= 0.9995 || size == 0 ? three_digits(seconds, "s")
           : size >= 0.9995e-3         ? three_digits(seconds * 1e3, "ms")
           : size >= 0.9995e-6         ? three_digits(seconds * 1e6, "us")
                                       : three_digits(seconds * 1e9, "ns");
}

struct phrase bytes_text(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    return unit ? three_digits(bytes, units[unit]) : phrase_of("%.0f B", bytes);
}

struct phrase exact_bytes_text(uint64_t bytes)
{
    struct phrase exact = count_of(bytes, "byte");
    return bytes < 1000 ? exact : phrase_of("%s (%s)", bytes_text((double)bytes).text, exact.text);
}

struct phrase percent_text(double fraction)
{
    return fraction > 0 && fraction < 0.0005
               ? phrase_of("under 0.1%%")
               : phrase_of("%.*f%%", fraction > 0 && fraction < 0.0995, 100 * fraction);
}

struct phrase number_text(uint64_t number)
{
    struct phrase digits = phrase_of("%" G_GUINT64_FORMAT, number);
    struct phrase grouped = {0};
    char *out = grouped.text;
    for (const char *digit = digits.text; *digit; digit++) {
        *out++ = *digit;
        if (digit[1] && strlen(digit + 1) % 3 == 0)
            *out++ = ',';
    }
    return grouped;
}

struct phrase count_of(uint64_t count, const char *noun)
{
    return phrase_of("%s %s%s", number_text(count).text, noun, count == 1 ? "" : "s");
}

struct phrase setting_text(uint64_t bytes)
{
    int shift = bytes > 16 << 20 ? 20 : 10;
    return phrase_of("%" G_GUINT64_FORMAT "%s", (bytes + (1 << shift) - 1) >> shift,
                     shift == 20 ? "MB" : "kB");
}

char *ranks_text(const GArray *ranks)
{
    const uint32_t *all = (const uint32_t *)ranks->data;
    GString *text = g_string_new(ranks->len == 1 ? "rank " : "ranks ");
    for (unsigned index = 0, ranges = 0; index < ranks->len; ranges++) {
        unsigned last = index;
        while (last + 1 < ranks->len && all[last + 1] == all[last] + 1)
            last++;
        last = last - index < 3 ? index : last;
        bool is_cut = ranges == MOST_RANGES && last + 1 < ranks->len;
        if (index > 0)
            g_string_append(text, is_cut || last + 1 == ranks->len ? " and " : ", ");
        if (is_cut) {
            g_string_append_printf(text, "%s more", number_text(ranks->len - index).text);
            break;
        }
        g_string_append_printf(text, "%u", all[index]);
        if (last > index)
            g_string_append_printf(text, "-%u", all[last]);
        index = last + 1;
    }
    return g_string_free(text, false);
}

char *list_text(const GPtrArray *texts)
{
    GString *list = g_string_new("");
    for (unsigned index = 0; index < texts->len; index++)
        g_string_append(g_string_append(list, !index                   ? ""
                                              : index + 1 < texts->len ? ", "
                                                                       : " and "),
                        texts->pdata[index]);
    return g_string_free(list, false);
}

char *capitalised(char *text)
{
    *text = g_ascii_toupper(*text);
    return text;
}

char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *shown = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character) || g_unichar_type(character) == G_UNICODE_FORMAT)
            g_string_append_printf(shown, "\\u%04x", character);
        else
            g_string_append_unichar(shown, character);
    }
    return g_string_free(shown, false);
}

char *shell_word(const char *text)
{
    bool is_plain = *text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./")];
    return is_plain ? g_strdup(text) : g_shell_quote(text);
}
