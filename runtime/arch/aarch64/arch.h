/* All that the rest of Waitline needs to know of the processor: aarch64. See ../x86_64/arch.h. */
#pragma once

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    PAGE_BYTES = 4096,
    LARGEST_PAGE_BYTES = 65536,
    CALL_PUSH_BYTES = 0,

    /* Registers, by their numbers in DWARF. */
    REGISTER_LINK = 30,
    REGISTER_STACK = 31,
    REGISTER_ADDRESS = 32,
    REGISTER_COUNT = 33,
};

size_t arch_signal_frame_bytes(void);

/* The clock. */

#define ARCH_COUNTER_NAME "arch_sys_counter"

/* Linux has CONFIG_POSIX_CPU_TIMERS_TASK_WORK here since 5.16. */
#define ARCH_GENTLE_TIMERS_SINCE 5016

/* Without the barrier, the processor may read the counter before the work that is to be timed. */
static inline uint64_t arch_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline void arch_order_instructions(void)
{
    __asm__ volatile("isb" ::: "memory");
}

bool arch_counter_is_steady(void);

static inline long arch_syscall(long number, const long arguments[6])
{
    register long call __asm__("x8") = number;
    register long first __asm__("x0") = arguments[0];
    register long second __asm__("x1") = arguments[1];
    register long third __asm__("x2") = arguments[2];
    register long fourth __asm__("x3") = arguments[3];
    register long fifth __asm__("x4") = arguments[4];
    register long sixth __asm__("x5") = arguments[5];
    __asm__ volatile("svc 0"
                     : "+r"(first)
                     : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "memory");
    return first;
}

/* Registers. */

void arch_own_registers(uintptr_t registers[REGISTER_COUNT]);

static inline void arch_context_registers(const ucontext_t *context,
                                          uintptr_t registers[REGISTER_COUNT])
{
    for (int number = 0; number <= REGISTER_LINK; number++)
        registers[number] = context->uc_mcontext.regs[number];
    registers[REGISTER_STACK] = context->uc_mcontext.sp;
    registers[REGISTER_ADDRESS] = context->uc_mcontext.pc;
}

static inline uintptr_t arch_context_position(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

uintptr_t arch_jump_position(const struct __jmp_buf_tag *target);

/* Unwinding. */

/* DW_CFA_AARCH64_negate_ra_state, and the same `_with_pc`: a return address is signed from here. */
static inline bool arch_ignores_frame_operation(unsigned operation)
{
    return operation == 0x2d || operation == 0x2c;
}

/* Return addresses are signed with the second key; the stack is tagged. */
static inline bool arch_ignores_frame_letter(unsigned letter)
{
    return letter == 'B' || letter == 'G';
}

static inline uintptr_t arch_plain_address(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7 // xpaclri" : "+r"(link));
    return link;
}

bool arch_fixed_register(uint64_t number, uintptr_t *value);

#define ARCH_SIGNAL_RETURN "__kernel_rt_sigreturn"

enum {
    ARCH_SIGNAL_RETURN_BYTES = 8,
    ARCH_SIGNAL_REGISTERS = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs),
};

bool arch_is_in_stub(uint32_t instruction);

/* GCC's hooks after inlining: shims/place_hooks.c calls them, and stubs.S keeps the registers. */

#define ARCH_WRAPS_HOOKS
#define ARCH_KEEPS_REGISTERS

static inline uintptr_t arch_entry_slot(uintptr_t site, uintptr_t position)
{
    return position;
}

/* Machine code, read from a copy. */

enum { ARCH_CALL_BYTES = 4, ARCH_STUB_BYTES = 24, ARCH_STUB_ALIGNMENT = 8 };

struct arch_call {
    uintptr_t target;
    uintptr_t patch_address;
    _Alignas(uint32_t) uint8_t patch[4];
};

bool arch_read_call(const uint8_t code[ARCH_CALL_BYTES], uintptr_t end, bool is_by_slot,
                    struct arch_call *call);
size_t arch_read_stub(const uint8_t *code, size_t size, uintptr_t address, uintptr_t *slot);
bool arch_is_return(const uint8_t *code);

enum { ARCH_MOST_ADDRESSES = 1 };

size_t arch_read_addresses(const uint8_t *code, size_t end, uintptr_t address,
                           uintptr_t found[ARCH_MOST_ADDRESSES]);

/* Names of <elf.h>. */

#define ARCH_JUMP_SLOT R_AARCH64_JUMP_SLOT
#define ARCH_GLOBAL_SLOT R_AARCH64_GLOB_DAT
#define ARCH_RESOLVED_SLOT R_AARCH64_IRELATIVE
