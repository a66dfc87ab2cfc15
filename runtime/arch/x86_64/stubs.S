/* The small functions that cannot be written in C. */
#include "runtime/arch/libc_functions.h"
#include "runtime/arch/thunks.h"

.macro begin name, visibility
    .globl \name
    .ifc \visibility, hidden
    .hidden \name
    .endif
    .type \name, @function
    .balign 16
\name:
    .cfi_startproc
    endbr64
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text

begin arch_own_registers, hidden
    mov %rbx, 3 * 8(%rdi)
    mov %rbp, 6 * 8(%rdi)
    .irp number, 12, 13, 14, 15
    mov %r\number, \number * 8(%rdi)
    .endr
    lea 8(%rsp), %rax
    mov %rax, 7 * 8(%rdi)
    mov (%rsp), %rax
    mov %rax, 16 * 8(%rdi)
    ret
end arch_own_registers

/* setjmp must see its caller's own registers and stack, so its wrappers end in a jump. */
.macro setjmp_wrapper name, saver
begin \name, default
    .irp register, rdi, rsi, rsi
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov $\saver, %esi
    lea 32(%rsp), %rdx
    call jumps_note_landing
    .irp register, rsi, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%rax
end \name
.endm

setjmp_wrapper _setjmp, SAVER_SETJMP
setjmp_wrapper __sigsetjmp, SAVER_SIGSETJMP
setjmp_wrapper getcontext, SAVER_GETCONTEXT

begin task_thunks, hidden
    .set .Lnumber, 0
    .rept TASK_THUNKS
    .if .Lnumber
    endbr64
    .endif
    mov $.Lnumber, %esi
    jmp gomp_run_task
    .balign THUNK_BYTES
    .set .Lnumber, .Lnumber + 1
    .endr
end task_thunks

/* Within the runtime, each of these names leads to its entry in libc_functions. */
    .set .Loffset, 0
.macro libc_function name
begin \name, hidden
    jmp *libc_functions + .Loffset(%rip)
end \name
    .set .Loffset, .Loffset + 8
.endm

#define X(name) libc_function name;
LIBC_FUNCTIONS(X)

    .section .note.GNU-stack, "", @progbits
