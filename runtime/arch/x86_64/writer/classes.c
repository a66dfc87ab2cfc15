/* Classing an instruction by its text, in Intel's syntax. */
#include <glib.h>

#include "arch.h"
#include "runtime/format/records.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

int arch_classify(const char *mnemonic, const char *operands)
{
    static const char *const operations[] = {"add",   "sub",  "mul", "div",   "sqrt",
                                             "rsqrt", "rcp",  "min", "max",   "fm",
                                             "fnm",   "hadd", "dp",  "round", NULL};
    static const char *const packed_integers[] = {"padd", "psub", "pmul", "pmadd",
                                                  "pmin", "pmax", NULL};
    static const char *const scalars[] = {"fadd", "fsub", "fmul", "fdiv", "fsqrt",
                                          "imul", "idiv", "mul",  "div",  NULL};
    const char *name = mnemonic + (mnemonic[0] == 'v');
    bool is_operation = starts_with_any(name, operations);
    if (starts_with_any(name, packed_integers) ||
        (is_operation && (g_str_has_suffix(name, "pd") || g_str_has_suffix(name, "ps"))))
        return INSTRUCTION_VECTOR;
    if (starts_with_any(name, scalars) ||
        (is_operation && (g_str_has_suffix(name, "sd") || g_str_has_suffix(name, "ss"))))
        return INSTRUCTION_SCALAR;
    bool has_address =
        strchr(operands, '[') && !g_str_has_prefix(name, "lea") && !g_str_has_prefix(name, "nop");
    return has_address ? INSTRUCTION_MEMORY : INSTRUCTION_OTHER;
}
