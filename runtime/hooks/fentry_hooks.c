/*
 * GCC's hooks after inlining. They run before a function's prologue and after its epilogue, so they
 * must keep every register. The runtime is compiled to use none but the general ones.
 */
#include "runtime/hooks/slow_path.h"

#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers))

/* `slot` is where the function's own return address stands. */
ALWAYS_INLINE struct hook describe_entry(uintptr_t site, uintptr_t slot)
{
    /* A nested function saves its static chain around the hook: `pop %r10` follows. */
    enum { POP_R10 = 0x5a41 };
    uint16_t next;
    __builtin_memcpy(&next, (const void *)site, sizeof next);
    slot += next == POP_R10 ? sizeof(void *) : 0;
    /* One byte back, so that the key lies inside even a function that ends in this call. */
    return (struct hook){site - 1, slot, slot, slot + 1, 0, site};
}

ALWAYS_INLINE struct hook describe_exit(uintptr_t site, uintptr_t slot)
{
    return (struct hook){0, slot, slot, 0, 0, site};
}

static RARE KEEPS_REGISTERS void enter_slowly(uintptr_t site, uintptr_t slot)
{
    struct hook hook = describe_entry(site, slot);
    hook_enter_slowly(&hook);
}

static RARE KEEPS_REGISTERS void leave_slowly(uintptr_t site, uintptr_t slot)
{
    struct hook hook = describe_exit(site, slot);
    hook_leave_slowly(&hook);
}

EXPORT KEEPS_REGISTERS void waitline_fentry(void)
{
    uintptr_t site = (uintptr_t)__builtin_return_address(0);
    uintptr_t slot = (uintptr_t)__builtin_dwarf_cfa();
    struct hook hook = describe_entry(site, slot);
    if (!hook_enter_quickly(&hook))
        enter_slowly(site, slot);
}

EXPORT KEEPS_REGISTERS void waitline_return(void)
{
    uintptr_t site = (uintptr_t)__builtin_return_address(0);
    uintptr_t slot = (uintptr_t)__builtin_dwarf_cfa();
    struct hook hook = describe_exit(site, slot);
    if (!hook_leave_quickly(&hook))
        leave_slowly(site, slot);
}
