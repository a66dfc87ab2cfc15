#include "analyzer/names/naming.h"
#include "tests/unit/units.h"

struct example {
    const char *full;
    const char *expected; /* NULL if it is defined and never entered */
    const char *file;
    uint32_t line;
    const char *linkage; /* by default one that says no more than "C++" */
    unsigned traits;
    bool is_sampled;
    enum region_type type;
};

static void name_trees(struct calltree *calls, struct calltree *samples)
{
    g_autoptr(GPtrArray) trees = g_ptr_array_new();
    g_ptr_array_add(trees, calls);
    g_ptr_array_add(trees, samples);
    g_autoptr(SourceSearch) sources = source_search_create();
    name_regions(trees, sources);
}

static const struct region *add_example(struct calltree *tree, const struct example *example)
{
    const char *linkage = example->linkage             ? example->linkage
                          : strchr(example->full, '(') ? "_Z"
                                                       : example->full;
    const struct region *region = calltree_region(
        tree, &(struct region){.type = example->type,
                               .traits = example->traits,
                               .line = example->line,
                               .name = (char *)example->full,
                               .linkage = (char *)linkage,
                               .file = (char *)(example->file ? example->file : "")});
    if (example->expected)
        calltree_child(tree, tree->root, region);
    return region;
}

static void check_examples(const struct example *examples, size_t count)
{
    struct calltree trees[2];
    calltree_init(&trees[0]);
    calltree_init(&trees[1]);
    g_autoptr(GPtrArray) regions = g_ptr_array_new();
    for (const struct example *example = examples; example < examples + count; example++)
        g_ptr_array_add(regions, (void *)add_example(&trees[example->is_sampled], example));
    name_trees(&trees[0], &trees[1]);
    for (size_t index = 0; index < count; index++) {
        g_autofree char *name = region_short_name(regions->pdata[index]);
        if (examples[index].expected)
            ck_assert_str_eq(name, examples[index].expected);
    }
    calltree_deinit(&trees[0]);
    calltree_deinit(&trees[1]);
}

/* The examples of one call are the functions of one run. */
#define CHECK_RUN(...)                                    \
    check_examples((const struct example[]){__VA_ARGS__}, \
                   sizeof((const struct example[]){__VA_ARGS__}) / sizeof(struct example))

START_TEST(a_name_alone_keeps_only_its_class)
{
    CHECK_RUN(
        {"void physics::Cache<std::map<int, long>, 3>::rebuild(int)", "Cache::rebuild"},
        {"LAMMPS_NS::PairLJCut::compute(int, int)", "PairLJCut::compute"},
        {"physics::solvers::relax(double*)", "relax"}, {"physics::mesh::mesh(int)", "mesh::mesh"},
        {"physics::mesh::refine()", "mesh::refine"},
        {"(anonymous namespace)::Pool::~Pool()", "Pool::~Pool"},
        {"io::title[abi:cxx11](int)", "title"},
        {"std::enable_if<((3)>(2)), int>::type pick<3>()", "pick"},
        {"Grid<int (*)()>::operator()(int (*)(char)) const", "Grid::operator()"},
        {"A& A::operator<< <int>(int)", "A::operator<<"},
        {"A::operator>(A const&) const", "A::operator>"}, {"A::operator->()", "A::operator->"},
        {"A::operator new[](unsigned long)", "A::operator new[]"},
        {"A::operator std::vector<int, std::allocator<int> >() const", "A::operator vector<...>"},
        {"A::operator unsigned int() const", "A::operator unsigned int"},
        {"operator\"\" _km(long double)", "operator\"\" _km"});
}
END_TEST

START_TEST(namesakes_show_what_differs)
{
    CHECK_RUN({"a::Stencil<float, 2>::apply(int)", "Stencil<float, 2>::apply"},
              {"a::Stencil<double, 3>::apply(int)", "Stencil<double, 3>::apply"},
              {"x::ocean::detail::step()", "ocean::detail::step"},
              {"x::ice::detail::step()", "ice::detail::step"}, {"x::air::step()", "air::step"},
              {"step", "step"}, {"G::at(int)", "G::at(int)"},
              {"G::at(int) const", "G::at(int) const"}, {"G::take() &", "G::take() &"},
              {"G::take() &&", "G::take() &&"}, {"on(void (*)(int))", "on(void (*)(int))"},
              {"on()", "on()"}, {"void f<a::X>()", "f<a::X>"}, {"void f<b::X>()", "f<b::X>"},
              {"bool A::operator< <int>(int)", "A::operator< <int>"},
              {"bool A::operator< <long>(long)", "A::operator< <long>"},
              {"put(std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> "
               "> const&)",
               "put(string const&)"},
              {"put(std::vector<int, std::allocator<int> >&)", "put(vector<int>&)"});
}
END_TEST

#define POLICY \
    "Kokkos::RangePolicy<Kokkos::OpenMP, Kokkos::Schedule<Kokkos::Static>, unsigned long>"
#define NESTED(core) \
    "Product<Transposed<Product<Transposed<Product<" core ", Dense>>, Dense>>, Dense>"

