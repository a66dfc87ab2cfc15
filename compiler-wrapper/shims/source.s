/*
 * The source hooks of a module that the wrapper links. glibc's empty ones would win in a library
 * whose program was linked without the wrapper.
 */
.macro waitline_forward name, target
.section .text.\name,"ax",@progbits
.weak \name
.hidden \name
.balign 16
\name:
    endbr64
    jmp *\target@GOTPCREL(%rip)
.endm
waitline_forward __cyg_profile_func_enter, waitline_enter
waitline_forward __cyg_profile_func_exit, waitline_exit
