/* The entry point of waitline-exit. */
    .text
    .globl _start
_start:
    endbr64
    mov %rsp, %rdi
    call exit_main

    .section .note.GNU-stack, "", @progbits
