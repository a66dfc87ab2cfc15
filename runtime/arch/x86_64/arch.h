/*
 * All that the rest of Waitline needs to know of the processor: x86-64. Another processor has a
 * folder with the same names in it:
 *
 *   arch.h, *.c           what is declared here
 *   writer/classes.c      what ../classes.h declares
 *   arch.mk               compiler flags
 *   shelter_call.S        see core/shelter.h
 *   stubs.S               what ../thunks.h and ../libc_functions.h ask for
 *   exit/start.S          the entry point of attendant/exit/exit.c
 *   shims/                what the compiler wrapper puts into programs
 */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* GCC has it for this processor from version 11 on. The thread's block starts with its address. */
#if __GNUC__ < 11 && !defined(__clang__)
#define __builtin_thread_pointer() (*(void *volatile __seg_fs *)0)
#endif

enum {
    PAGE_BYTES = 4096, /* the smallest that a kernel may use; page_bytes() gives this one's */
    LARGEST_PAGE_BYTES = 4096,
    CALL_PUSH_BYTES = 8, /* what a call itself takes of the stack */

    /* Registers, by their numbers in DWARF. */
    REGISTER_STACK = 7,
    REGISTER_ADDRESS = 16,
    REGISTER_COUNT = 17,
};

/* What the kernel puts on a stack to run a handler, at most. */
static inline size_t arch_signal_frame_bytes(void)
{
    return 4096;
}

/* The clock: a counter, and the kernel's name for it. */

#define ARCH_COUNTER_NAME "tsc"

/* Linux has CONFIG_POSIX_CPU_TIMERS_TASK_WORK here since 5.9. */
#define ARCH_GENTLE_TIMERS_SINCE 5009

static inline uint64_t arch_counter(void)
{
    return __builtin_ia32_rdtsc();
}

/* Lets no instruction pass this point, in either direction. */
static inline void arch_order_instructions(void)
{
    __asm__ volatile("lfence" ::: "memory");
}

/* Whether the processor says that its rate never changes. */
bool arch_counter_is_steady(void);

/* A raw system call. A failure is a negative error number. */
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

/* Registers. */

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

/*
 * Unwinding. Where the kernel's return from a signal and the linker's stubs have no unwind data,
 * ARCH_SIGNAL_RETURN and what sampling/implied_rules.c needs are defined too.
 */

/* Operations without operands, and letters of a common entry, that make no difference here. */
static inline bool arch_ignores_frame_operation(unsigned operation)
{
    return false;
}

static inline bool arch_ignores_frame_letter(unsigned letter)
{
    return false;
}

/* A return address without its signature. */
static inline uintptr_t arch_plain_address(uintptr_t address)
{
    return address;
}

/* A register past REGISTER_COUNT that is the same in all frames. Returns false if it is none. */
static inline bool arch_fixed_register(uint64_t number, uintptr_t *value)
{
    return false;
}

/*
 * GCC's hooks after inlining. With no such attribute, define ARCH_WRAPS_HOOKS: see fentry_hooks.c.
 */

#define ARCH_KEEPS_REGISTERS __attribute__((no_caller_saved_registers))

/* Where a function's own return address stands, for its entry hook that returns to `site`. */
static inline __attribute__((always_inline)) uintptr_t arch_entry_slot(uintptr_t site,
                                                                       uintptr_t position)
{
    /* A nested function saves its static chain around the hook: `pop %r10` follows. */
    enum { POP_R10 = 0x5a41 };
    uint16_t next;
    __builtin_memcpy(&next, (const void *)site, sizeof next);
    return position + (next == POP_R10 ? sizeof(void *) : 0);
}

/* Machine code, read from a copy. */

enum { ARCH_CALL_BYTES = 6, ARCH_STUB_BYTES = 20, ARCH_STUB_ALIGNMENT = 8 };

struct arch_call {
    uintptr_t target;
    /* One store of these turns it into an instruction that does nothing. */
    uintptr_t patch_address;
    uint8_t patch[1];
};

/*
 * Reads the bytes before `end` as a call: of a stub, or by a slot. Returns false if they are none.
 */
bool arch_read_call(const uint8_t code[ARCH_CALL_BYTES], uintptr_t end, bool is_by_slot,
                    struct arch_call *call);

/*
 * A stub is an entry of the procedure linkage table, or a shim: a jump through a slot. Returns its
 * length, or 0 if the code at the address is none.
 */
size_t arch_read_stub(const uint8_t *code, size_t size, uintptr_t address, uintptr_t *slot);

bool arch_is_return(const uint8_t *code);

enum { ARCH_MOST_ADDRESSES = 2 };

/*
 * The addresses that an instruction may make, if one ends after `end` bytes of the code at
 * `address`. Returns their number.
 */
size_t arch_read_addresses(const uint8_t *code, size_t end, uintptr_t address,
                           uintptr_t found[ARCH_MOST_ADDRESSES]);

/* Names of <elf.h>. */

#define ARCH_JUMP_SLOT R_X86_64_JUMP_SLOT
#define ARCH_GLOBAL_SLOT R_X86_64_GLOB_DAT
#define ARCH_RESOLVED_SLOT R_X86_64_IRELATIVE
