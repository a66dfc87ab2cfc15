/* A test program holds several scenarios, and its first argument names the one to run. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEEP __attribute__((noinline))
#define UNSEEN __attribute__((no_instrument_function))
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

#define EXPECT(condition) expect(condition, #condition)

UNSEEN static inline void expect(int holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "not true: %s\n", condition);
        exit(3);
    }
}

UNSEEN static inline void nap(long milliseconds)
{
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    EXPECT(nanosleep(&span, NULL) == 0);
}

UNSEEN static inline double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define FOR_CPU_SECONDS(seconds)                                       \
    for (double end = seconds_of(CLOCK_THREAD_CPUTIME_ID) + (seconds); \
         seconds_of(CLOCK_THREAD_CPUTIME_ID) < end;)

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function)  \
    {                       \
#function, function \
    }

/* The second argument, or 0. */
static long number;

UNSEEN static inline void run_scenario(const struct scenario *scenarios, int count, int argc,
                                       char **argv)
{
    number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (int index = 0; index < count; index++)
        if (argc > 1 && strcmp(argv[1], scenarios[index].name) == 0) {
            scenarios[index].run();
            return;
        }
    EXPECT(!"the scenario is known");
}

#define RUN_ONE_OF(...)                                 \
    static const struct scenario all[] = {__VA_ARGS__}; \
    run_scenario(all, LENGTH(all), argc, argv)
