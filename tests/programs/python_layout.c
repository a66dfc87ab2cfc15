/* Prints where Waitline's layout differs from the headers of the Python that loads it. */
#if __has_include(<Python.h>)
#define Py_BUILD_CORE 1
#include <Python.h>
#include <stddef.h>

#include "runtime/python/layouts.h"

#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#define SAME(ours, theirs)  \
    if ((ours) != (theirs)) \
    printf(#ours " is %zu, not %zu\n", (size_t)(ours), (size_t)(theirs))
#define AT(ours, type, member) SAME(layout.ours, offsetof(type, member))

static struct python_layout layout;

static void compare_frames(void)
{
#if PY_MINOR_VERSION <= 10
    AT(interpreter_threads, PyInterpreterState, tstate_head);
    AT(thread_frame, PyThreadState, frame);
    AT(frame_previous, PyFrameObject, f_back);
    AT(frame_code, PyFrameObject, f_code);
    AT(frame_instruction, PyFrameObject, f_lasti);
    SAME(layout.code_size, sizeof(PyCodeObject));
#else
    AT(interpreter_threads, PyInterpreterState, threads.head);
    AT(frame_previous, _PyInterpreterFrame, previous);
    AT(code_qualified_name, PyCodeObject, co_qualname);
    AT(code_size, PyCodeObject, co_code_adaptive);
#endif
#if PY_MINOR_VERSION == 9
    AT(code_lines, PyCodeObject, co_lnotab);
#else
    AT(code_lines, PyCodeObject, co_linetable);
#endif
#if PY_MINOR_VERSION >= 10 && PY_MINOR_VERSION <= 12
    AT(thread_call, PyThreadState, cframe);
    AT(call_previous, __typeof__(*((PyThreadState *)0)->cframe), previous);
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    AT(call_frame, _PyCFrame, current_frame);
    AT(frame_code, _PyInterpreterFrame, f_code);
    AT(frame_instruction, _PyInterpreterFrame, prev_instr);
#endif
#if PY_MINOR_VERSION == 11
    AT(frame_mark, _PyInterpreterFrame, is_entry);
#elif PY_MINOR_VERSION >= 12
    AT(frame_mark, _PyInterpreterFrame, owner);
    SAME(FRAME_OWNED_BY_FRAME_OBJECT, 2);
#endif
#if PY_MINOR_VERSION >= 13
    AT(thread_frame, PyThreadState, current_frame);
    AT(frame_code, _PyInterpreterFrame, f_executable);
    AT(frame_instruction, _PyInterpreterFrame, instr_ptr);
#endif
}

void compare(void)
{
    if (!python_layout_find(PY_MINOR_VERSION, &_PyRuntime, &layout))
        puts("it is not known");
    SAME(OBJECT_TYPE, offsetof(PyObject, ob_type));
    SAME(OBJECT_SIZE, offsetof(PyVarObject, ob_size));
    SAME(OBJECT_SIZE, offsetof(PyASCIIObject, length));
    SAME(TYPE_BASIC_SIZE, offsetof(PyTypeObject, tp_basicsize));
    SAME(BYTES_DATA, offsetof(PyBytesObject, ob_sval));
    SAME(STRING_STATE, offsetof(PyASCIIObject, state));
    SAME(layout.ascii_data, sizeof(PyASCIIObject));
    SAME(layout.wide_data, sizeof(PyCompactUnicodeObject));
    AT(runtime_finalizing, _PyRuntimeState, _finalizing);
    AT(runtime_interpreters, _PyRuntimeState, interpreters.head);
    AT(interpreter_next, PyInterpreterState, next);
    AT(thread_next, PyThreadState, next);
    AT(thread_id, PyThreadState, thread_id);
    AT(code_name, PyCodeObject, co_name);
    AT(code_file, PyCodeObject, co_filename);
    AT(code_first_line, PyCodeObject, co_firstlineno);
    compare_frames();
    puts("compared");
}
#endif
