/* Classing an instruction by its text, in Intel's syntax. */
#include "runtime/arch/classes.h"

#include <capstone.h>
#include <glib.h>

struct classifier {
    csh capstone;
    cs_insn *instruction;
};

struct classifier *classifier_create(void)
{
    struct classifier *classifier = g_new0(struct classifier, 1);
    cs_open(CS_ARCH_X86, CS_MODE_64, &classifier->capstone);
    classifier->instruction = cs_malloc(classifier->capstone);
    return classifier;
}

void classifier_destroy(struct classifier *classifier)
{
    cs_free(classifier->instruction, 1);
    cs_close(&classifier->capstone);
    g_free(classifier);
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static enum instruction_class classify(const char *mnemonic, const char *operands)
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

size_t classifier_read(struct classifier *classifier, const uint8_t *code, size_t size,
                       enum instruction_class *class)
{
    cs_insn *instruction = classifier->instruction;
    bool is_known = cs_disasm_iter(classifier->capstone, &code, &size, &(uint64_t){0}, instruction);
    *class = is_known ? classify(instruction->mnemonic, instruction->op_str) : INSTRUCTION_UNKNOWN;
    return is_known ? instruction->size : 1;
}

uint64_t classifier_follow_true(struct classifier *classifier, const uint8_t *code, size_t size,
                                uint64_t address)
{
    cs_insn *instruction = classifier->instruction;
    while (cs_disasm_iter(classifier->capstone, &code, &size, &address, instruction)) {
        if (g_str_equal(instruction->mnemonic, "jne"))
            return g_ascii_strtoull(instruction->op_str, NULL, 0);
        if (instruction->mnemonic[0] == 'j')
            return g_str_equal(instruction->mnemonic, "je") ? address : 0;
    }
    return 0;
}
