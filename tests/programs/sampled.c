/* Loops of known length and kind, for the sampler. No MPI is used. */
#include <poll.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "scenario.h"

enum { ROUNDS = 100000, CELLS = 4 << 20 };

static volatile double sink;

KEEP static void larger(double value)
{
    for (int round = 0; round < ROUNDS; round++)
        value = value * 0.5 + 1 / value; /* the larger line */
    sink = value;
}

static inline double inlined(double value)
{
    return value * 0.25 + 2 / value; /* the smaller line */
}

KEEP static void smaller(double value)
{
    for (int round = 0; round < ROUNDS; round++)
        value = inlined(value);
    sink = value;
}

static void split(void)
{
    FOR_CPU_SECONDS (0.75)
        larger(sink + 1);
    FOR_CPU_SECONDS (0.25)
        smaller(sink + 1);
}

KEEP static void vectors(double start)
{
    double __attribute__((vector_size(16))) value = {3, start};
    for (int round = 0; round < ROUNDS; round++)
        value = value * 0.5 + 1 / value;
    sink = value[0] + value[1];
}

KEEP static unsigned chase(const unsigned *next, unsigned at)
{
    for (int round = 0; round < ROUNDS; round++)
        at = next[at];
    return at;
}

static void kinds(void)
{
    static unsigned next[CELLS];
    for (unsigned at = 0; at < CELLS; at++)
        next[at] = (at * 1664525 + 1013904223) % CELLS;
    unsigned at = 0;
    FOR_CPU_SECONDS (0.3)
        at = chase(next, at);
    FOR_CPU_SECONDS (0.3)
        vectors(at + 1);
    FOR_CPU_SECONDS (0.3)
        larger(sink + 1);
}

static volatile long ticks;

static void on_profiling_tick(int signal)
{
    ticks++;
}

KEEP static void doze(void)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    nap(2);
    EXPECT(poll(NULL, 0, 2) == 0 && usleep(2000) == 0 &&
           seconds_of(CLOCK_MONOTONIC) - start >= 0.006);
}

static void sleeps(void)
{
    signal(SIGPROF, on_profiling_tick);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    FOR_CPU_SECONDS (0.2)
        larger(sink + 1);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    EXPECT(ticks >= 5 && ticks <= 30);
    for (int round = 0; round < 50; round++) {
        larger(sink + 1);
        doze();
    }
}

KEEP static void touch(void)
{
    enum { BYTES = 100 << 20 };
    volatile char *pages = malloc(BYTES);
    for (size_t at = 0; at < BYTES; at += 4096) {
        pages[at] = 1;
        for (volatile int spin = 0; spin < 3000; spin++)
            continue;
    }
}

static void memory(void)
{
    touch();
    FOR_CPU_SECONDS (0.2)
        larger(sink + 1);
}

/* Its unwind table is wrong about the push, so an unwinder takes 16 for the return address. */
void sloppy(long rounds);
#ifdef __aarch64__
__asm__(".text; .balign 4; sloppy: .cfi_startproc; mov x1, 16; str x1, [sp, -16]!;"
        ".cfi_def_cfa_offset 16; .cfi_offset 30, -16;"
        "1: subs x0, x0, 1; b.ne 1b; add sp, sp, 16; ret; .cfi_endproc;"
        ".type sloppy, @function; .size sloppy, . - sloppy");
#else
__asm__(".text; sloppy: .cfi_startproc; push $16; 1: dec %rdi; jnz 1b; pop %rax; ret; .cfi_endproc;"
        ".type sloppy, @function; .size sloppy, . - sloppy");
#endif

static void bad_tables(void)
{
    FOR_CPU_SECONDS (0.2)
        sloppy(1000000);
}

/* Two halves of a frame that repeats in time with the kernel's tick. */
KEEP static void first_half(void)
{
    FOR_CPU_SECONDS (0.001)
        for (volatile int index = 0; index < 20000; index++)
            continue;
}

KEEP static void second_half(void)
{
    FOR_CPU_SECONDS (0.001)
        for (volatile int index = 20000; index > 0; index--)
            continue;
}

static void paced(void)
{
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (int frame = 0; frame < 500; frame++) {
        first_half();
        second_half();
        due.tv_nsec += 4000000;
        due = (struct timespec){due.tv_sec + due.tv_nsec / 1000000000, due.tv_nsec % 1000000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
}

int main(int argc, char **argv)
{
    RUN_ONE_OF(SCENARIO(split), SCENARIO(kinds), SCENARIO(sleeps), SCENARIO(paced),
               SCENARIO(memory), SCENARIO(bad_tables));
    return 0;
}
