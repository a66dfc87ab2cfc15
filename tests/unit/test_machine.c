/* The machine's faults, and the words for them, from invented facts. */
#include "analyzer/explain/machine.h"
#include "analyzer/read/whole_run.h"
#include "tests/unit/units.h"

static struct run *run;
static struct machine_fault faults[FAULT_COUNT];
static double loop_seconds; /* of the threads that are added */

static void begin(uint32_t ranks, uint32_t ranks_per_node, bool has_trace)
{
    store_init(64 << 20);
    run = run_create();
    run->trace = has_trace ? g_new0(struct trace, 1) : NULL;
    run_set_rank_count(run, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (rank % ranks_per_node == 0)
            g_ptr_array_add(run->hosts, g_strdup_printf("node%u", rank / ranks_per_node));
        run_rank_to_fill(run, rank)->is_recorded = true;
        programs_add_rank(&run->programs, rank, "app", "");
        g_array_append_vals(run->usage, &(struct usage){rank, rank / ranks_per_node, .seconds = 10},
                            1);
    }
}

static void add_value(uint32_t rank, uint32_t thread, const char *name, enum metric metric,
                      double amount)
{
    struct region model = {.name = (char *)name, .linkage = "", .file = ""};
    model.type = *name == 'M' ? TYPE_MPI : *name == '!' ? TYPE_OMP : TYPE_USER;
    model.traits = g_str_equal(name, "!parallel") ? TRAIT_PARALLEL
                   : *name == '!'                 ? TRAIT_TEAM_BARRIER
                                                  : 0;
    const struct node *node =
        calltree_child(&run->tree, run->tree.root, calltree_region(&run->tree, &model));
    values_add(run->profile, (struct value){node->id, rank, thread, metric, amount});
}

/* Of 10 s, on a node with 4 cores. */
static void add_thread(uint32_t rank, uint32_t thread, uint64_t cores, double cpu, double ready)
{
    core_times_add(&run->core_times, rank,
                   (struct core_time){thread, 4, &(struct core_set){{cores}}, 10, cpu, ready,
                                      .loop_seconds = loop_seconds});
}

static void add_wait(uint32_t rank, const char *call, double seconds, double waiting)
{
    add_value(rank, 0, call, METRIC_TIME, seconds);
    add_value(rank, 0, call, METRIC_LATE_SENDER, waiting);
}

static const struct machine_fault *find(enum fault_kind kind)
{
    whole_run_conclude(run);
    machine_faults_find(run, run->profile, faults);
    return &faults[kind];
}

static void end(void)
{
    machine_faults_deinit(faults);
    g_clear_pointer(&run->trace, g_free);
    run_destroy(run);
    store_deinit();
    loop_seconds = 0;
}

static void assert_none(void)
{
    ck_assert_ptr_null(find(FAULT_STARVED)->lost_shares);
    ck_assert_ptr_null(faults[FAULT_SLOW].lost_shares);
    end();
}

static void assert_told(enum fault_kind kind, const char *words)
{
    g_autoptr(Explanation) explanation = explanation_create(&(struct analysis){run});
    const char *action;
    g_autofree char *advice = NULL;
    const struct finding *finding =
        describe_fault(explanation, kind, &faults[kind], &action, &advice);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%s: %s", finding->kind, finding->headline);
    FOR_EACH (const char, detail, finding->details)
        g_string_append_printf(text, " %s", detail);
    g_string_append_printf(text, " %s: %s", action, advice);
    ck_assert_msg(strstr(text->str, words) && text->len < 1000, "%s", text->str);
    ck_assert_ptr_eq(finding->node, run->tree.root);
}

