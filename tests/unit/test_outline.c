#include "compiler-wrapper/outline.h"
#include "tests/unit/units.h"

/* The lines of GCC 12's dumps that matter, for a function of a Fortran module and its caller. */
static const char dumps[] =
    ";; Function norm (__m_MOD_norm, funcdef_no=0, decl_uid=9, cgraph_uid=1, symbol_order=3)\n"
    "  [m.f90:4:8] s = 0.0;\n"
    ";; Function sweep (__m_MOD_sweep, funcdef_no=1, decl_uid=12, cgraph_uid=2, symbol_order=4)\n"
    ";; Function __m_MOD_norm (__m_MOD_norm, funcdef_no=0, decl_uid=9, cgraph_uid=1)\n"
    ";; 2 loops found\n"
    "  loop iterations heuristics of edge 4->5: 25.00%\n"
    ";; Function __m_MOD_norm (__m_MOD_norm, funcdef_no=0, decl_uid=9, cgraph_uid=1)\n"
    "IPA function summary for __m_MOD_norm/3 inlinable fp_expression\n"
    "  global time:     40.000000\n"
    "  self size:       14\n"
    "  self stack:      16\n"
    "  calls:\n"
    "    memset/42 function body not available\n"
    "      freq:0.50 loop depth: 0 size: 3 time: 12\n"
    "  memset (x_2(D), 0, 24);\n"
    ";; Function __m_MOD_sweep (__m_MOD_sweep, funcdef_no=1, decl_uid=12, cgraph_uid=2)\n"
    ";; 2 loops found\n"
    ";; Function __m_MOD_sweep (__m_MOD_sweep, funcdef_no=1, decl_uid=12, cgraph_uid=2)\n"
    "IPA function summary for __m_MOD_sweep/4\n"
    "  calls:\n"
    "    __m_MOD_norm/3 function not considered for inlining\n"
    "      freq:8.09 loop depth: 1 size: 3 time: 12 callee size: 7 stack: 0\n"
    "    indirect call loop depth: 0 freq:1.00 size: 4 time: 16\n";

static const struct outline_call *call_of(const struct outline_function *function, size_t index)
{
    ck_assert_uint_lt(index, function->calls->len);
    return &g_array_index(function->calls, struct outline_call, index);
}

START_TEST(the_three_dumps_of_a_function_are_joined)
{
    g_autoptr(GPtrArray) functions = outline_new();
    g_autofree char *text = g_strdup(dumps);
    outline_read(functions, text);
    ck_assert_uint_eq(functions->len, 2);
    const struct outline_function *norm = functions->pdata[0];
    const struct outline_function *sweep = functions->pdata[1];
    ck_assert_str_eq(norm->name, "norm");
    ck_assert_str_eq(norm->file, "m.f90");
    ck_assert_double_eq(norm->cycles, 40 + 2 + 3);
    ck_assert_uint_eq(norm->size, 14);
    ck_assert(norm->is_inlinable && !norm->is_open_ended);
    ck_assert_str_eq(call_of(norm, 0)->name, "memset");
    ck_assert_double_eq(call_of(norm, 0)->frequency, 0.5);
    ck_assert(!sweep->is_inlinable && sweep->is_open_ended);
    ck_assert(call_of(sweep, 0)->callee == norm && call_of(sweep, 0)->is_in_loop);
    ck_assert(!call_of(sweep, 1)->callee && !call_of(sweep, 1)->is_in_loop);
}
END_TEST

START_TEST(damaged_dumps_give_calls_within_their_own_source)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(GPtrArray) functions = outline_new();
    g_autofree char *whole = g_strdup(dumps);
    outline_read(functions, whole);
    g_autofree char *text = g_strdup(dumps);
    for (int change = 0; change < 20; change++)
        text[g_rand_int_range(random, 0, sizeof dumps - 1)] =
            dumps[g_rand_int_range(random, 0, sizeof dumps)];
    outline_read(functions, text);
    ck_assert_uint_ge(functions->len, 2);
    for (size_t index = 2; index < functions->len; index++) {
        const struct outline_function *function = functions->pdata[index];
        for (size_t call = 0; call < function->calls->len; call++) {
            const struct outline_function *callee = call_of(function, call)->callee;
            unsigned place = 0;
            ck_assert(!callee || (g_ptr_array_find(functions, callee, &place) && place >= 2));
        }
    }
}
END_TEST

SUITE(outline, 1, the_three_dumps_of_a_function_are_joined)
SUITE(random_outlines, 100, damaged_dumps_give_calls_within_their_own_source)
