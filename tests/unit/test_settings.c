#include <glib.h>

#include "runtime/core/settings.h"
#include "runtime/support/quantities.h"
#include "runtime/support/rank_lists.h"
#include "tests/unit/units.h"

static GString *problems;

static void keep_problem(const char *problem)
{
    g_string_append(problems, problem);
}

START_TEST(sizes_are_binary_in_any_case)
{
    static const struct {
        const char *text;
        uint64_t bytes; /* 0 if it is no size */
    } cases[] = {{"64MB", 64 << 20},
                 {"64m", 64 << 20},
                 {"1.5 gb", 3 << 29},
                 {"4097kB", 4097 << 10},
                 {"1GiB", 1 << 30},
                 {"100", 100},
                 {"", 0},
                 {"-1M", 0},
                 {"1,5G", 0},
                 {"12 parsecs", 0},
                 {"0", 0},
                 {"99999999999999999999T", 0}};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        uint64_t bytes = 0;
        ck_assert_int_eq(size_parse(cases[index].text, &bytes), cases[index].bytes > 0);
        ck_assert_uint_eq(bytes, cases[index].bytes);
    }
}
END_TEST

START_TEST(rank_lists_hold_their_ranks)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(_i);
    g_autoptr(GString) list = g_string_new("");
    uint64_t members = 0;
    for (int count = 0; count < 4; count++) {
        int first = g_rand_int_range(dice, 0, 50);
        int length = g_rand_int_range(dice, 1, 6);
        members |= ((1ull << length) - 1) << first;
        g_string_append_printf(list, "%s%d", count ? ", " : "", first);
        if (length > 1)
            g_string_append_printf(list, "-%d", first + length - 1);
    }
    ck_assert(rank_list_is_valid(list->str));
    for (uint32_t rank = 0; rank < 64; rank++)
        ck_assert_int_eq(rank_list_has(list->str, rank), members >> rank & 1);
    ck_assert(!rank_list_is_valid("3-1") && !rank_list_is_valid("1;2") &&
              !rank_list_is_valid("-1"));
}
END_TEST

START_TEST(ours_come_before_score_p_s_and_bad_values_are_named)
{
    g_setenv("SCOREP_TOTAL_MEMORY", "1G", true);
    g_setenv("WAITLINE_MEMORY", " 2M\r", true);
    g_setenv("SCOREP_ENABLE_TRACING", "False", true);
    g_setenv("WAITLINE_MAX_TRACE", "much", true);
    g_setenv("WAITLINE_ENERGY", "off", true);
    problems = g_string_new("");
    struct settings settings;
    settings_load(&settings, keep_problem);
    ck_assert_uint_eq(settings.memory_bytes, 2 << 20);
    ck_assert(!settings.energy.is_on);
    ck_assert_uint_eq(settings.mode, MODE_PROFILE);
    ck_assert_uint_eq(settings.max_trace_bytes, 1 << 30);
    ck_assert_str_eq(problems->str, "WAITLINE_MAX_TRACE=much: expected a size such as 1GB");
}
END_TEST

SUITE(settings, 4, sizes_are_binary_in_any_case, rank_lists_hold_their_ranks,
      ours_come_before_score_p_s_and_bad_values_are_named)
