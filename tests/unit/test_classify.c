#include "analyzer/run/classify.h"
#include "tests/unit/units.h"

START_TEST(mpi_calls_are_known_by_their_whole_names)
{
    static const struct {
        const char *name;
        unsigned traits;
    } cases[] = {
        {"MPI_Barrier", TRAIT_COLLECTIVE},
        {"MPI_Ibcast", TRAIT_COLLECTIVE},
        {"MPI_Gatherv", TRAIT_COLLECTIVE},
        {"MPI_Exscan", TRAIT_COLLECTIVE},
        {"MPI_Allreduce_init", TRAIT_COLLECTIVE},
        {"MPI_Alltoall_c", TRAIT_COLLECTIVE},
        {"MPI_Ineighbor_alltoallw", TRAIT_COLLECTIVE | TRAIT_NEIGHBOURHOOD},
        {"MPI_Reduce_local", 0},
        {"MPI_Cancel", 0},
        {"MPI_Bsend", 0},
        {"MPI_Ssend", TRAIT_SEND_WAITS | TRAIT_SYNCHRONOUS},
        {"MPI_Ssend_c", TRAIT_SEND_WAITS | TRAIT_SYNCHRONOUS},
        {"MPI_Waitall", TRAIT_SEND_WAITS | TRAIT_COMPLETES},
        {"MPI_Waitany", TRAIT_SEND_WAITS | TRAIT_COMPLETES | TRAIT_NEEDS_ANY},
        {"MPI_Startall", TRAIT_RESTARTS},
        {"MPI_Comm_spawn", TRAIT_BLIND},
        {"MPI_Win_fence", 0},
        {"MPI_Session_init", TRAIT_INIT | TRAIT_SESSION | TRAIT_KEPT},
        {"MPI_Testsome", TRAIT_POLL | TRAIT_NEEDS_ANY},
        {"MPI_Improbe", TRAIT_POLL},
        {"MPI_Init_thread", TRAIT_INIT | TRAIT_KEPT},
        {"MPI_Initialized", 0},
        {"MPI_Finalize", TRAIT_FINALIZE | TRAIT_KEPT},
        {"MPI_Finalized", 0},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        ck_assert_msg(classify_name(TYPE_MPI, cases[index].name) == cases[index].traits, "%s",
                      cases[index].name);
    ck_assert_uint_eq(classify_name(TYPE_USER, "MPI_Barrier"), 0);
    ck_assert_uint_eq(classify_name(TYPE_USER, ".omp_outlined."), TRAIT_OUTLINED);
}
END_TEST

/* Else a region would stand in the tree twice, once from each. */
START_TEST(a_summary_and_a_trace_agree)
{
    static const struct {
        enum region_kind kind;
        OTF2_Paradigm paradigm;
        OTF2_RegionRole role;
        struct region expected;
    } cases[] = {
        {REGION_FUNCTION, OTF2_PARADIGM_COMPILER, OTF2_REGION_ROLE_FUNCTION, {.type = TYPE_USER}},
        {REGION_MPI, OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FILE_IO, {.type = TYPE_MPI}},
        {REGION_IO, OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO_METADATA, {.type = TYPE_IO}},
        {REGION_OMP_CRITICAL, OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_CRITICAL, {.type = TYPE_OMP}},
        {REGION_OMP_PARALLEL,
         OTF2_PARADIGM_OPENMP,
         OTF2_REGION_ROLE_PARALLEL,
         {.type = TYPE_OMP, .traits = TRAIT_PARALLEL}},
        {REGION_OMP_IMPLICIT_BARRIER,
         OTF2_PARADIGM_OPENMP,
         OTF2_REGION_ROLE_IMPLICIT_BARRIER,
         {.type = TYPE_OMP, .traits = TRAIT_TEAM_BARRIER}},
        {REGION_CALL_SITE,
         OTF2_PARADIGM_SAMPLING,
         OTF2_REGION_ROLE_FUNCTION,
         {.type = TYPE_USER, .traits = TRAIT_CALLER}},
        {REGION_FLUSH,
         OTF2_PARADIGM_MEASUREMENT_SYSTEM,
         OTF2_REGION_ROLE_ARTIFICIAL,
         {.type = TYPE_TOOL}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        struct region both[] = {classify_record(&(struct region_record){.kind = cases[index].kind}),
                                classify_otf2(cases[index].paradigm, cases[index].role, 0)};
        for (int source = 0; source < 2; source++) {
            ck_assert_int_eq(both[source].type, cases[index].expected.type);
            ck_assert_uint_eq(both[source].traits, cases[index].expected.traits);
        }
    }
}
END_TEST

SUITE(classify, 1, mpi_calls_are_known_by_their_whole_names, a_summary_and_a_trace_agree)
