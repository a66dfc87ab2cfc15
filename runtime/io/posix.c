/* The wrappers of libc's calls on descriptors. */
#include <stdarg.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "runtime/core/interpose.h"
#include "runtime/io/access.h"
#include "runtime/system/clock.h"

#define LIST(...) __VA_ARGS__

#define ON_DESCRIPTOR(type, name, direction, parameters, arguments) \
    EXPORT type name(int descriptor LIST parameters)                \
    {                                                               \
        struct access access;                                       \
        if (!access_begin(&access, descriptor, HERE))               \
            return REAL(name)(descriptor LIST arguments);           \
        type result = REAL(name)(descriptor LIST arguments);        \
        access_end(&access, direction, result);                     \
        return result;                                              \
    }

#define READ(name, parameters, arguments) \
    ON_DESCRIPTOR(ssize_t, name, IO_READ, (, LIST parameters), (, LIST arguments))
#define WRITE(name, parameters, arguments) \
    ON_DESCRIPTOR(ssize_t, name, IO_WRITE, (, LIST parameters), (, LIST arguments))

READ(read, (void *bytes, size_t size), (bytes, size))
READ(__read_chk, (void *bytes, size_t size, size_t room), (bytes, size, room))
READ(pread, (void *bytes, size_t size, off_t at), (bytes, size, at))
READ(pread64, (void *bytes, size_t size, off_t at), (bytes, size, at))
READ(__pread_chk, (void *bytes, size_t size, off_t at, size_t room), (bytes, size, at, room))
READ(__pread64_chk, (void *bytes, size_t size, off_t at, size_t room), (bytes, size, at, room))
WRITE(write, (const void *bytes, size_t size), (bytes, size))
WRITE(pwrite, (const void *bytes, size_t size, off_t at), (bytes, size, at))
WRITE(pwrite64, (const void *bytes, size_t size, off_t at), (bytes, size, at))

#define VECTORED(kind, name)                                                                      \
    kind(name, (const struct iovec *pieces, int count), (pieces, count)) kind(                    \
        p##name, (const struct iovec *pieces, int count, off_t at), (pieces, count, at))          \
        kind(p##name##64, (const struct iovec *pieces, int count, off_t at), (pieces, count, at)) \
            kind(p##name##2, (const struct iovec *pieces, int count, off_t at, int flags),        \
                 (pieces, count, at, flags))                                                      \
                kind(p##name##64v2, (const struct iovec *pieces, int count, off_t at, int flags), \
                     (pieces, count, at, flags))

VECTORED(READ, readv)
VECTORED(WRITE, writev)

ON_DESCRIPTOR(int, fsync, IO_METADATA, (), ())
ON_DESCRIPTOR(int, fdatasync, IO_METADATA, (), ())
ON_DESCRIPTOR(int, ftruncate, IO_METADATA, (, off_t size), (, size))
ON_DESCRIPTOR(int, ftruncate64, IO_METADATA, (, off_t size), (, size))

/* The time of a copy counts for the file that is written. */
static ssize_t note_source(int source, ssize_t result, uintptr_t position)
{
    struct access access;
    if (result > 0 && access_begin(&access, source, position))
        access_end(&access, IO_READ, result);
    return result;
}

#define COPY(name, parameters, arguments)                       \
    EXPORT ssize_t name parameters                              \
    {                                                           \
        struct access access;                                   \
        bool is_recorded = access_begin(&access, target, HERE); \
        ssize_t result = REAL(name) arguments;                  \
        if (is_recorded)                                        \
            access_end(&access, IO_WRITE, result);              \
        return note_source(source, result, HERE);               \
    }

COPY(sendfile, (int target, int source, off_t *at, size_t size), (target, source, at, size))
COPY(sendfile64, (int target, int source, off_t *at, size_t size), (target, source, at, size))
COPY(copy_file_range, (int source, off_t *from, int target, off_t *to, size_t size, unsigned flags),
     (source, from, target, to, size, flags))

static int opened(struct access *access, int descriptor)
{
    if (descriptor >= 0)
        descriptors_forget(descriptor, descriptor);
    if (access)
        access_end_opening(access, descriptor);
    return descriptor;
}

#define OPENING(call)                                                   \
    struct access access;                                               \
    bool is_recorded = access_begin(&access, DESCRIPTOR_TO_COME, HERE); \
    return opened(is_recorded ? &access : NULL, call)

#define OPEN(name, parameters, arguments)                                  \
    EXPORT int name(LIST parameters, int flags, ...)                       \
    {                                                                      \
        va_list rest;                                                      \
        va_start(rest, flags);                                             \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                      \
        OPENING(REAL(name)(LIST arguments, flags, mode));                  \
    }                                                                      \
    EXPORT int __##name##_2(LIST parameters, int flags)                    \
    {                                                                      \
        OPENING(REAL(__##name##_2)(LIST arguments, flags));                \
    }

OPEN(open, (const char *path), (path))
OPEN(open64, (const char *path), (path))
OPEN(openat, (int folder, const char *path), (folder, path))
OPEN(openat64, (int folder, const char *path), (folder, path))

EXPORT int creat(const char *path, mode_t mode)
{
    OPENING(REAL(creat)(path, mode));
}

EXPORT int creat64(const char *path, mode_t mode)
{
    OPENING(REAL(creat64)(path, mode));
}

EXPORT int close(int descriptor)
{
    struct access access;
    bool is_recorded = descriptor >= 0 && access_begin(&access, descriptor, HERE);
    descriptors_forget(descriptor, descriptor);
    int result = REAL(close)(descriptor);
    if (is_recorded)
        access_end(&access, IO_METADATA, 0);
    return result;
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    descriptors_forget(first, last);
    return REAL(close_range)(first, last, flags);
}

EXPORT void closefrom(int first)
{
    descriptors_forget(first, UINT32_MAX);
    REAL(closefrom)(first);
}

EXPORT int dup2(int source, int target)
{
    return opened(NULL, REAL(dup2)(source, target));
}

EXPORT int dup3(int source, int target, int flags)
{
    return opened(NULL, REAL(dup3)(source, target, flags));
}
