#include "runtime/sampling/sampler.h"

#include <ucontext.h>

#include "runtime/core/clock.h"
#include "runtime/core/memory.h"
#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/state.h"
#include "runtime/sampling/perf.h"
#include "runtime/sampling/sample_tree.h"

struct sampler {
    struct sample_tree tree;
    struct ticker ticker;
    struct counter_group counters;
    bool is_running;
    uint64_t cpu_ns; /* these two: up to where the time has been charged */
    uint64_t wall_ns;
    uint64_t dropped;  /* since the last sample */
    uint64_t io_ticks; /* saved up */
    struct stack_frame frames[MOST_STACK_FRAMES];
};

bool sampler_is_on;

uint64_t sampler_cpu_ns(void)
{
    return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void charge_counters(struct sampler *sampler, struct sample_record *record)
{
    uint64_t counts[MAX_COUNTERS] = {0};
    counters_take(&sampler->counters, counts);
    for (size_t index = 0; record && index < MAX_COUNTERS; index++)
        record->counters[index] += counts[index];
}

static uint64_t take_part(uint64_t *ns, uint64_t most)
{
    uint64_t part = *ns < most ? *ns : most;
    *ns -= part;
    return part;
}

static void add_unplaced(struct sampler *sampler, enum sample_kind kind, uint64_t ns)
{
    struct sample_record *record = ns ? sample_tree_add(&sampler->tree, NULL, 0, kind, NULL) : NULL;
    if (record)
        record->ns += ns;
}

/*
 * A perf event samples user mode only, so one sample stands for one period. CPU time beyond that
 * was the kernel's, or that of samples that were dropped. Only a main thread's time off the CPU is
 * kept: a worker without work is off it all the time.
 */
static void charge(struct thread *thread, struct sample_record *record, uint64_t in_call_ns)
{
    struct sampler *sampler = thread->sampler;
    int64_t used = (int64_t)(sampler_cpu_ns() - sampler->cpu_ns);
    int64_t passed = (int64_t)(clock_ns(CLOCK_MONOTONIC_RAW) - sampler->wall_ns);
    uint64_t dropped = __atomic_exchange_n(&sampler->dropped, 0, __ATOMIC_RELAXED);
    sampler->cpu_ns += used;
    sampler->wall_ns += passed;
    charge_counters(sampler, record);
    if (!record || used <= 0)
        return;
    uint64_t cpu_ns = used;
    uint64_t off_ns = passed > used ? passed - used : 0;
    uint64_t period_ns = 1000000000 / process.record->sample_hz;
    uint64_t share_ns = cpu_ns / (dropped + 1);
    bool has_kernel_time =
        sampler->ticker.mapping && share_ns > period_ns + period_ns / 2 / (dropped + 1);
    share_ns = has_kernel_time ? period_ns : share_ns;
    take_part(&cpu_ns, (dropped + 1) * share_ns);
    take_part(&in_call_ns, share_ns);
    /* What fits into the MPI call at hand was most likely spent there. */
    uint64_t within_ns = take_part(&cpu_ns, in_call_ns);
    within_ns += take_part(&off_ns, in_call_ns - within_ns);
    record->samples++;
    record->ns += share_ns + within_ns;
    add_unplaced(sampler, SAMPLE_KERNEL, has_kernel_time ? cpu_ns : 0);
    add_unplaced(sampler, SAMPLE_OFF_CPU, thread->record->id == 0 ? off_ns : 0);
}

static void take_sample(struct thread *thread, const ucontext_t *context, bool is_in_call)
{
    struct sampler *sampler = thread->sampler;
    const struct outcall *call = &thread->outcall;
    if (thread->paused) {
        charge(thread, NULL, 0);
        return;
    }
    const greg_t *registers = context->uc_mcontext.gregs;
    size_t count =
        unwind_stack(is_in_call ? call->position : (uintptr_t)registers[REG_RSP], sampler->frames);
    if (!count)
        sampler->frames[count++].address =
            is_in_call ? call->address - 1 : (uintptr_t)registers[REG_RIP];
    struct sample_record *record =
        sample_tree_add(&sampler->tree, sampler->frames, count,
                        is_in_call ? SAMPLE_MPI : SAMPLE_CPU, is_in_call ? call->region : NULL);
    if (!record)
        ADD(process.record->dropped_samples, 1);
    charge(thread, record,
           is_in_call && call->region
               ? clock_ticks_to_ns(clock_ticks() - thread->record->last_ticks)
               : 0);
}

static void on_signal(int signal, siginfo_t *details, void *context)
{
    struct thread *thread = current_thread;
    uint32_t activity = thread->activity;
    if (!thread->sampler || !thread->sampler->is_running || !LOAD(sampler_is_on) ||
        !process_is_recording())
        return;
    /* The runtime may hold its locks. */
    if (activity != THREAD_FREE && activity != THREAD_IN_CALL) {
        thread->sampler->dropped++;
        ADD(process.record->dropped_samples, 1);
        return;
    }
    if (activity == THREAD_IN_CALL && thread->outcall.is_timed)
        return;
    int kept_errno = errno;
    uint64_t start = clock_ticks();
    /* A thread that never has an event learns of a pause here. */
    if (activity == THREAD_FREE ? thread_acquire() != NULL : thread_call_back(thread)) {
        take_sample(thread, context, activity == THREAD_IN_CALL);
        SIGNAL_FENCE();
        thread->activity = activity;
    }
    if (thread->record->id == 0)
        ADD(process.record->tool_ticks, clock_ticks() - start);
    errno = kept_errno;
}

static void add_blocked(struct thread *thread, uintptr_t position, const struct region *region,
                        uint64_t ns)
{
    struct sampler *sampler = thread->sampler;
    size_t count = thread->paused ? 0 : unwind_stack(position, sampler->frames);
    struct sample_record *record =
        count ? sample_tree_add(&sampler->tree, sampler->frames, count, SAMPLE_BLOCKED, region)
              : NULL;
    if (record)
        record->ns += ns;
    sampler->wall_ns += ns;
}

void sampler_add_sleep(struct thread *thread, uintptr_t position, uint64_t ns,
                       uint64_t cpu_ns_before)
{
    if (!thread->sampler || !thread->sampler->is_running)
        return;
    thread->sampler->cpu_ns += sampler_cpu_ns() - cpu_ns_before;
    add_blocked(thread, position, NULL, ns);
}

void sampler_add_io(struct thread *thread, const struct region *region, uint64_t ticks)
{
    enum { SAVED_IN_COSTS = 1 << 14 };
    struct sampler *sampler = thread->sampler;
    if (!sampler || !sampler->is_running ||
        (sampler->io_ticks += ticks) < SAVED_IN_COSTS * process.record->visit_cost_ticks)
        return;
    uint64_t ns = clock_ticks_to_ns(sampler->io_ticks);
    sampler->io_ticks = 0;
    /* Of the CPU time since the last sample, what the rest of that time cannot hold was the I/O's.
     */
    uint64_t cpu_ns = sampler_cpu_ns() - sampler->cpu_ns;
    uint64_t wall_ns = clock_ns(CLOCK_MONOTONIC_RAW) - sampler->wall_ns;
    ns = ns < wall_ns ? ns : wall_ns;
    if (cpu_ns > wall_ns - ns)
        sampler->cpu_ns += cpu_ns - (wall_ns - ns);
    add_blocked(thread, thread->outcall.position, region, ns);
}

void sampler_init(void)
{
    const struct settings *settings = &process.settings;
    enum { COUNTING_HZ = 200 };
    uint32_t hz = settings->sample_hz        ? settings->sample_hz
                  : settings->counters.count ? COUNTING_HZ
                                             : 0;
    struct sigaction action;
    if (!hz)
        return;
    if (sigaction(SAMPLE_SIGNAL, NULL, &action) != 0 || action.sa_handler != SIG_DFL) {
        notice_shared("SIGURG is in use, so no samples are taken");
        return;
    }
    action = (struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SAMPLE_SIGNAL, &action, NULL);
    process.record->sample_hz = hz;
    counters_choose(&settings->counters);
    sampler_is_on = true;
}

void sampler_check_handler(void)
{
    struct sigaction action;
    if (!LOAD(sampler_is_on) || sigaction(SAMPLE_SIGNAL, NULL, &action) != 0 ||
        action.sa_sigaction == on_signal)
        return;
    STORE(sampler_is_on, false);
    for (struct thread *thread = threads_all(); thread; thread = thread->next)
        if (thread->sampler)
            ticker_stop(&thread->sampler->ticker);
    state_add_text(TEXT_NOTICE, "The program took SIGURG for itself, so sampling stopped there");
}

void sampler_start(struct thread *thread)
{
    if (!LOAD(sampler_is_on) ||
        (!thread->sampler && !(thread->sampler = pages_create(sizeof *thread->sampler))))
        return;
    struct sampler *sampler = thread->sampler;
    sampler->tree.thread = thread->record->id;
    sampler->cpu_ns = sampler_cpu_ns();
    sampler->wall_ns = clock_ns(CLOCK_MONOTONIC_RAW);
    counters_open(&sampler->counters);
    sampler->is_running = true;
    ticker_start(&sampler->ticker, process.record->sample_hz, SAMPLE_SIGNAL);
}

void sampler_stop(struct thread *thread)
{
    struct sampler *sampler = thread->sampler;
    if (!sampler || !sampler->is_running)
        return;
    sampler->is_running = false;
    ticker_stop(&sampler->ticker);
    counters_close(&sampler->counters);
}
