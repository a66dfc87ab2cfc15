/* call_keeping_state(first, second, function): calls function(first, second), and changes no register. */

#define VECTOR_STATE 0xe7 /* x87, SSE, AVX and AVX-512 */
#define STATE_BYTES 2752
#define HEADER 512
#define OSXSAVE (1 << 27)

    .bss
    .balign 4
features:
    .long 0

    .text
    .globl call_keeping_state
    .hidden call_keeping_state
    .type call_keeping_state, @function
call_keeping_state:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp name, rax, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\name
    .endr
    .cfi_offset %rbx, -32
    mov %rdx, %r11
    sub $STATE_BYTES, %rsp
    and $-64, %rsp

    cmpl $0, features(%rip)
    jne 1f
    mov $1, %eax
    cpuid
    mov %ecx, features(%rip)
1:  testl $OSXSAVE, features(%rip)
    jz 2f

    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    movq $0, HEADER + \offset(%rsp)
    .endr
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    xsave64 (%rsp)
    call *%r11
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    xrstor64 (%rsp)
    jmp 3f

2:  fxsave64 (%rsp)
    call *%r11
    fxrstor64 (%rsp)

3:  lea -80(%rbp), %rsp
    .irp name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rbx, rax
    pop %\name
    .endr
    pop %rbp
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size call_keeping_state, . - call_keeping_state

    .section .note.GNU-stack, "", @progbits
