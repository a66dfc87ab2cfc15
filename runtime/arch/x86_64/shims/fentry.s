/*
 * GCC's hooks after inlining. These stand in each module, so that no call goes through the lazy
 * binder, which would lose registers, and so that the module links without the runtime.
 */
.macro waitline_forward name, target
.ifndef \name
.pushsection .text.\name,"axG",@progbits,\name,comdat
.weak \target
.weak \name
.hidden \name
.balign 16
.type \name, @function
\name:
    .cfi_startproc
    cmpq $0, \target@GOTPCREL(%rip)
    je .Lwaitline_alone\name
    jmp *\target@GOTPCREL(%rip)
.Lwaitline_alone\name:
    ret
    .cfi_endproc
.popsection
.endif
.endm
waitline_forward __fentry__, waitline_fentry
waitline_forward __return__, waitline_return
