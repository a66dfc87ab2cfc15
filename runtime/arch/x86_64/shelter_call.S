/*
 * shelter_call: calls the function in %r10 with the same arguments, on the stack that shelter_open
 * gives, and leaves the vector registers as they were. See core/shelter.h.
 */

#define VECTOR_STATE 0xe7 /* x87, SSE, AVX and AVX-512 */
#define STATE_BYTES 2752
#define HEADER 512
#define OSXSAVE (1 << 27)

/* Offsets in the frame. */
#define FUNCTION -56
#define STACK -64

    .bss
    .balign 4
features:
    .long 0

    .text
    .globl shelter_call
    .hidden shelter_call
    .type shelter_call, @function
shelter_call:
    .cfi_startproc
    endbr64
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp name, rdi, rsi, rdx, rcx, r8, r9, r10, r10
    push %\name
    .endr
    call shelter_open
    mov %rax, STACK(%rbp)
    test %rax, %rax
    jz 1f
    lea -STATE_BYTES(%rax), %rsp
    and $-64, %rsp
    call save_vectors

1:  mov -8(%rbp), %rdi
    mov -16(%rbp), %rsi
    mov -24(%rbp), %rdx
    mov -32(%rbp), %rcx
    mov -40(%rbp), %r8
    mov -48(%rbp), %r9
    call *FUNCTION(%rbp)
    cmpq $0, STACK(%rbp)
    je 2f

    mov %rax, -8(%rbp)
    mov %rdx, -16(%rbp)
    call restore_vectors
    lea STACK(%rbp), %rsp
    mov (%rsp), %rdi
    call shelter_close
    mov -8(%rbp), %rax
    mov -16(%rbp), %rdx
2:  leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_endproc
    .size shelter_call, . - shelter_call

/* These two use the space at their caller's stack pointer. */
    .type save_vectors, @function
save_vectors:
    .cfi_startproc
    cmpl $0, features(%rip)
    jne 1f
    mov %rbx, %rsi
    .cfi_register %rbx, %rsi
    mov $1, %eax
    cpuid
    mov %rsi, %rbx
    .cfi_restore %rbx
    mov %ecx, features(%rip)
1:  testl $OSXSAVE, features(%rip)
    jz 2f
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    movq $0, 8 + HEADER + \offset(%rsp)
    .endr
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    xsave64 8(%rsp)
    ret
2:  fxsave64 8(%rsp)
    ret
    .cfi_endproc
    .size save_vectors, . - save_vectors

    .type restore_vectors, @function
restore_vectors:
    .cfi_startproc
    testl $OSXSAVE, features(%rip)
    jz 1f
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    xrstor64 8(%rsp)
    ret
1:  fxrstor64 8(%rsp)
    ret
    .cfi_endproc
    .size restore_vectors, . - restore_vectors

    .section .note.GNU-stack, "", @progbits
