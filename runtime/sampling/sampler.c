#include "runtime/sampling/sampler.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/core/listing.h"
#include "runtime/core/lock.h"
#include "runtime/core/memory.h"
#include "runtime/core/modules.h"
#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/sampling/count_history.h"
#include "runtime/sampling/perf.h"
#include "runtime/sampling/sample_tree.h"
#include "runtime/sampling/stretches.h"
#include "runtime/sampling/ticker.h"
#include "runtime/signals/signal_stack.h"
#include "runtime/system/clock.h"

enum { SIGNS_PER_REVIEW = 8 };

struct sampler {
    struct sample_tree tree;
    struct ticker ticker;
    struct counter_group counters;
    struct counts_record *count_history; /* may be NULL */
    void *signal_stack;
    bool is_running;
    bool has_gap;
    pid_t tid;
    uint64_t user_ns; /* its time in user mode, when it was last signalled */
    uint64_t cpu_ns;  /* these three: up to where the time has been charged */
    uint64_t wall_ns;
    uint64_t kernel_ns;
    uint64_t dropped;  /* since the last sample */
    uint64_t io_ticks; /* saved up */
    uint64_t skipped;  /* since the last sample, which stands for them too */
    uint64_t rests_until;
    bool sleeps_often;
    unsigned signs; /* samples and sleeps */
    long sleeps;    /* the kernel's count, at the last review */
    struct stack_frame frames[MOST_STACK_FRAMES];
};

static struct lock lock; /* keeps a ticker from starting while all are stopped */

