#include "tests/unit/units.h"

Suite *suite_of(const char *name, const TTest *const *tests, size_t count, int seeds)
{
    Suite *suite = suite_create(name);
    TCase *cases = tcase_create(name);
    for (size_t index = 0; index < count; index++)
        tcase_add_loop_test(cases, tests[index], 0, seeds);
    suite_add_tcase(suite, cases);
    return suite;
}

int main(void)
{
    SRunner *runner = srunner_create(filters_suite());
    srunner_add_suite(runner, advice_suite());
    srunner_add_suite(runner, classify_suite());
    srunner_add_suite(runner, clocks_suite());
    srunner_add_suite(runner, energy_suite());
    srunner_add_suite(runner, facts_suite());
    srunner_add_suite(runner, formats_suite());
    srunner_add_suite(runner, groups_suite());
    srunner_add_suite(runner, machine_suite());
    srunner_add_suite(runner, names_suite());
    srunner_add_suite(runner, outline_suite());
    srunner_add_suite(runner, random_outlines_suite());
    srunner_add_suite(runner, random_names_suite());
    srunner_add_suite(runner, shapes_suite());
    srunner_add_suite(runner, shuffle_suite());
    srunner_add_suite(runner, small_accesses_suite());
    srunner_add_suite(runner, settings_suite());
    srunner_add_suite(runner, stopped_suite());
    srunner_add_suite(runner, words_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed > 0;
}