START_TEST(long_arguments_are_elided_around_the_difference)
{
    CHECK_RUN({"For<" POLICY ", View<" POLICY ", float>, int>::run()",
               "For<..., View<..., float>, ...>::run"},
              {"For<" POLICY ", View<" POLICY ", double>, int>::run()",
               "For<..., View<..., double>, ...>::run"},
              {"void eval<" NESTED(NESTED("float")) ">()",
               "eval<...Transposed<Product<float, Dense>>...>"},
              {"void eval<" NESTED(NESTED("double")) ">()",
               "eval<...Transposed<Product<double, Dense>>...>"});
}
END_TEST

START_TEST(python_s_names_lose_the_functions_around_them)
{
    CHECK_RUN({"outer.<locals>.inner", "inner", "/a.py", 2},
              {"make.<locals>.Grid.relax", "Grid.relax", "/a.py", 6},
              {"timed.<locals>.wrapper", "wrapper (a.py:10)", "/a.py", 10},
              {"logged.<locals>.wrapper", "wrapper (a.py:14)", "/a.py", 14},
              {"Grid.step.<locals>.<lambda>", "lambda in Grid.step (a.py:20)", "/a.py", 20},
              {"f.<locals>.<lambda>.<locals>.<genexpr>", "generator in f (a.py:24)", "/a.py", 24},
              {"<listcomp>", "comprehension (a.py:30)", "/a.py", 30},
              {"<module>", "<module>", "/a.py", 1});
}
END_TEST

START_TEST(lambdas_have_their_function_and_line)
{
    CHECK_RUN({"Sim::step(int)::{lambda(int)#1}::operator()(int) const",
               "lambda in Sim::step (a.cpp:4)", "/a.cpp", 4},
              {"Sim::step(int)::{lambda()#2}::operator()() const",
               "lambda #2 in Sim::step (a.cpp:5)", "/a.cpp", 5},
              {"Sim::step(int)::{lambda()#3}::operator()() const",
               "lambda #3 in Sim::step (a.cpp:5)", "/a.cpp", 5},
              {"main::$_3::operator()(int) const", "lambda in main (a.cpp:9)", "/a.cpp", 9},
              {"main::$_3::operator()(int) const::{lambda()#1}::operator()() const",
               "lambda in lambda in main (a.cpp:9)", "/a.cpp", 9},
              {"void each<main::{lambda(int)#1}>(main::{lambda(int)#1})", "each<main::lambda#1>"},
              {"void each<main::{lambda(int)#2}>(main::{lambda(int)#2})", "each<main::lambda#2>"});
}
END_TEST

START_TEST(places_tell_the_rest_apart)
{
    CHECK_RUN({"init", "init (a.c)", "/src/a.c", 3}, {"init", "init (ice/b.c)", "/src/ice/b.c", 3},
              {"init", "init (air/b.c)", "/src/air/b.c", 3},
              {"init", "init (a.c)", "/src/a.c", 7, .traits = TRAIT_CALLER},
              {"__init__", "__init__ (m.py:2)", "/m.py", 2},
              {"__init__", "__init__ (m.py:8)", "/m.py", 8}, {"hash", "hash", "/src/a.c", 20},
              {"hash", "hash (table.c)", "/libc/table.c", 1, .traits = TRAIT_LIBRARY});
}
END_TEST

START_TEST(one_function_has_one_name_in_both_trees)
{
    CHECK_RUN({"a::solve(int)", "a::solve", "/a.cpp", 3},
              {"a::solve(int)", "a::solve", "/vector.h", 90, .traits = TRAIT_CALLER},
              {"a::solve(int)", "a::solve", "/a.cpp", 5, .is_sampled = true},
              {"solve", "a::solve", "/a.cpp", 3, .traits = TRAIT_INLINED, .is_sampled = true},
              {"b::solve(int)", "b::solve", "/b.cpp", 3, .is_sampled = true},
              {"a::idle(int)", "idle"}, {"b::idle(int)", NULL});
}
END_TEST

START_TEST(an_inlined_function_is_one_with_its_openmp_bodies)
{
    CHECK_RUN(
        {"!$omp parallel @a.cpp:15", "parallel region in solve", "/a.cpp", 15, .type = TYPE_OMP},
        {"solve(int)", "solve", "/a.cpp", 15, .is_sampled = true},
        {"solve", "solve", "/a.cpp", 10, .traits = TRAIT_INLINED, .is_sampled = true},
        {"norm", "norm", "/a.cpp", 30, .traits = TRAIT_INLINED, .is_sampled = true},
        {"norm(double)", "norm(double)", "/a.cpp", 35, .is_sampled = true});
}
END_TEST

START_TEST(a_construct_may_name_its_function_itself)
{
    CHECK_RUN({"!$omp barrier @a.cpp:5", "OpenMP barrier in relax", "/a.cpp", 5,
               "!$omp barrier in _ZN4grid5relaxEi", .type = TYPE_OMP},
              {"!$omp task @a.cpp:25", "OpenMP task in a::f", "/a.cpp", 25,
               "!$omp task in _ZN1a1fEv", .type = TYPE_OMP},
              {"a::f()", "a::f", "/a.cpp", 20, "_ZN1a1fEv"}, {"b::f()", "b::f"},
              {"!$omp for @b.c:9", "OpenMP loop (b.c:9)", .type = TYPE_OMP});
}
END_TEST

