/* The wrappers of stdio's reads and writes. This file passes on floating-point arguments. */
#include <stdarg.h>
#include <stdio.h>

#include "runtime/core/interpose.h"
#include "runtime/io/buffered.h"

#define LIST(...) __VA_ARGS__

/* Only then has a stream a descriptor. */
enum { IS_FILE_STREAM = 0x2000 };

ALWAYS_INLINE bool begin(const FILE *stream, enum io_direction direction, size_t bytes,
                         uintptr_t position)
{
    return stream && stream->_flags & IS_FILE_STREAM &&
           buffered_begin(stream->_fileno, direction,
                          bytes < LARGE_CALL_BYTES ? CALL_SMALL : CALL_LARGE, position);
}

/* The program may have its own copy of the variable. */
static FILE *standard_output(void)
{
    static void *variable;
    FILE *const *output = interpose_cached(&variable, interpose_first, "stdout");
    return output ? *output : NULL;
}

/* The headers rename or define some of these functions, so a wrapper has its name from a label. */
#define WRAPPER(type, name, parameters)                       \
    EXPORT type wrap_##name parameters __asm__(SYMBOL(name)); \
    type wrap_##name parameters
#define SYMBOL(name) #name

#define NEXT(type, name, parameters)                                          \
    ({                                                                        \
        static void *cache;                                                   \
        (type(*) parameters) interpose_cached(&cache, interpose_next, #name); \
    })

#define CALL(type, name, stream, direction, bytes, parameters, arguments) \
    WRAPPER(type, name, parameters)                                       \
    {                                                                     \
        type(*real) parameters = NEXT(type, name, parameters);            \
        if (!begin(stream, direction, bytes, HERE))                       \
            return real arguments;                                        \
        type result = real arguments;                                     \
        buffered_end(HERE);                                               \
        return result;                                                    \
    }

/* With nothing to move, libc does not look at the stream, which may then be none. */
#define USED_STREAM (size && count ? stream : NULL)

#define ITEMS(name, direction)                              \
    CALL(size_t, name, USED_STREAM, direction, size *count, \
         (void *items, size_t size, size_t count, FILE *stream), (items, size, count, stream))
#define CHECKED_ITEMS(name)                                                   \
    CALL(size_t, name, USED_STREAM, IO_READ, size *count,                     \
         (void *items, size_t room, size_t size, size_t count, FILE *stream), \
         (items, room, size, count, stream))
#define PUT(name, type) \
    CALL(int, name, stream, IO_WRITE, 0, (type what, FILE * stream), (what, stream))
#define GET(name) CALL(int, name, stream, IO_READ, 0, (FILE * stream), (stream))
#define LINE(name)                                                               \
    CALL(char *, name, stream, IO_READ, 0, (char *line, int size, FILE *stream), \
         (line, size, stream))
#define CHECKED_LINE(name)                                                                    \
    CALL(char *, name, stream, IO_READ, 0, (char *line, size_t room, int size, FILE *stream), \
         (line, room, size, stream))
#define DELIMITED(name)                                                                         \
    CALL(ssize_t, name, stream, IO_READ, 0, (char **line, size_t *room, int end, FILE *stream), \
         (line, room, end, stream))

/* Both the function with a list of arguments, and the one that takes them one by one. */
#define FORMATTED(name, list_name, stream, direction, parameters, arguments)                       \
    CALL(int, list_name, stream, direction, 0, (LIST parameters const char *format, va_list rest), \
         (LIST arguments format, rest))                                                            \
    WRAPPER(int, name, (LIST parameters const char *format, ...))                                  \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        int result = wrap_##list_name(LIST arguments format, rest);                                \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

/* clang-format off */
ITEMS(fwrite, IO_WRITE)
ITEMS(fwrite_unlocked, IO_WRITE)
ITEMS(fread, IO_READ)
ITEMS(fread_unlocked, IO_READ)
CHECKED_ITEMS(__fread_chk)
CHECKED_ITEMS(__fread_unlocked_chk)
PUT(fputs, const char *)
PUT(fputs_unlocked, const char *)
PUT(fputc, int)
PUT(putc, int)
PUT(_IO_putc, int)
GET(fgetc)
GET(getc)
GET(_IO_getc)
LINE(fgets)
LINE(fgets_unlocked)
CHECKED_LINE(__fgets_chk)
CHECKED_LINE(__fgets_unlocked_chk)
DELIMITED(getdelim)
DELIMITED(__getdelim)
CALL(int, puts, standard_output(), IO_WRITE, 0, (const char *text), (text))
CALL(int, putchar, standard_output(), IO_WRITE, 0, (int letter), (letter))
FORMATTED(fprintf, vfprintf, stream, IO_WRITE, (FILE *stream,), (stream,))
FORMATTED(__fprintf_chk, __vfprintf_chk, stream, IO_WRITE, (FILE *stream, int flag,), (stream, flag,))
FORMATTED(printf, vprintf, standard_output(), IO_WRITE, (), ())
FORMATTED(__printf_chk, __vprintf_chk, standard_output(), IO_WRITE, (int flag,), (flag,))
FORMATTED(fscanf, vfscanf, stream, IO_READ, (FILE *stream,), (stream,))
FORMATTED(__isoc99_fscanf, __isoc99_vfscanf, stream, IO_READ, (FILE *stream,), (stream,))
FORMATTED(__isoc23_fscanf, __isoc23_vfscanf, stream, IO_READ, (FILE *stream,), (stream,))
/* clang-format on */
