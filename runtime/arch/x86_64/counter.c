#include <cpuid.h>

#include "arch.h"

bool arch_counter_is_steady(void)
{
    enum { INVARIANT = 1 << 8 };
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && edx & INVARIANT;
}
