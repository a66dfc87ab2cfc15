/*
 * The functions of libc that the runtime calls by name. None is imported: a program may define a
 * `clone` or a `basename` of its own, and a sanitizer replaces `memcpy`. Each name is a hidden stub
 * that libc_bind ties to libc's own definition. The build refuses any other import that is not
 * reserved to the implementation. A function that the runtime also wraps is called through LIBC.
 */
#pragma once

#define LIBC_FUNCTIONS(X)        \
    X(bcmp)                      \
    X(clock_gettime)             \
    X(clone)                     \
    X(dl_iterate_phdr)           \
    X(dladdr)                    \
    X(dlopen)                    \
    X(fcloseall)                 \
    X(fflush_unlocked)           \
    X(ftrylockfile)              \
    X(funlockfile)               \
    X(getauxval)                 \
    X(gethostname)               \
    X(memchr)                    \
    X(memcmp)                    \
    X(memcpy)                    \
    X(memmem)                    \
    X(memmove)                   \
    X(memset)                    \
    X(posix_fallocate)           \
    X(pthread_attr_getstacksize) \
    X(pthread_attr_init)         \
    X(pthread_key_create)        \
    X(pthread_self)              \
    X(pthread_setspecific)       \
    X(realpath)                  \
    X(snprintf)                  \
    X(stpcpy)                    \
    X(strcasecmp)                \
    X(strcasestr)                \
    X(strchr)                    \
    X(strcmp)                    \
    X(strcpy)                    \
    X(strcspn)                   \
    X(strlen)                    \
    X(strncasecmp)               \
    X(strncmp)                   \
    X(strrchr)                   \
    X(strspn)                    \
    X(strstr)                    \
    X(strtol)                    \
    X(strtoull)                  \
    X(syscall)                   \
    X(vsnprintf)
