/* Each test_NAME.c defines one suite. */
#pragma once

#include <check.h>

Suite *advice_suite(void);
Suite *classify_suite(void);
Suite *clocks_suite(void);
Suite *energy_suite(void);
Suite *facts_suite(void);
Suite *filters_suite(void);
Suite *formats_suite(void);
Suite *groups_suite(void);
Suite *machine_suite(void);
Suite *names_suite(void);
Suite *outline_suite(void);
Suite *random_outlines_suite(void);
Suite *random_names_suite(void);
Suite *shapes_suite(void);
Suite *shuffle_suite(void);
Suite *small_accesses_suite(void);
Suite *settings_suite(void);
Suite *stopped_suite(void);
Suite *words_suite(void);

/* A suite of one case. Each test runs once for each seed, which it finds in `_i`. */
Suite *suite_of(const char *name, const TTest *const *tests, size_t count, int seeds);

#define SUITE(name, seeds, ...)                                             \
    Suite *name##_suite(void)                                               \
    {                                                                       \
        const TTest *tests[] = {__VA_ARGS__};                               \
        return suite_of(#name, tests, sizeof tests / sizeof *tests, seeds); \
    }
