/*
 * One byte turns the call into a `test` of the same length, which only sets flags that a call would
 * have spoilt too. So any other thread runs either the one or the other, and no page of code is
 * ever mapped writable.
 */
#include "runtime/hooks/patch.h"

#include <string.h>

#include "runtime/core/shelter.h"
#include "runtime/core/sys.h"

enum {
    CALL_RELATIVE = 0xe8,
    TEST_IMMEDIATE = 0xa9,
    GROUP_FF = 0xff,
    CALL_BY_TABLE = 0x15,
    TEST_MEMORY = 0x85
};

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

static uintptr_t relative_to(uintptr_t end, const uint8_t *operand)
{
    int32_t distance;
    memcpy(&distance, operand, sizeof distance);
    return end + distance;
}

static bool slot_holds_hook(int memory, uintptr_t slot)
{
    uintptr_t target;
    return peek(memory, slot, &target, sizeof target) && is_hook(target);
}

/* A stub is an entry of the procedure linkage table, or the wrapper's shim: a jump through a table.
 */
static bool stub_reaches_hook(int memory, uintptr_t stub)
{
    static const struct {
        const char *start;
        size_t jump; /* the offset of the jump */
    } shapes[] = {{"\xff\x25", 0},
                  {"\xf2\xff\x25", 1},
                  {"\xf3\x0f\x1e\xfa\xff\x25", 4},
                  {"\xf3\x0f\x1e\xfa\xf2\xff\x25", 5},
                  {"\x48\x83\x3d", 10},
                  {"\xf3\x0f\x1e\xfa\x48\x83\x3d", 14}};
    uint8_t code[20];
    if (!peek(memory, stub, code, sizeof code))
        return false;
    for (size_t index = 0; index < LENGTH(shapes); index++) {
        size_t jump = shapes[index].jump;
        if (memcmp(code, shapes[index].start, strlen(shapes[index].start)) == 0 &&
            memcmp(code + jump, "\xff\x25", 2) == 0)
            return slot_holds_hook(memory, relative_to(stub + jump + 6, code + jump + 2));
    }
    return false;
}

static bool replace_call(int memory, uintptr_t site)
{
    uint8_t code[6];
    if (!peek(memory, site - sizeof code, code, sizeof code))
        return false;
    uintptr_t target = relative_to(site, code + 2);
    if (code[1] == CALL_RELATIVE && stub_reaches_hook(memory, target))
        return SYS(pwrite64, memory, &(uint8_t){TEST_IMMEDIATE}, 1L, site - 5) == 1;
    if (code[0] == GROUP_FF && code[1] == CALL_BY_TABLE && slot_holds_hook(memory, target))
        return SYS(pwrite64, memory, &(uint8_t){TEST_MEMORY}, 1L, site - 6) == 1;
    return false;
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
