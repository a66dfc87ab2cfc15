/* The hooks of -finstrument-functions and of Clang's -finstrument-functions-after-inlining. */
#include "runtime/hooks/slow_path.h"

ALWAYS_INLINE struct hook describe(void *function, void *call_site, void *position, void *site)
{
    return (struct hook){(uintptr_t)function, (uintptr_t)function,  (uintptr_t)position,
                         (uintptr_t)position, (uintptr_t)call_site, (uintptr_t)site};
}

/* Out of line, so that the fast path needs no frame. */
static __attribute__((noinline)) void take_slow_path(void *function, void *call_site,
                                                     void *position, void *site,
                                                     void (*path)(const struct hook *))
{
    struct hook hook = describe(function, call_site, position, site);
    path(&hook);
}

EXPORT void __cyg_profile_func_enter(void *function, void *call_site)
{
    struct hook hook =
        describe(function, call_site, __builtin_dwarf_cfa(), __builtin_return_address(0));
    if (!hook_enter_quickly(&hook))
        take_slow_path(function, call_site, __builtin_dwarf_cfa(), __builtin_return_address(0),
                       hook_enter_slowly);
}

EXPORT void __cyg_profile_func_exit(void *function, void *call_site)
{
    struct hook hook = describe(function, NULL, __builtin_dwarf_cfa(), __builtin_return_address(0));
    if (!hook_leave_quickly(&hook))
        take_slow_path(function, NULL, __builtin_dwarf_cfa(), __builtin_return_address(0),
                       hook_leave_slowly);
}

/* The names by which the wrapper's shims reach them. */
EXPORT void waitline_enter(void *function, void *call_site)
    __attribute__((alias("__cyg_profile_func_enter")));
EXPORT void waitline_exit(void *function, void *call_site)
    __attribute__((alias("__cyg_profile_func_exit")));
