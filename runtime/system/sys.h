/*
 * System calls as the runtime needs them: they leave errno alone, are no cancellation points, and
 * pass by the runtime's own I/O wrappers. A failure is a negative error number.
 */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch.h"

#define EXPORT __attribute__((visibility("default")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define RARE __attribute__((noinline)) /* stays out of the wrappers that are inlined whole */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define EXCHANGE(variable, value) __atomic_exchange_n(&(variable), value, __ATOMIC_ACQ_REL)
#define COMPARE_AND_SWAP(variable, seen, value) \
    __atomic_compare_exchange_n(&(variable), seen, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define ADD(variable, value) __atomic_add_fetch(&(variable), value, __ATOMIC_RELAXED)

/* Keeps the compiler from moving memory accesses past a point that a signal handler may see. */
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* The position on the machine's stack from which the present function was called. */
#define HERE ((uintptr_t)__builtin_dwarf_cfa())

#define SYS_ARGUMENTS(none, first, second, third, fourth, fifth, sixth, ...)                       \
    (const long[])                                                                                 \
    {                                                                                              \
        (long)(first), (long)(second), (long)(third), (long)(fourth), (long)(fifth), (long)(sixth) \
    }
#define SYS(name, ...) arch_syscall(SYS_##name, SYS_ARGUMENTS(0, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0))

static inline int sys_open(const char *path, int flags)
{
    return (int)SYS(openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

static inline void sys_close(int descriptor)
{
    SYS(close, descriptor);
}

/* Reads the start of a file as a string. Returns its length, or a negative error number. */
static inline long sys_read_text(const char *path, char *text, size_t capacity)
{
    text[0] = '\0';
    int descriptor = sys_open(path, O_RDONLY);
    if (descriptor < 0)
        return descriptor;
    long length = SYS(read, descriptor, text, capacity - 1);
    sys_close(descriptor);
    text[length > 0 ? length : 0] = '\0';
    return length;
}

/* The soft limit; none if the kernel does not tell. */
static inline uint64_t sys_limit(int resource)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    SYS(getrlimit, resource, &limit);
    return limit.rlim_cur;
}

static inline stack_t sys_signal_stack(void)
{
    stack_t stack = {0};
    SYS(sigaltstack, NULL, &stack);
    return stack;
}

#define SIGNAL_BIT(signal) (1ull << ((signal)-1))

/* `how` is as for sigprocmask. Returns the mask before. */
static inline uint64_t sys_mask_signals(int how, uint64_t signals)
{
    uint64_t before = 0;
    SYS(rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

static inline void sys_set_default_action(int signal)
{
    /* The kernel's layout. */
    static const uint64_t action[4];
    SYS(rt_sigaction, signal, action, NULL, sizeof(uint64_t));
}

struct span {
    uintptr_t start;
    uintptr_t end;
};

static inline bool span_holds(struct span span, uintptr_t address)
{
    return span.start <= address && address < span.end;
}

/* The part of a path after its last slash. */
static inline const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        name = *path == '/' ? path + 1 : name;
    return name;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    /* The first is spread before the two meet, or (1, 2) and (2, 1) would be alike. */
    hash = (hash * 0xbf58476d1ce4e5b9 ^ hash >> 29 ^ value) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return (hash ^ hash >> 32) + 0x2545f4914f6cdd1d;
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    while (*text)
        hash = hash_mix(hash, (unsigned char)*text++);
    return hash_mix(hash, 0);
}
