/* libstdc++'s reads and writes on file streams. This file passes on floating-point arguments. */
#include <pthread.h>
#include <stdio.h>

#include "runtime/core/interpose.h"
#include "runtime/io/access.h"
#include "runtime/io/buffered.h"
#include "runtime/io/detours.h"

/* X(identifier, direction, whether the last argument counts bytes, linkage name) */
#define STREAM_FUNCTIONS(X)                                                                    \
    X(write, IO_WRITE, true, "_ZNSo5writeEPKcl")                                               \
    X(put, IO_WRITE, false, "_ZNSo3putEc")                                                     \
    X(put_letters, IO_WRITE, true,                                                             \
      "_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l")         \
    X(put_text, IO_WRITE, false, "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc")    \
    X(put_letter, IO_WRITE, false, "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c")    \
    X(put_int, IO_WRITE, false, "_ZNSolsEi")                                                   \
    X(put_long, IO_WRITE, false, "_ZNSolsEl")                                                  \
    X(put_size, IO_WRITE, false, "_ZNSolsEm")                                                  \
    X(put_float, IO_WRITE, false, "_ZNSolsEf")                                                 \
    X(put_double, IO_WRITE, false, "_ZNSolsEd")                                                \
    X(insert_long, IO_WRITE, false, "_ZNSo9_M_insertIlEERSoT_")                                \
    X(insert_size, IO_WRITE, false, "_ZNSo9_M_insertImEERSoT_")                                \
    X(insert_double, IO_WRITE, false, "_ZNSo9_M_insertIdEERSoT_")                              \
    X(read, IO_READ, true, "_ZNSi4readEPcl")                                                   \
    X(get_int, IO_READ, false, "_ZNSirsERi")                                                   \
    X(get_long, IO_READ, false, "_ZNSirsERl")                                                  \
    X(get_size, IO_READ, false, "_ZNSirsERm")                                                  \
    X(get_float, IO_READ, false, "_ZNSirsERf")                                                 \
    X(get_double, IO_READ, false, "_ZNSirsERd")                                                \
    X(extract_long, IO_READ, false, "_ZNSi10_M_extractIlEERSiRT_")                             \
    X(extract_size, IO_READ, false, "_ZNSi10_M_extractImEERSiRT_")                             \
    X(extract_float, IO_READ, false, "_ZNSi10_M_extractIfEERSiRT_")                            \
    X(extract_double, IO_READ, false, "_ZNSi10_M_extractIdEERSiRT_")                           \
    X(get_line, IO_READ, false,                                                                \
      "_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__cxx1112basic_" \
      "stringIS4_S5_T1_EES4_")

/* Places that the library's binary interface fixes. */
enum {
    BASE_OFFSET_ENTRY = -3, /* in a stream's virtual table: where its basic_ios is */
    BUFFER_OFFSET = 232,    /* in that */
    FILE_OFFSET = 64 + sizeof(pthread_mutex_t), /* in a basic_filebuf */
    TABLE_HEAD_BYTES = 16,
};

enum {
#define X(identifier, direction, has_bytes, name) FUNCTION_##identifier,
    STREAM_FUNCTIONS(X)
#undef X
        FUNCTIONS
};

/* The arguments of each fit these registers, and each returns its stream. */
typedef void *stream_function(void *stream, uintptr_t first, uintptr_t second, double real);

static struct detour detours[FUNCTIONS];
static const char *file_buffer_table;

ALWAYS_INLINE int descriptor_of(const char *stream)
{
    const char *base = stream + (*(const ptrdiff_t *const *)stream)[BASE_OFFSET_ENTRY];
    const char *buffer = *(const char *const *)(base + BUFFER_OFFSET);
    if (!buffer || *(const char *const *)buffer != file_buffer_table + TABLE_HEAD_BYTES)
        return -1;
    const FILE *file = *(const FILE *const *)(buffer + FILE_OFFSET);
    return file ? file->_fileno : -1;
}

#define X(identifier, direction, has_bytes, name)                                                  \
    static void *wrap_##identifier(void *stream, uintptr_t first, uintptr_t second, double real)   \
    {                                                                                              \
        stream_function *function = detours[FUNCTION_##identifier].real;                           \
        enum call_size size = (has_bytes) && second >= LARGE_CALL_BYTES ? CALL_LARGE : CALL_SMALL; \
        if (!buffered_begin(descriptor_of(stream), direction, size, HERE))                         \
            return function(stream, first, second, real);                                          \
        void *result = function(stream, first, second, real);                                      \
        buffered_end(HERE);                                                                        \
        return result;                                                                             \
    }
STREAM_FUNCTIONS(X)
#undef X

static struct detour detours[FUNCTIONS] = {
#define X(identifier, direction, has_bytes, name) {name, wrap_##identifier},
    STREAM_FUNCTIONS(X)
#undef X
};

void cxx_streams_watch(void)
{
    file_buffer_table = interpose_first("_ZTVSt13basic_filebufIcSt11char_traitsIcEE");
    if (file_buffer_table)
        detours_install(detours, FUNCTIONS, 1);
}
