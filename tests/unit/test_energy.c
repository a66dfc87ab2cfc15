/* The reading of energy counters: their files, wraps and resets. */
#include <glib.h>
#include <glib/gstdio.h>

#include "runtime/attendant/energy_files.h"
#include "runtime/support/removal.h"
#include "tests/unit/units.h"

#define JOULE UINT64_C(1000000)
#define RANGE (65536 * JOULE)

static struct energy_record records[MOST_FILE_COUNTERS];

/* A tick is a millisecond. */
static struct clock_reading at(uint64_t milliseconds)
{
    return (struct clock_reading){milliseconds, milliseconds * 1000000};
}

static struct energy_tally tally_of(uint64_t range)
{
    *records = (struct energy_record){.devices = 1, .update_ns = 1000000};
    return (struct energy_tally){records, 2000, {range}};
}

static void add(struct energy_tally *tally, uint64_t milliseconds, uint64_t microjoules)
{
    energy_tally_add(tally, &microjoules, at(milliseconds));
}

static void assert_counted(const struct energy_record *record, uint64_t joules,
                           uint64_t milliseconds, uint32_t faults)
{
    ck_assert_uint_eq(record->readings[record->latest].microjoules, joules * JOULE);
    ck_assert_uint_eq(record->readings[record->latest].counted_ticks, milliseconds);
    ck_assert_uint_eq(record->faults, faults);
}

START_TEST(a_long_run_keeps_its_sum_through_wraps_and_thinning)
{
    struct energy_tally tally = tally_of(RANGE);
    for (uint64_t step = 0; step <= 10000; step++)
        add(&tally, 1 + 250 * step, 100 * JOULE * step % RANGE);
    assert_counted(records, 1000000, 2500000, 0);
    ck_assert_uint_ge(records->count, ENERGY_POINTS / 2);
    ck_assert_uint_eq(records->points[0].ticks, 1);
    for (const struct energy_point *point = records->points + 1;
         point < records->points + records->count; point++) {
        ck_assert_uint_eq(point->microjoules, (point->ticks - 1) * 400000);
        ck_assert_uint_le(point->ticks - point[-1].ticks, 2500000 / (ENERGY_POINTS / 4));
    }
}

START_TEST(one_dead_dial_leaves_no_sum)
{
    struct energy_tally tally = tally_of(RANGE);
    records->devices = 2;
    for (uint64_t step = 0; step < 10; step++)
        energy_tally_add(&tally, (uint64_t[]){step * JOULE, JOULE}, at(100 * step));
    assert_counted(records, 0, 0, 0);
}

START_TEST(a_reset_is_no_wrap)
{
    for (uint64_t range = 0; range <= RANGE; range += RANGE) {
        struct energy_tally tally = tally_of(range);
        add(&tally, 0, 30000 * JOULE);
        add(&tally, 100, 30010 * JOULE);
        add(&tally, 200, 5 * JOULE);
        add(&tally, 300, 15 * JOULE);
        add(&tally, 400, 9000 * JOULE);
        assert_counted(records, 20, 200, ENERGY_RESET);
    }
}

START_TEST(a_sleep_that_could_hide_a_wrap_is_not_counted)
{
    struct energy_tally tally = tally_of(RANGE);
    add(&tally, 0, 0);
    add(&tally, 30000, 3000 * JOULE);
    add(&tally, 90000, 9000 * JOULE);
    assert_counted(records, 3000, 30000, ENERGY_MAY_HAVE_WRAPPED);
}

START_TEST(a_counter_that_stands_still_is_not_taken_for_no_power)
{
    struct energy_tally tally = tally_of(0);
    for (uint64_t time = 0; time < 10000; time += 100)
        add(&tally, time, time < 5000 ? 0 : 5000 * JOULE);
    assert_counted(records, 5000, 5000, 0);
}

static char *root;
static struct energy_files files;

static void put(const char *folder, const char *name, const char *text)
{
    if (!root)
        root = g_dir_make_tmp("energy [*] XXXXXX", NULL);
    g_autofree char *parent = g_strconcat(root, folder, NULL);
    g_autofree char *path = g_build_filename(parent, name, NULL);
    g_mkdir_with_parents(parent, 0700);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    fclose(file);
}

static void put_zone(const char *zone, const char *name, const char *value)
{
    put(zone, "name", name);
    put(zone, "max_energy_range_uj", "65536000000\n");
    put(zone, "energy_uj", value);
}

static void begin(void)
{
    memset(records, 0, sizeof records);
    energy_files_init(&files, root,
                      (struct energy_record *[]){records, records + 1, records + 2, records + 3});
    energy_files_read(&files, at(0));
}

static void end(void)
{
    energy_files_read(&files, at(1000));
    energy_files_deinit(&files);
    remove_tree(root);
    g_clear_pointer(&root, g_free);
}

START_TEST(dies_that_show_one_counter_count_once)
{
    put_zone(RAPL_ZONES "0", "package-0-die-0\n", "100000000\n");
    put_zone(RAPL_ZONES "1", "package-0-die-1\n", "100000400\n");
    put_zone(RAPL_ZONES "2", "package-0-die-2\n", "65530000000\n");
    begin();
    put(RAPL_ZONES "0", "energy_uj", "150000000\n");
    put(RAPL_ZONES "1", "energy_uj", "150000400\n");
    put(RAPL_ZONES "2", "energy_uj", "4000000\n");
    end();
    assert_counted(records, 60, 1000, 0);
}

START_TEST(more_zones_than_fit_give_no_sum)
{
    for (int zone = 0; zone <= MOST_DIALS; zone++) {
        g_autofree char *folder = g_strdup_printf(RAPL_ZONES "%d", zone);
        put_zone(folder, "package-0\n", "1\n");
    }
    begin();
    put(RAPL_ZONES "0", "energy_uj", "1000001\n");
    end();
    assert_counted(records, 0, 0, ENERGY_UNSUPPORTED);
}

START_TEST(only_a_whole_number_is_a_reading)
{
    static const char *const good[] = {"1500 J\n", "1500 J 1700000000000000 us\n"};
    static const char *const bad[] = {
        "",
        "\n",
        "1500",
        "-1500 J\n",
        "1500.5 J\n",
        "J\n",
        "\xff\xfe\n",
        "18446744073710 J\n",
        "999999999999999999999999999999999999999999999999999999999999999999999999 J\n"};
    for (size_t index = 0; index < G_N_ELEMENTS(good) + G_N_ELEMENTS(bad); index++) {
        bool is_good = index < G_N_ELEMENTS(good);
        const char *text = is_good ? good[index] : bad[index - G_N_ELEMENTS(good)];
        put(CRAY_FOLDER, "energy", "1000 J\n");
        put(CRAY_FOLDER, "raw_scan_hz", text);
        begin();
        put(CRAY_FOLDER, "energy", text);
        end();
        assert_counted(records, is_good ? 500 : 0, is_good ? 1000 : 0,
                       is_good ? 0 : ENERGY_UNREADABLE);
        ck_assert_uint_eq(records->update_ns, 100000000);
    }
}

SUITE(energy, 1, a_long_run_keeps_its_sum_through_wraps_and_thinning, a_reset_is_no_wrap,
      one_dead_dial_leaves_no_sum, a_sleep_that_could_hide_a_wrap_is_not_counted,
      a_counter_that_stands_still_is_not_taken_for_no_power, dies_that_show_one_counter_count_once,
      more_zones_than_fit_give_no_sum, only_a_whole_number_is_a_reading)