START_TEST(other_tools_and_languages)
{
    CHECK_RUN({"int main(int, char**)", "main", .linkage = "main"},
              {"T sum(T) [with T = int]", "sum<int>", .linkage = "_Z3sumIiET_S0_"},
              {"T sum(T) [with T = long]", "sum<long>", .linkage = "_Z3sumIlET_S0_"},
              {"void (*pick<int>(int))(int)", "pick", .linkage = "_Z4pickIiEPFviET_"},
              {"grid::relax", "relax", .linkage = "__grid_MOD_relax"},
              {"ice::init", "ice::init", .linkage = "__ice_MOD_init"},
              {"air_mp_init_", "air::init"}, {"swap_", "swap"}, {"MAIN__", "main program"},
              {"c_style_", "c_style_", "/a.c", 1}, {"dgemm_", "dgemm_"}, {"dgemm", "dgemm"});
}
END_TEST

START_TEST(what_is_no_declaration_stays_as_it_is)
{
    CHECK_RUN({"read input(file)", "read input(file)", .linkage = "read input(file)"},
              {"phase::one", "phase::one"}, {"<module>", "<module>"},
              {"broken<(int", "broken<(int"}, {"libm.so.6+0x1234", "libm.so.6+0x1234"});
}
END_TEST

SUITE(names, 1, a_name_alone_keeps_only_its_class, namesakes_show_what_differs,
      python_s_names_lose_the_functions_around_them,
      long_arguments_are_elided_around_the_difference, lambdas_have_their_function_and_line,
      places_tell_the_rest_apart, one_function_has_one_name_in_both_trees,
      an_inlined_function_is_one_with_its_openmp_bodies, a_construct_may_name_its_function_itself,
      other_tools_and_languages, what_is_no_declaration_stays_as_it_is)

#define PICK(random, ...)                                  \
    ((const char *const[]){__VA_ARGS__})[g_rand_int_range( \
        random, 0, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]

static void append_list(GString *text, GRand *random, const char *brackets, int depth)
{
    g_string_append_c(text, brackets[0]);
    for (int left = g_rand_int_range(random, 1, 4); left > 0; left--) {
        g_string_append(text, PICK(random, "int", "a::Matrix", "b::Matrix", "std::allocator",
                                   "f(int)::{lambda()#1}", "AVeryLongNameOfAPolicy"));
        if (depth && g_rand_boolean(random))
            append_list(text, random, PICK(random, "<>", "<>", "()"), depth - 1);
        g_string_append(text, left > 1 ? ", " : PICK(random, "", " const&", " "));
    }
    g_string_append_c(text, brackets[1]);
}

static void append_function(GString *text, GRand *random)
{
    g_string_append(text, PICK(random, "", "a::", "b::a::", "(anonymous namespace)::", "void "));
    g_string_append(text, PICK(random, "Grid", "grid"));
    if (g_rand_boolean(random))
        append_list(text, random, "<>", 4);
    g_string_append(text, PICK(random, "::f", "::f[abi:cxx11]", "::operator<<", "::operator()",
                               "::operator>", "::operator int", "::g()::$_1::operator()"));
    append_list(text, random, "()", 1);
    g_string_append(text, PICK(random, "", " const"));
}

static void damage(GString *text, GRand *random)
{
    for (int left = g_rand_int_range(random, 1, 4); left > 0; left--) {
        int at = g_rand_int_range(random, 0, (int)text->len + 1);
        if (g_rand_boolean(random))
            g_string_insert(text, at,
                            PICK(random, "<", ">", "(", ")", "{", "}", "[", ",", "::", " ", "~",
                                 "operator", "operator ", "\"\"", "->", "\xc3\xa9", "#", "[abi:"));
        else
            g_string_erase(text, at, g_rand_int_range(random, 0, (int)text->len - at + 1));
    }
}

START_TEST(distinct_names_stay_distinct)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    struct calltree trees[2];
    calltree_init(&trees[0]);
    calltree_init(&trees[1]);
    for (int count = 0; count < 300; count++) {
        g_autoptr(GString) text = g_string_new("");
        append_function(text, random);
        if (count % 3 == 0)
            damage(text, random);
        add_example(&trees[0], &(struct example){text->str, "", "/a.cpp", 1 + count % 2, "_Z"});
    }
    name_trees(&trees[0], &trees[1]);
    g_autoptr(GHashTable) meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const struct region, region, trees[0].regions) {
        char *name = region_short_name(region);
        const char *meaning = g_hash_table_lookup(meanings, name);
        ck_assert_str_eq(meaning ? meaning : region->name, region->name);
        ck_assert(g_utf8_validate(name, -1, NULL) && (*name || !*region->name));
        g_hash_table_insert(meanings, name, region->name);
    }
    calltree_deinit(&trees[0]);
    calltree_deinit(&trees[1]);
}
END_TEST

SUITE(random_names, 30, distinct_names_stay_distinct)
