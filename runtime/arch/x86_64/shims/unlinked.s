/*
 * Assembled into every object that has hooks; the linker keeps one copy. glibc has empty hooks, so
 * such objects link without the runtime too. At start-up this says so.
 */
.ifndef waitline_check_linked
.pushsection .text.waitline_check_linked,"axG",@progbits,waitline_check_linked,comdat
.weak waitline_fentry
.weak waitline_check_linked
.hidden waitline_check_linked
waitline_check_linked:
    .cfi_startproc
    endbr64
    cmpq $0, waitline_fentry@GOTPCREL(%rip)
    jne .Lwaitline_linked
    movl $1, %eax
    movl $2, %edi
    leaq .Lwaitline_text(%rip), %rsi
    movl $(.Lwaitline_end - .Lwaitline_text), %edx
    syscall
.Lwaitline_linked:
    ret
    .cfi_endproc
.section .rodata.waitline_check_linked,"aG",@progbits,waitline_check_linked,comdat
.Lwaitline_text:
    .ascii "waitline: this program was compiled with `waitline` but linked without it, so "
    .ascii "nothing is recorded. Put `waitline` in front of the link command too.\n"
.Lwaitline_end:
.section .init_array,"awG",@init_array,waitline_check_linked,comdat
    .balign 8
    .quad waitline_check_linked
.popsection
.endif
