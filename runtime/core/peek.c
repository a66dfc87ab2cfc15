#include "runtime/core/peek.h"

static bool peek_through_pipe(void *copy, uintptr_t address, size_t bytes)
{
    int ends[2] = {-1, -1};
    if (SYS(pipe2, ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return false;
    bool is_read = SYS(write, ends[1], address, bytes) == (long)bytes &&
                   SYS(read, ends[0], copy, bytes) == (long)bytes;
    sys_close(ends[0]);
    sys_close(ends[1]);
    return is_read;
}

bool peek(void *copy, uintptr_t address, size_t bytes)
{
    struct iovec to = {copy, bytes};
    struct iovec from = {(void *)address, bytes};
    /* The process's id would not do once its first thread has ended. */
    long thread = SYS(gettid);
    long count = SYS(process_vm_readv, thread, &to, 1L, &from, 1L, 0L);
    /* Some containers and emulators refuse the call. */
    return count >= 0 || count == -EFAULT ? count == (long)bytes
                                          : peek_through_pipe(copy, address, bytes);
}

size_t peek_all(void *copy, const struct iovec *parts, size_t count)
{
    struct iovec to = {copy, 0};
    for (size_t index = 0; index < count; index++)
        to.iov_len += parts[index].iov_len;
    long thread = SYS(gettid);
    long bytes = SYS(process_vm_readv, thread, &to, 1L, parts, count, 0L);
    return bytes > 0 ? bytes : 0;
}
