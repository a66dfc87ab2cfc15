#include "runtime/python/interpreter.h"

#include <stdio.h>
#include <string.h>

#include "runtime/core/interpose.h"
#include "runtime/core/peek.h"
#include "runtime/core/state.h"
#include "runtime/python/adoption.h"

enum { FINAL_RELEASE = 0xf };

struct python python;

/* As in sys.hexversion, or 0. Before 3.11 only the functions that it has tell. */
static uint64_t find_version(void)
{
    const uint64_t *version = interpose_first("Py_Version");
    unsigned minor = interpose_first("Py_NewRef") ? 10 : interpose_first("PyFrame_GetBack") ? 9 : 0;
    return version ? *version : minor ? 3 << 24 | minor << 16 | FINAL_RELEASE << 4 : 0;
}

/* The type of code objects has their size, which shows if a build has changed their layout. */
static bool has_known_layout(uint64_t version)
{
    uint64_t code_size = 0;
    return version >> 24 == 3 && python.runtime &&
           (python.minor >= 13 || (version >> 4 & 0xf) == FINAL_RELEASE) &&
           !interpose_first("_Py_NegativeRefcount") &&
           python_layout_find(python.minor, (const void *)python.runtime, &python.layout) &&
           peek(&code_size, python.code_type + TYPE_BASIC_SIZE, sizeof code_size) &&
           code_size == python.layout.code_size;
}

static void note_unknown(uint64_t version)
{
    char name[32] = "this Python";
    if (version)
        snprintf(name, sizeof name, "this Python %u.%u", (uint8_t)(version >> 24), python.minor);
    char text[256];
    snprintf(text, sizeof text,
             "Python functions are not shown, only the interpreter's own: Waitline cannot read the "
             "stacks of %s. It reads those of CPython 3.%d to 3.%d, except free-threaded and debug "
             "builds",
             name, OLDEST_PYTHON_MINOR, NEWEST_PYTHON_MINOR);
    state_add_text(TEXT_NOTICE, text);
}

/* As python3.12, libpython3.12.so and platform-python. */
static bool is_python(const struct module *module)
{
    return module && strstr(file_name(module->record->path), "python");
}

void python_init(void)
{
    python.loop = (uintptr_t)interpose_first("_PyEval_EvalFrameDefault");
    if (!python.loop) {
        /* CPython before 3.6, and PyPy. */
        if (interpose_first("PyEval_EvalFrameEx") || interpose_first("pypy_main_startup"))
            note_unknown(0);
        return;
    }
    python.runtime = (uintptr_t)interpose_first("_PyRuntime");
    python.code_type = (uintptr_t)interpose_first("PyCode_Type");
    uint64_t version = find_version();
    python.minor = (uint8_t)(version >> 16);
    if (!has_known_layout(version)) {
        note_unknown(version);
        return;
    }
    const struct module *module = module_find(python.loop).module;
    python.module = is_python(module) ? module : NULL;
    python.is_program = is_python(module_of_program());
    adoption_init();
    python.is_followed = true;
}
