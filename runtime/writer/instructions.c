#include "runtime/writer/instructions.h"

#include "runtime/arch/classes.h"

enum { MOST_FUNCTION_BYTES = 1 << 20 };

struct decoder {
    struct classifier *classifier;
    GHashTable *functions; /* by their first byte: the class of what ends at each offset */
};

struct decoder *decoder_create(void)
{
    struct decoder *decoder = g_new0(struct decoder, 1);
    decoder->classifier = classifier_create();
    decoder->functions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_byte_array_unref);
    return decoder;
}

void decoder_destroy(struct decoder *decoder)
{
    g_hash_table_unref(decoder->functions);
    classifier_destroy(decoder->classifier);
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
        size_t done = classes->len - 1;
        enum instruction_class class;
        size_t length = classifier_read(decoder->classifier, code + done, size - done, &class);
        while (--length)
            g_byte_array_append(classes, &(uint8_t){INSTRUCTION_UNKNOWN}, 1);
        g_byte_array_append(classes, &(uint8_t){class}, 1);
    }
    return classes->data[offset - start];
}

uint64_t instructions_follow_true(struct decoder *decoder, const struct symbols *symbols,
                                  uint64_t offset)
{
    enum { MOST_BYTES_TO_BRANCH = 48 };
    size_t size;
    const uint8_t *code = symbols_bytes(symbols, offset, &size);
    return code ? classifier_follow_true(decoder->classifier, code, MIN(size, MOST_BYTES_TO_BRANCH),
                                         offset)
                : 0;
}
