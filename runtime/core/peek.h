/* Reading memory that another thread may unmap at any moment. The kernel makes the copy. */
#pragma once

#include <sys/uio.h>

#include "runtime/system/sys.h"

/* Returns false unless all was read. `bytes` is at most PIPE_BUF. */
bool peek(void *copy, uintptr_t address, size_t bytes);

/* Copies parts end to end in one call. Returns the bytes that it got; none where it is refused. */
size_t peek_all(void *copy, const struct iovec *parts, size_t count);

/* Whether the word can be read now, which is quicker to ask. It is not at address 0. */
static inline bool peek_is_mapped(uintptr_t address)
{
    /* The kernel reads the mask before it finds that the request makes no sense. */
    return SYS(rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -EINVAL;
}
