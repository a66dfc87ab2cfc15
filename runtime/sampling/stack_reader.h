/* Reads words at addresses that unwind data has led to, and which may be none. It never faults. */
#pragma once

#include "runtime/core/peek.h"

struct stack_reader {
    struct span known; /* to be readable */
    uintptr_t probed_page;
};

/* `position` is a real one. Only from there up is the thread's stack sure to be mapped. */
static inline struct stack_reader stack_reader_at(struct span own_stack, uintptr_t position)
{
    return (struct stack_reader){
        {span_holds(own_stack, position) ? position : own_stack.end, own_stack.end}, UINTPTR_MAX};
}

static inline bool stack_read(struct stack_reader *reader, uintptr_t address, uintptr_t *word)
{
    if (!address || address % sizeof *word)
        return false;
    if (UNLIKELY(!span_holds(reader->known, address)) &&
        address / PAGE_BYTES != reader->probed_page) {
        if (!peek_is_mapped(address))
            return false;
        reader->probed_page = address / PAGE_BYTES;
    }
    *word = *(const uintptr_t *)address;
    return true;
}
