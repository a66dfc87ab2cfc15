/* The report's fixed parts, from share/report, as C strings. */
.macro asset name, path
    .globl \name
\name:
    .incbin "\path"
    .byte 0
.endm

    .section .rodata
asset report_style, "share/report/report.css"
asset report_explorer, "share/report/explorer.html"
asset report_script, "report.js"

    .section .note.GNU-stack, "", @progbits
