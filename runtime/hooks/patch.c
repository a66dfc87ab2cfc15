/*
 * One store turns the call into an instruction that does nothing. So any other thread runs either
 * the one or the other, and no page of code is ever mapped writable.
 */
#include "runtime/hooks/patch.h"

#include "runtime/core/shelter.h"
#include "runtime/system/sys.h"

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);
void waitline_fentry(void);
void waitline_return(void);

static bool is_hook(uintptr_t address)
{
    return address == (uintptr_t)__cyg_profile_func_enter ||
           address == (uintptr_t)__cyg_profile_func_exit || address == (uintptr_t)waitline_fentry ||
           address == (uintptr_t)waitline_return;
}

/* Through the kernel, so that a wrong guess at an address is no crash. */
static bool peek(int memory, uintptr_t address, void *bytes, size_t size)
{
    return SYS(pread64, memory, bytes, size, address) == (long)size;
}

static bool slot_holds_hook(int memory, uintptr_t slot)
{
    uintptr_t target = 0;
    return peek(memory, slot, &target, sizeof target) && is_hook(target);
}

static bool stub_reaches_hook(int memory, uintptr_t stub)
{
    uint8_t code[ARCH_STUB_BYTES];
    uintptr_t slot;
    return peek(memory, stub, code, sizeof code) &&
           arch_read_stub(code, sizeof code, stub, &slot) && slot_holds_hook(memory, slot);
}

static bool replace_call(int memory, uintptr_t site)
{
    uint8_t code[ARCH_CALL_BYTES];
    struct arch_call call;
    return peek(memory, site - sizeof code, code, sizeof code) &&
           ((arch_read_call(code, site, false, &call) && stub_reaches_hook(memory, call.target)) ||
            (arch_read_call(code, site, true, &call) && slot_holds_hook(memory, call.target))) &&
           SYS(pwrite64, memory, call.patch, sizeof call.patch, call.patch_address) ==
               sizeof call.patch;
}

static bool patch(uintptr_t site)
{
    int memory = sys_open("/proc/thread-self/mem", O_RDWR);
    bool is_patched = memory >= 0 && replace_call(memory, site);
    sys_close(memory);
    return is_patched;
}

bool patch_call(uintptr_t site)
{
    return SHELTERED(patch, site);
}