START_TEST(only_what_cannot_have_fallen_into_waits_is_lost)
{
    begin(2, 2, true);
    add_thread(0, 0, 0x1, 4, 6);
    add_wait(0, "MPI_Recv", 3, 2);
    add_thread(1, 0, 0x2, 6, 4);
    add_wait(1, "MPI_Recv", 7, 7);
    const struct machine_fault *fault = find(FAULT_STARVED);
    ck_assert_double_eq(fault->lost_seconds, 4);
    ck_assert_double_eq(fault->lost_shares[0], 0.5);
    ck_assert_double_eq(fault->lost_shares[1], 0);
    assert_told(FAULT_STARVED, "starved: Rank 0 lacked a core on node0: for at least 4.00 s,");
    assert_told(FAULT_STARVED, "other programs ran on node0");
    assert_told(FAULT_STARVED, "Nothing in the code needs to change");
    end();
}
END_TEST

static void begin_with_time_in(const char *call, bool has_trace)
{
    begin(2, 2, has_trace);
    for (uint32_t rank = 0; rank < 2; rank++) {
        add_thread(rank, 0, 0xf, 6, 4);
        add_wait(rank, call, 5, 0);
    }
}

START_TEST(time_in_mpi_may_be_waiting_unless_the_trace_shows_otherwise)
{
    begin_with_time_in("MPI_Recv", true);
    ck_assert_double_eq(find(FAULT_STARVED)->lost_seconds, 4);
    end();
    begin_with_time_in("MPI_Recv", false);
    assert_none();
    begin_with_time_in("MPI_Test", true);
    assert_none();
    begin_with_time_in("MPI_Recv", true);
    run->is_complete = false;
    assert_none();
    begin_with_time_in("MPI_Recv", true);
    g_ptr_array_add(run->gaps.excluded_calls, g_strdup("MPI_Wait"));
    assert_none();
}
END_TEST

START_TEST(what_the_runtime_saw_outside_mpi_is_lost_however_long_the_waits)
{
    begin(2, 2, true);
    add_thread(1, 0, 0x2, 10, 0);
    core_times_add(&run->core_times, 0,
                   (struct core_time){0, 4, &(struct core_set){{1}}, 10, 7, 3, 2});
    add_wait(0, "MPI_Recv", 5, 5);
    ck_assert_double_eq(find(FAULT_STARVED)->lost_shares[0], 0.4);
    end();
}
END_TEST

static void begin_with_standstill(void)
{
    begin(2, 2, false);
    for (uint32_t rank = 0; rank < 2; rank++) {
        add_thread(rank, 0, 0xf, 2, 8);
        add_wait(rank, "MPI_Recv", 9, 0);
    }
}

START_TEST(ranks_cannot_all_wait_at_once_unless_they_hang)
{
    begin_with_standstill();
    ck_assert_double_eq(find(FAULT_STARVED)->lost_shares[1], 0.6);
    assert_told(FAULT_STARVED, "for at least 6.00 s, no rank had one");
    end();
    begin_with_standstill();
    run->is_complete = false;
    assert_none();
}
END_TEST

START_TEST(waking_late_is_no_lack_of_cores)
{
    begin(1, 1, true);
    add_thread(0, 0, 0xf, 0.1, 1.5);
    assert_none();
}
END_TEST

START_TEST(the_reason_is_named)
{
    begin(12, 6, true);
    for (uint32_t rank = 0; rank < 12; rank++)
        add_thread(rank, 0, 0xf, 6, 4);
    find(FAULT_STARVED);
    assert_told(FAULT_STARVED, "Ranks 0-11 lacked a core on node0 and 1 other node");
    assert_told(FAULT_STARVED, "6 ranks share 4 cores on node0");
    end();

    begin(3, 3, true);
    add_thread(0, 0, 0x1, 10, 0);
    add_thread(1, 0, 0x4, 5, 5);
    add_thread(2, 0, 0x4, 5, 5);
    find(FAULT_STARVED);
    assert_told(FAULT_STARVED, "ranks 1 and 2 are bound to core 2, though node0 has 4 cores for 3");
    end();

    begin(1, 1, true);
    add_thread(0, 0, 0x3, 5, 5);
    g_array_index(run->usage, struct usage, 0).cpu_seconds = 19;
    find(FAULT_STARVED);
    assert_told(FAULT_STARVED, "other threads of its own");
    end();

    begin(1, 1, true);
    add_thread(0, 0, 0x1, 9, 1);
    g_array_index(run->usage, struct usage, 0).cpu_seconds = 9;
    find(FAULT_STARVED);
    assert_told(FAULT_STARVED, "other programs");
    end();
}
END_TEST

