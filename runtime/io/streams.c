/*
 * stdio. glibc's streams reach the kernel without passing any symbol that could be interposed, but
 * all pass through its table of stream operations. Three entries there cover every function from
 * fprintf to the inlined putc, and cost nothing until a buffer is really read or written. The
 * program's own calls are counted in stdio_calls.c.
 */
#include <stdio.h>
#include <stdio_ext.h>

#include "runtime/core/interpose.h"
#include "runtime/core/state.h"
#include "runtime/io/access.h"

enum { TABLE_ENTRIES = 21 };

ssize_t _IO_file_read(FILE *stream, void *bytes, ssize_t size);
ssize_t _IO_file_write(FILE *stream, const void *bytes, ssize_t size);
int _IO_file_close(FILE *stream);
void _IO_list_lock(void);
void _IO_list_unlock(void);
extern FILE *_IO_list_all;

static ssize_t read_stream(FILE *stream, void *bytes, ssize_t size)
{
    struct access access;
    bool is_recorded = access_begin(&access, stream->_fileno, HERE);
    ssize_t result = _IO_file_read(stream, bytes, size);
    if (is_recorded)
        access_end(&access, IO_READ, result);
    return result;
}

static ssize_t write_stream(FILE *stream, const void *bytes, ssize_t size)
{
    struct access access;
    bool is_recorded = access_begin(&access, stream->_fileno, HERE);
    ssize_t result = _IO_file_write(stream, bytes, size);
    if (is_recorded)
        access_end(&access, IO_WRITE, result);
    return result;
}

static int close_stream(FILE *stream)
{
    struct access access;
    bool is_recorded = access_begin(&access, stream->_fileno, HERE);
    descriptors_forget(stream->_fileno, stream->_fileno);
    int result = _IO_file_close(stream);
    if (is_recorded)
        access_end(&access, IO_METADATA, 0);
    return result;
}

/* Only an entry that is seen to hold the original is changed. The table may be read-only. */
static bool replace(int memory, void **table, void *original, void *replacement)
{
    for (size_t index = 0; table && index < TABLE_ENTRIES; index++)
        if (table[index] == original)
            return SYS(pwrite64, memory, &replacement, sizeof replacement, &table[index]) ==
                   sizeof replacement;
    return false;
}

void streams_watch(void)
{
    static const char *const names[] = {"_IO_file_jumps", "_IO_wfile_jumps"};
    int memory = sys_open("/proc/self/mem", O_RDWR);
    bool is_watched = true;
    for (size_t index = 0; index < LENGTH(names); index++) {
        void **table = interpose_libc(names[index]);
        is_watched &= replace(memory, table, (void *)_IO_file_close, (void *)close_stream) &&
                      replace(memory, table, (void *)_IO_file_read, (void *)read_stream) &&
                      replace(memory, table, (void *)_IO_file_write, (void *)write_stream);
    }
    sys_close(memory);
    if (!is_watched)
        state_add_text(TEXT_NOTICE,
                       "I/O through stdio could not be watched on this system, and is missing");
}

void streams_flush(void)
{
    _IO_list_lock();
    for (FILE *stream = _IO_list_all; stream; stream = stream->_chain)
        if (ftrylockfile(stream) == 0) {
            if (__fpending(stream))
                fflush_unlocked(stream);
            funlockfile(stream);
        }
    _IO_list_unlock();
}

static FILE *opened(struct access *access, FILE *stream)
{
    if (stream)
        descriptors_forget(stream->_fileno, stream->_fileno);
    if (access)
        access_end_opening(access, stream ? stream->_fileno : -1);
    return stream;
}

#define FOPEN(name)                                                          \
    EXPORT FILE *name(const char *path, const char *mode)                    \
    {                                                                        \
        struct access access;                                                \
        bool is_recorded = access_begin(&access, DESCRIPTOR_TO_COME, HERE);  \
        return opened(is_recorded ? &access : NULL, REAL(name)(path, mode)); \
    }

/* Not timed, since it first writes out what the stream holds, which must be seen. */
#define FREOPEN(name)                                                   \
    EXPORT FILE *name(const char *path, const char *mode, FILE *stream) \
    {                                                                   \
        return opened(NULL, REAL(name)(path, mode, stream));            \
    }

FOPEN(fopen)
FOPEN(fopen64)
FREOPEN(freopen)
FREOPEN(freopen64)
