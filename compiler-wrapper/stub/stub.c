/* What the linker sees of the runtime: the names that hooked code calls. It is never loaded. */
#define STUB(name)                                         \
    __attribute__((visibility("default"))) void name(void) \
    {                                                      \
    }
#define FORTRAN_STUBS(name) STUB(name) STUB(name##_) STUB(name##__)

STUB(waitline_enter)
STUB(waitline_exit)
STUB(waitline_fentry)
STUB(waitline_return)
STUB(waitline_region_begin)
STUB(waitline_region_end)
STUB(waitline_set_paused)
STUB(waitline_range_define)
STUB(waitline_range_begin)
STUB(waitline_range_end)
STUB(waitline_is_recording)
FORTRAN_STUBS(waitline_begin)
FORTRAN_STUBS(waitline_end)
FORTRAN_STUBS(waitline_pause)
FORTRAN_STUBS(waitline_resume)
FORTRAN_STUBS(waitline_d)
FORTRAN_STUBS(waitline_b)
FORTRAN_STUBS(waitline_bh)
FORTRAN_STUBS(waitline_bn)
FORTRAN_STUBS(waitline_e)
FORTRAN_STUBS(waitline_en)
FORTRAN_STUBS(waitline_r)

/* The linker exports a program's symbol only if a library refers to it: see marks.h. */
extern const char waitline_wants_samples __attribute__((weak));
__attribute__((used)) static const char *const reference = &waitline_wants_samples;