/* Thread 2 is no worker, so nothing tells that it matters. */
static void begin_with_team(double cpu, double ready, double waiting)
{
    begin(1, 1, true);
    for (uint32_t thread = 0; thread < 2; thread++) {
        add_thread(0, thread, 0x1, cpu, ready);
        add_value(0, thread, "!parallel", METRIC_TIME, 10 - waiting);
        add_value(0, thread, "!barrier", METRIC_TIME, waiting);
        add_value(0, thread, "!barrier", METRIC_OMP_BARRIER_WAIT, waiting);
    }
    add_thread(0, 2, 0x1, 1, 9);
}

START_TEST(a_team_s_threads_are_not_ready_while_they_sleep_at_a_barrier)
{
    begin_with_team(5, 2.5, 2.5);
    ck_assert_double_eq(find(FAULT_STARVED)->lost_seconds, 2.5);
    assert_told(FAULT_STARVED, "2 threads of rank 0 are bound to core 0");
    end();
    begin_with_team(7.5, 2.5, 2.5);
    assert_none();
}
END_TEST

struct work {
    double ratios[3];
    double more_visits;
    double more_bytes;
    double asleep;
    double ready;
    double loop_ratio; /* 0 if the cores' speeds are not known */
};

static const struct work SLOWER = {{1.5, 1.5, 1.5}};

/* The ranks from `first_odd` on differ from the others, which compute for 6 s. */
static void begin_with_work(uint32_t ranks, uint32_t ranks_per_node, uint32_t first_odd,
                            struct work odd)
{
    static const char *const names[] = {"flux", "update", "limit"};
    begin(ranks, ranks_per_node, true);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        struct work work = rank >= first_odd ? odd : (struct work){{1, 1, 1}};
        double waiting = 10;
        for (int index = 0; index < 3; index++) {
            add_value(rank, 0, names[index], METRIC_TIME, (3 - index) * work.ratios[index]);
            add_value(rank, 0, names[index], METRIC_VISITS, 100 + work.more_visits);
            waiting -= (3 - index) * work.ratios[index];
        }
        add_wait(rank, "MPI_Sendrecv", waiting, waiting);
        add_value(rank, 0, "MPI_Sendrecv", METRIC_BYTES_SENT, 1000 + work.more_bytes);
        loop_seconds = rank >= first_odd ? odd.loop_ratio : odd.loop_ratio > 0;
        add_thread(rank, 0, 1 << rank % 4, 10 - work.asleep - work.ready, work.ready);
    }
}

START_TEST(a_slow_core_is_named_with_the_doubt)
{
    begin_with_work(4, 4, 3, SLOWER);
    const struct machine_fault *fault = find(FAULT_SLOW);
    ck_assert_double_eq(fault->lost_seconds, 3);
    ck_assert_double_eq_tol(fault->lost_shares[3], 1 / 3.0, 1e-9);
    ck_assert_double_eq(fault->lost_shares[2], 0);
    assert_told(FAULT_SLOW, "slow core: The same calls take 1.50 times as long on rank 3 as on the "
                            "other ranks: either it has more work, or core 3 of node0 is slow.");
    assert_told(FAULT_SLOW, "flux, update and limit each take");
    assert_told(FAULT_SLOW, "cannot tell this from a larger share of the domain");
    end();
}
END_TEST

