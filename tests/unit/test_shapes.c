#include <math.h>

#include "analyzer/steps/shapes.h"
#include "tests/unit/units.h"

static const double STEP = 0.002;
static const double LEAST_OUTLIER = 0.025;

/* A busy machine: jitter, lost time slices, and spells in which the core is slower. */
static GArray *noisy_series(int seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GArray *values = g_array_new(false, false, sizeof(double));
    double speed = 1;
    for (int count = g_rand_int_range(random, 400, 3000); count > 0; count--) {
        if (g_rand_int_range(random, 0, 300) == 0)
            speed = speed > 1 ? 1 : 1.1;
        double value = STEP * speed * (1 - 0.03 * log(1 - g_rand_double(random)));
        value += g_rand_int_range(random, 0, 40) ? 0 : g_rand_double_range(random, 0, 0.012);
        g_array_append_val(values, value);
    }
    return values;
}

#define AT(index) g_array_index(values, double, index)

static GArray *shapes_of(const GArray *values)
{
    GArray *shapes = find_shapes(&AT(0), values->len, true, LEAST_OUTLIER);
    /* A lost time slice may fall into the first step. */
    if (shapes->len && g_array_index(shapes, struct shape, 0).kind == SHAPE_WARM_UP)
        g_array_remove_index(shapes, 0);
    return shapes;
}

static struct shape only_shape(const GArray *values, enum shape_kind kind)
{
    g_autoptr(GArray) shapes = shapes_of(values);
    ck_assert_uint_eq(shapes->len, 1);
    ck_assert_int_eq(g_array_index(shapes, struct shape, 0).kind, kind);
    return g_array_index(shapes, struct shape, 0);
}

START_TEST(noise_has_no_shape)
{
    g_autoptr(GArray) values = noisy_series(_i);
    g_autoptr(GArray) shapes = shapes_of(values);
    ck_assert_uint_eq(shapes->len, 0);
    size_t first;
    size_t end;
    ck_assert(!find_concentration(&AT(0), values->len, &first, &end));
}
END_TEST

START_TEST(a_period_is_found_in_noise)
{
    g_autoptr(GArray) values = noisy_series(_i);
    size_t period = 3 + _i;
    for (size_t index = period - 1; index < values->len; index += period)
        AT(index) += 0.02;
    struct shape shape = only_shape(values, SHAPE_PERIODIC);
    ck_assert_uint_eq(shape.period, period);
    ck_assert_uint_eq(shape.first, period - 1);
    ck_assert_double_eq_tol(shape.level - shape.usual, 0.02, 0.004);
}
END_TEST

START_TEST(a_trend_is_found_in_noise)
{
    g_autoptr(GArray) values = noisy_series(_i);
    for (size_t index = 0; index < values->len; index++)
        AT(index) += 0.8 * STEP * (double)index / values->len;
    struct shape shape = only_shape(values, SHAPE_TREND);
    ck_assert_double_eq_tol(shape.level / shape.usual, 1.7, 0.2);
}
END_TEST

START_TEST(a_spell_and_an_outlier_are_found_in_noise)
{
    g_autoptr(GArray) values = noisy_series(_i);
    size_t place = values->len / 2 + _i;
    AT(place) += 0.2;
    struct shape shape = only_shape(values, SHAPE_OUTLIER);
    ck_assert(shape.first == place && shape.end == place + 1);
    AT(place) -= 0.2;
    for (size_t index = 100; index < 200; index++)
        AT(index) += 4 * STEP;
    shape = only_shape(values, SHAPE_SPELL);
    ck_assert_double_eq_tol((double)shape.first, 100, 5);
    ck_assert_double_eq_tol((double)shape.end, 200, 5);
}
END_TEST

START_TEST(any_series_gives_shapes_within_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    double values[40];
    size_t count = _i % G_N_ELEMENTS(values);
    for (size_t index = 0; index < count; index++)
        values[index] = g_rand_boolean(random) ? 0 : g_rand_int_range(random, 0, 1 + _i % 7);
    g_autoptr(GArray) shapes = find_shapes(values, count, true, 0);
    FOR_EACH_IN (const struct shape, shape, shapes)
        ck_assert(shape->first < shape->end && shape->end <= count && shape->excess > 0);
}
END_TEST

SUITE(shapes, 80, noise_has_no_shape, a_period_is_found_in_noise, a_trend_is_found_in_noise,
      a_spell_and_an_outlier_are_found_in_noise, any_series_gives_shapes_within_it)
