#include "runtime/writer/instructions.h"

#include <capstone.h>

#include "arch.h"

enum { MOST_FUNCTION_BYTES = 1 << 20 };

struct decoder {
    csh capstone;
    cs_insn *instruction;
    GHashTable *functions; /* by their first byte: the class of what ends at each offset */
};

struct decoder *decoder_create(void)
{
    struct decoder *decoder = g_new0(struct decoder, 1);
    cs_open(ARCH_CAPSTONE, &decoder->capstone);
    decoder->instruction = cs_malloc(decoder->capstone);
    decoder->functions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_byte_array_unref);
    return decoder;
}

void decoder_destroy(struct decoder *decoder)
{
    g_hash_table_unref(decoder->functions);
    cs_free(decoder->instruction, 1);
    cs_close(&decoder->capstone);
    g_free(decoder);
}

/* Instructions differ in length, so a function is decoded from its start, as far as is needed. */
enum instruction_class instructions_classify(struct decoder *decoder, const struct symbols *symbols,
                                             uint64_t offset)
{
    uint64_t start = symbols_function_start(symbols, offset);
    size_t size;
    const uint8_t *code = symbols_bytes(symbols, start, &size);
    if (!code || offset - start >= MIN(size, MOST_FUNCTION_BYTES))
        return INSTRUCTION_UNKNOWN;
    GByteArray *classes = g_hash_table_lookup(decoder->functions, code);
    if (!classes) {
        classes = g_byte_array_append(g_byte_array_new(), &(uint8_t){INSTRUCTION_OTHER}, 1);
        g_hash_table_insert(decoder->functions, (void *)code, classes);
    }
    while (classes->len <= offset - start) {
        const uint8_t *next = code + classes->len - 1;
        size_t left = size - (classes->len - 1);
        bool is_known =
            cs_disasm_iter(decoder->capstone, &next, &left, &(uint64_t){0}, decoder->instruction);
        for (unsigned byte = 1; is_known && byte < decoder->instruction->size; byte++)
            g_byte_array_append(classes, &(uint8_t){INSTRUCTION_UNKNOWN}, 1);
        uint8_t class =
            is_known ? arch_classify(decoder->instruction->mnemonic, decoder->instruction->op_str)
                     : INSTRUCTION_UNKNOWN;
        g_byte_array_append(classes, &class, 1);
    }
    return classes->data[offset - start];
}