START_TEST(a_fixed_loop_tells_a_slow_core_from_more_work)
{
    begin_with_work(4, 4, 3, (struct work){{2, 1, 1}, .loop_ratio = 1.2});
    ck_assert_double_eq_tol(find(FAULT_SLOW)->slowdown.ratio, 1.44, 1e-6);
    ck_assert_double_eq_tol(faults[FAULT_SLOW].core_shares[3], 1 - 1 / 1.44, 1e-6);
    assert_told(FAULT_SLOW, "On node0, core 3 ran slowly: that makes rank 3 compute 1.44 times");
    end();
    begin_with_work(4, 4, 3, (struct work){{1.5, 1.5, 1.5}, .loop_ratio = 1});
    find(FAULT_SLOW);
    assert_told(FAULT_SLOW, "ran there at the usual speed");
    end();
    begin_with_work(4, 4, 3, (struct work){{2, 1, 1}, .asleep = 9, .loop_ratio = 1.5});
    ck_assert_double_eq(find(FAULT_SLOW)->core_shares[3], 0);
    ck_assert_ptr_null(faults[FAULT_SLOW].lost_shares);
    end();
}
END_TEST

START_TEST(a_core_that_is_a_little_slow_is_not_blamed_for_a_larger_domain)
{
    begin_with_work(4, 4, 3, (struct work){{1.6, 1.6, 1.6}, .loop_ratio = 1.1});
    ck_assert_double_eq_tol(find(FAULT_SLOW)->lost_seconds, 0.21 * 6, 1e-6);
    assert_told(FAULT_SLOW, "that makes rank 3 compute 1.21 times");
    end();
    begin_with_work(4, 4, 3, (struct work){{1.5, 1.5, 1.5}, .loop_ratio = 1.5});
    ck_assert_double_eq_tol(find(FAULT_SLOW)->lost_seconds, 3, 1e-6);
    assert_told(FAULT_SLOW, "flux, update and limit each take");
    end();
}
END_TEST

START_TEST(a_slow_node_is_found_among_many)
{
    begin_with_work(100000, 4, 99996, SLOWER);
    ck_assert_double_eq(find(FAULT_SLOW)->lost_seconds, 3);
    assert_told(FAULT_SLOW, "slow node: The node node24999 seems slow");
    assert_told(FAULT_SLOW, "on ranks 99996-99999");
    end();
    begin_with_work(8, 4, 4, SLOWER);
    ck_assert(find(FAULT_SLOW)->slowdown.is_whole_node);
    end();
}
END_TEST

START_TEST(more_work_is_not_blamed_on_the_machine)
{
    const struct work works[] = {
        {{2, 1, 1}},
        {{1.6, 1.6, 1}},
        {{1.5, 1.5, 1.5}, .more_visits = 1},
        {{1.5, 1.5, 1.5}, .more_bytes = 100},
        {{1.5, 1.5, 1.5}, .asleep = 9},
        {{1.1, 1.1, 1.1}},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(works); index++) {
        begin_with_work(4, 4, 3, works[index]);
        assert_none();
    }
}
END_TEST

START_TEST(a_starved_rank_is_not_slow_as_well)
{
    begin_with_work(4, 4, 3, (struct work){{1.5, 1.5, 1.5}, .ready = 3});
    ck_assert_double_eq(find(FAULT_STARVED)->lost_seconds, 2);
    ck_assert_ptr_null(faults[FAULT_SLOW].lost_shares);
    end();
}
END_TEST

SUITE(machine, 1, only_what_cannot_have_fallen_into_waits_is_lost,
      time_in_mpi_may_be_waiting_unless_the_trace_shows_otherwise,
      what_the_runtime_saw_outside_mpi_is_lost_however_long_the_waits,
      ranks_cannot_all_wait_at_once_unless_they_hang, waking_late_is_no_lack_of_cores,
      the_reason_is_named, a_team_s_threads_are_not_ready_while_they_sleep_at_a_barrier,
      a_slow_core_is_named_with_the_doubt, a_fixed_loop_tells_a_slow_core_from_more_work,
      a_core_that_is_a_little_slow_is_not_blamed_for_a_larger_domain,
      a_slow_node_is_found_among_many, more_work_is_not_blamed_on_the_machine,
      a_starved_rank_is_not_slow_as_well)
