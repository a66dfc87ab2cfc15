/* What the rest of the runtime needs to know of the processor: x86-64. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    PAGE_BYTES = 4096,
    SIGNAL_FRAME_BYTES = 4096, /* what the kernel puts on a stack to run a handler, at most */

    /* Registers, by their numbers in DWARF. */
    REGISTER_STACK = 7,
    REGISTER_ADDRESS = 16,
    REGISTER_COUNT = 17,
};

/* A failure is a negative error number. */
static inline long arch_syscall(long number, const long arguments[6])
{
    register long fourth __asm__("r10") = arguments[3];
    register long fifth __asm__("r8") = arguments[4];
    register long sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* Stores the registers that a function must keep, as they are once this call has returned. */
void arch_own_registers(uintptr_t registers[REGISTER_COUNT]);

static inline void arch_context_registers(const ucontext_t *context,
                                          uintptr_t registers[REGISTER_COUNT])
{
    static const uint8_t places[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int number = 0; number < REGISTER_COUNT; number++)
        registers[number] = context->uc_mcontext.gregs[places[number]];
}

static inline uintptr_t arch_context_position(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RSP];
}

/* glibc keeps the stack pointer scrambled with a secret from the thread's control block. */
static inline uintptr_t arch_jump_position(const struct __jmp_buf_tag *target)
{
    enum { STACK_POINTER = 6, ROTATION = 17 };
    uintptr_t secret;
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    uintptr_t word = target->__jmpbuf[STACK_POINTER];
    return (word >> ROTATION | word << (64 - ROTATION)) ^ secret;
}

/* Whether the instruction that starts with this byte returns from its function. */
static inline bool arch_is_return(uint8_t first_byte)
{
    return first_byte == 0xc3;
}
