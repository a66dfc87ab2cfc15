
#include "analyzer/explain/words.h"
#include "analyzer/run/regions.h"
#include "tests/unit/units.h"

START_TEST(figures_have_three_digits_and_a_unit)
{
    struct phrase phrases[] = {seconds_text(12.44), seconds_text(0.9996), seconds_text(0.00123),
                               bytes_text(1500),    number_text(1234567), setting_text(4097),
                               count_of(1, "rank")};
    const char *expected[] = {"12.4 s",    "1.00 s", "1.23 ms", "1.50 kB",
                              "1,234,567", "5kB",    "1 rank"};
    for (size_t index = 0; index < G_N_ELEMENTS(phrases); index++)
        ck_assert_str_eq(phrases[index].text, expected[index]);
}
END_TEST

START_TEST(ranks_are_listed_in_ranges)
{
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    g_array_append_vals(ranks, (uint32_t[]){0, 1, 4, 5, 6, 7, 9}, 7);
    g_autofree char *some = ranks_text(ranks);
    ck_assert_str_eq(some, "ranks 0, 1, 4-7 and 9");
    for (uint32_t rank = 20; rank < 40; rank += 2)
        g_array_append_val(ranks, rank);
    g_autofree char *many = ranks_text(ranks);
    ck_assert_str_eq(many, "ranks 0, 1, 4-7, 9, 20, 22 and 8 more");
}
END_TEST

START_TEST(names_are_shortened_and_made_harmless)
{
    struct region method = {.name = "Grid<int (*)()>::operator()(int (*)(char)) const",
                            .linkage = "_Z"};
    g_autofree char *name = region_short_name(&method);
    ck_assert_str_eq(name, "Grid<int (*)()>::operator()");
    g_autofree char *shown = printable("a\033[2J\xff\n");
    ck_assert_str_eq(shown, "a\\u001b[2J\xef\xbf\xbd\\u000a");
}
END_TEST

SUITE(words, 1, figures_have_three_digits_and_a_unit, ranks_are_listed_in_ranges,
      names_are_shortened_and_made_harmless)