uint64_t sampler_cpu_ns(void)
{
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void charge_counters(struct sampler *sampler, struct sample_record *record)
{
    uint64_t counts[MAX_COUNTERS] = {0};
    counters_take(&sampler->counters, counts);
    if (sampler->count_history)
        count_history_add(sampler->count_history, counts);
    for (size_t index = 0; record && index < MAX_COUNTERS; index++)
        record->counters[index] += counts[index];
}

static uint64_t take_part(uint64_t *ns, uint64_t most)
{
    uint64_t part = *ns < most ? *ns : most;
    *ns -= part;
    return part;
}

static void add_stackless(struct sampler *sampler, const struct sample_record *parent,
                          enum sample_kind kind, uint64_t ns)
{
    struct sample_record *record = ns ? sample_tree_add_below(&sampler->tree, parent, kind) : NULL;
    if (record)
        record->ns += ns;
}

static uint64_t ns_since_last_event(const struct thread *thread)
{
    return clock_ticks_to_ns(clock_ticks() - thread->record->last_ticks);
}

static uint64_t read_kernel_ns(const struct sampler *sampler)
{
    return clock_ns(clock_of_both_modes(sampler->tid)) - sampler->user_ns;
}

/*
 * The kernel's part of the CPU time since the last sample. A perf event samples user mode only, so
 * each signal stands for one period, and the rest was the kernel's. For a timer the ticks tell.
 */
static uint64_t take_kernel_part(struct sampler *sampler, uint64_t cpu_ns, uint64_t signals)
{
    if (sampler->ticker.mapping) {
        uint64_t period_ns = 1000000000 / process.record->sample_hz;
        return cpu_ns > signals * period_ns + period_ns / 2 ? cpu_ns - signals * period_ns : 0;
    }
    uint64_t before_ns = sampler->kernel_ns;
    sampler->kernel_ns = read_kernel_ns(sampler);
    return take_part(&cpu_ns, sampler->kernel_ns > before_ns ? sampler->kernel_ns - before_ns : 0);
}

/*
 * The code that is sampled is the likeliest to have entered the kernel, as by page faults. Only a
 * main thread's time off the CPU is kept: a worker without work is off it all the time.
 */
static void charge(struct thread *thread, struct sample_record *record, uint64_t in_call_ns)
{
    struct sampler *sampler = thread->sampler;
    int64_t used = (int64_t)(sampler_cpu_ns() - sampler->cpu_ns);
    int64_t passed = (int64_t)(clock_ns(CLOCK_MONOTONIC_RAW) - sampler->wall_ns);
    uint64_t periods = 1 + EXCHANGE(sampler->skipped, 0);
    uint64_t signals = periods + __atomic_exchange_n(&sampler->dropped, 0, __ATOMIC_RELAXED);
    sampler->cpu_ns += used;
    sampler->wall_ns += passed;
    charge_counters(sampler, record);
    uint64_t kernel_ns = take_kernel_part(sampler, used > 0 ? used : 0, signals);
    if (!record || used <= 0)
        return;
    uint64_t off_ns = passed > used ? passed - used : 0;
    uint64_t share_ns = periods * ((used - kernel_ns) / signals);
    take_part(&in_call_ns, share_ns);
    /* What fits into the MPI call at hand was most likely spent there. */
    uint64_t within_ns = take_part(&kernel_ns, in_call_ns);
    within_ns += take_part(&off_ns, in_call_ns - within_ns);
    record->samples++;
    record->ns += share_ns + within_ns;
    if (record->kind == SAMPLE_CPU) {
        uint64_t own_ns = take_part(&kernel_ns, ns_since_last_event(thread));
        add_stackless(sampler, record, SAMPLE_KERNEL, own_ns);
        stretches_add_sample(thread, record, share_ns + own_ns);
    }
    add_stackless(sampler, NULL, SAMPLE_KERNEL, kernel_ns);
    add_stackless(sampler, NULL, SAMPLE_OFF_CPU, thread->record->id == 0 ? off_ns : 0);
}

static void take_sample(struct thread *thread, const ucontext_t *context, uintptr_t position,
                        bool is_in_call)
{
    struct sampler *sampler = thread->sampler;
    const struct outcall *call = &thread->outcall;
    if (thread->paused) {
        charge(thread, NULL, 0);
        return;
    }
    uintptr_t registers[REGISTER_COUNT];
    arch_context_registers(context, registers);
    size_t count = unwind_stack(thread, context, position, sampler->frames);
    uintptr_t address = is_in_call ? call->address - 1 : registers[REGISTER_ADDRESS];
    if (!count)
        sampler->frames[count++] = (struct stack_frame){address, address, 0, position};
    struct sample_record *record =
        sample_tree_add(&sampler->tree, thread, sampler->frames, count,
                        is_in_call ? SAMPLE_MPI : SAMPLE_CPU, is_in_call ? call->region : NULL);
    if (!record)
        ADD(process.record->dropped_samples, 1);
    charge(thread, record, is_in_call && call->region ? ns_since_last_event(thread) : 0);
}

/* Time in user mode for which no signal came. So much of it is no chance. */
static uint64_t find_gap(const struct thread *thread, uint64_t user_ns)
{
    enum { LEAST_PERIODS = 20, LEAST_NS = 40000000 };
    struct sampler *sampler = thread->sampler;
    uint64_t since_ns = LOAD(sampler->user_ns);
    if (user_ns < since_ns + LEAST_NS + LEAST_PERIODS * (1000000000ull / process.record->sample_hz))
        return 0;
    char text[160];
    snprintf(text, sizeof text,
             "Samples are missing for thread %u, which had SIGURG blocked, or a signal stack too "
             "small for a sample",
             thread->record->birth);
    if (LOAD(signal_is_on_loan) && process_is_recording() && !EXCHANGE(sampler->has_gap, true))
        state_add_text(TEXT_NOTICE, text);
    return user_ns - since_ns;
}

static void skip_gap(struct thread *thread)
{
    struct sampler *sampler = thread->sampler;
    uint64_t user_ns = clock_ns(clock_of_user_mode(sampler->tid));
    uint64_t gap_ns = find_gap(thread, user_ns);
    STORE(sampler->user_ns, user_ns);
    sampler->cpu_ns += gap_ns;
    sampler->wall_ns += gap_ns;
}

static bool is_sampled(const struct thread *thread)
{
    return thread->sampler && thread->sampler->is_running;
}

/*
 * After a sample the program gets as long as that took, or it might never move again. A sample
 * that seems very long was only kept from its core.
 */
static uint64_t resting_ticks(uint64_t sample_ticks)
{
    enum { LONGEST_IN_COSTS = 1 << 15 };
    uint64_t longest = LONGEST_IN_COSTS * process.record->visit_cost_ticks;
    return sample_ticks < longest ? sample_ticks : longest;
}

/* In the shelter. The first review only counts, since MPI_Init sleeps too. */
static void review_ticker(struct sampler *sampler)
{
    struct rusage usage = {0};
    SYS(getrusage, RUSAGE_THREAD, &usage);
    long sleeps = usage.ru_nvcsw - sampler->sleeps;
    sampler->sleeps = usage.ru_nvcsw;
    bool is_often = sleeps >= (sampler->sleeps_often ? 1 : SIGNS_PER_REVIEW / 4);
    if (sampler->signs == SIGNS_PER_REVIEW || is_often == sampler->sleeps_often ||
        !ticker_has_choice(process.record->sample_hz))
        return;
    sampler->sleeps_often = is_often;
    lock_take(&lock);
    if (LOAD(signal_is_on_loan) && (sampler->ticker.timer || sampler->ticker.mapping)) {
        ticker_stop(&sampler->ticker);
        ticker_start(&sampler->ticker, process.record->sample_hz, SAMPLE_SIGNAL, is_often);
        sampler->user_ns = clock_ns(clock_of_user_mode(sampler->tid));
        sampler->kernel_ns = read_kernel_ns(sampler);
    }
    lock_release(&lock);
}

static void note_sign(struct sampler *sampler)
{
    if (++sampler->signs % SIGNS_PER_REVIEW == 0)
        SHELTERED(review_ticker, sampler);
}

static void on_signal(siginfo_t *details, ucontext_t *context)
{
    uint64_t start = clock_ticks();
    uintptr_t position = arch_context_position(context);
    uintptr_t before;
    /* A thread that never has an event is born here, and learns of a pause. */
    struct thread *borrowed = thread_borrow(position, &before);
    struct thread *thread = thread_self();
    if (is_sampled(thread) && process_is_recording()) {
        struct sampler *sampler = thread->sampler;
        skip_gap(thread);
        if (!borrowed) {
            sampler->dropped++;
            ADD(process.record->dropped_samples, 1);
        } else if (start < sampler->rests_until) {
            sampler->skipped++;
        } else if (!before || !thread->outcall.is_timed) {
            take_sample(thread, context, before ? before & ~(uintptr_t)ACTIVITY_BITS : position,
                        before);
            sampler->rests_until = clock_ticks() + resting_ticks(clock_ticks() - start);
        }
        if (borrowed)
            note_sign(sampler);
        if (thread->record->id == 0)
            ADD(process.record->tool_ticks, clock_ticks() - start);
    }
    if (borrowed)
        thread_hand_back(borrowed, before);
}

static void add_blocked(struct thread *thread, uintptr_t position, const struct region *region,
                        uint64_t ns)
{
    struct sampler *sampler = thread->sampler;
    size_t count = thread->paused ? 0 : unwind_stack(thread, NULL, position, sampler->frames);
    struct sample_record *record = count ? sample_tree_add(&sampler->tree, thread, sampler->frames,
                                                           count, SAMPLE_BLOCKED, region)
                                         : NULL;
    if (record)
        record->ns += ns;
    if (record && !region)
        stretches_add_sample(thread, record, ns);
    sampler->wall_ns += ns;
}

/* A call that reports its own time has spent its CPU time in the kernel. */
static void charge_call(struct sampler *sampler, uint64_t cpu_ns)
{
    sampler->cpu_ns += cpu_ns;
    sampler->kernel_ns += cpu_ns;
}

void sampler_add_sleep(struct thread *thread, uintptr_t position, uint64_t ns,
                       uint64_t cpu_ns_before)
{
    if (!is_sampled(thread))
        return;
    struct sampler *sampler = thread->sampler;
    /* A sample came within the call, and has charged the time up to there. */
    if (sampler->cpu_ns > cpu_ns_before) {
        uint64_t now_ns = clock_ns(CLOCK_MONOTONIC_RAW);
        ns = take_part(&ns, now_ns > sampler->wall_ns ? now_ns - sampler->wall_ns : 0);
        cpu_ns_before = sampler->cpu_ns;
    }
    charge_call(sampler, sampler_cpu_ns() - cpu_ns_before);
    note_sign(sampler);
    /* Outside all regions, another thread sleeps for want of work. */
    if (thread->record->id == 0 || thread->top > thread->frames)
        SHELTERED(add_blocked, thread, position, NULL, ns);
    else
        sampler->wall_ns += ns;
}

void sampler_add_io(struct thread *thread, const struct region *region, uint64_t ticks)
{
    enum { SAVED_IN_COSTS = 1 << 14 };
    struct sampler *sampler = thread->sampler;
    if (!is_sampled(thread) ||
        (sampler->io_ticks += ticks) < SAVED_IN_COSTS * process.record->visit_cost_ticks)
        return;
    uint64_t ns = clock_ticks_to_ns(sampler->io_ticks);
    sampler->io_ticks = 0;
    /*
     * Of the CPU time since the last sample, what the rest of that time cannot hold was the I/O's.
     */
    uint64_t cpu_ns = sampler_cpu_ns() - sampler->cpu_ns;
    uint64_t wall_ns = clock_ns(CLOCK_MONOTONIC_RAW) - sampler->wall_ns;
    ns = ns < wall_ns ? ns : wall_ns;
    if (cpu_ns > wall_ns - ns)
        charge_call(sampler, cpu_ns - (wall_ns - ns));
    SHELTERED(add_blocked, thread, thread_position(thread), region, ns);
}

static void stop_tickers(void)
{
    lock_take(&lock);
    for (struct thread *thread = threads_all(); thread; thread = thread->next)
        if (thread->sampler)
            ticker_stop(&thread->sampler->ticker);
    lock_release(&lock);
}

void sampler_init(void)
{
    const struct settings *settings = &process.settings;
    enum { USUAL_HZ = 200 };
    bool needs_samples =
        settings->counters.count || (!settings->is_rate_given && module_any_wants_samples());
    uint32_t hz = settings->sample_hz ? settings->sample_hz : needs_samples ? USUAL_HZ : 0;
    if (!hz)
        return;
    if (!loan_take(on_signal, stop_tickers)) {
        notice_shared("SIGURG is in use, so no samples are taken");
        return;
    }
    process.record->sample_hz = hz;
    counters_choose(&settings->counters);
}

void sampler_invite_threads(void)
{
    if (!signal_is_on_loan)
        return;
    struct listing threads;
    listing_init(&threads, "/proc/self/task");
    for (const char *name; (name = listing_next(&threads));) {
        pid_t tid = (pid_t)strtol(name, NULL, 10);
        if (tid != SYS(gettid))
            ticker_signal_once(tid, SAMPLE_SIGNAL);
    }
    listing_deinit(&threads);
}

void sampler_check_threads(void)
{
    for (const struct thread *thread = threads_all(); thread; thread = thread->next)
        if (is_sampled(thread))
            find_gap(thread, clock_ns(clock_of_user_mode(thread->sampler->tid)));
}

static void stop_own_ticker(void)
{
    struct thread *thread = thread_self();
    if (is_sampled(thread))
        ticker_stop(&thread->sampler->ticker);
}

void sampler_start(struct thread *thread)
{
    if (!LOAD(signal_is_on_loan) ||
        (!thread->sampler && !(thread->sampler = pages_create(sizeof *thread->sampler))))
        return;
    struct sampler *sampler = thread->sampler;
    sampler->tree.thread = thread->record->id;
    sampler->tid = (pid_t)SYS(gettid);
    sampler->user_ns = clock_ns(clock_of_user_mode(sampler->tid));
    sampler->kernel_ns = read_kernel_ns(sampler);
    sampler->sleeps_often = false;
    sampler->signs = 0;
    sampler->cpu_ns = sampler_cpu_ns();
    sampler->wall_ns = clock_ns(CLOCK_MONOTONIC_RAW);
    counters_open(&sampler->counters);
    if (sampler->counters.count && !sampler->count_history)
        sampler->count_history = count_history_create();
    bool has_stack = signal_stack_install(&sampler->signal_stack, stop_own_ticker);
    STORE(sampler->is_running, true);
    lock_take(&lock);
    if (LOAD(signal_is_on_loan) && has_stack) {
        loan_reach_thread();
        ticker_start(&sampler->ticker, process.record->sample_hz, SAMPLE_SIGNAL, false);
    }
    lock_release(&lock);
}

void sampler_stop(struct thread *thread)
{
    if (!is_sampled(thread))
        return;
    struct sampler *sampler = thread->sampler;
    skip_gap(thread);
    sampler->is_running = false;
    ticker_stop(&sampler->ticker);
    counters_close(&sampler->counters);
    signal_stack_remove();
}
