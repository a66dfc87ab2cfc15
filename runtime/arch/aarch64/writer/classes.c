/*
 * Classing an instruction by the groups of the A64 encoding. Capstone 4, which the usual
 * distributions have, does not know SVE.
 */
#include "runtime/arch/classes.h"

#include <stdbool.h>
#include <string.h>

enum { INSTRUCTION_BYTES = 4 };

#define SCALAR INSTRUCTION_SCALAR
#define VECTOR INSTRUCTION_VECTOR
#define MEMORY INSTRUCTION_MEMORY
#define OTHER INSTRUCTION_OTHER

/*
 * The first group that fits counts. As on x86-64, arithmetic leaves out comparisons, conversions,
 * shifts and logic, and a scalar integer counts only if it is multiplied or divided.
 */
static const struct group {
    uint32_t mask;
    uint32_t value;
    enum instruction_class class;
} groups[] = {
    {0x0a000000, 0x08000000, MEMORY}, /* loads, stores and atomics */
    {0x9e000000, 0x84000000, MEMORY}, /* those of SVE */
    {0xfe000000, 0xe0000000, MEMORY}, /* those of SME */

    {0x7f000000, 0x1b000000, SCALAR}, /* multiply and add */
    {0x7fe0f800, 0x1ac00800, SCALAR}, /* divide */
    {0xff200c00, 0x1e200800, SCALAR}, /* floating point, of two operands */
    {0xff000000, 0x1f000000, SCALAR}, /* of three */
    {0xff3ffc00, 0x1e21c000, SCALAR}, /* square root */
    {0xff3c7c00, 0x1e244000, SCALAR}, /* round */
    {0xdf000400, 0x5f000000, SCALAR}, /* by an element */
    {0xdf20d400, 0x5e20d400, SCALAR}, /* absolute difference, steps to a reciprocal */
    {0xdfbffc00, 0x5ea1d800, SCALAR}, /* its estimate */

    {0x9f20fc00, 0x0e201c00, OTHER},  /* Advanced SIMD, of three like operands: logic */
    {0x9f20f400, 0x0e203400, OTHER},  /* compare */
    {0x9f20e400, 0x0e204400, OTHER},  /* shift */
    {0x9f20fc00, 0x0e208c00, OTHER},  /* test */
    {0x9f20fc00, 0x0e20e400, OTHER},  /* compare floating point */
    {0xbf20fc00, 0x2e20ec00, OTHER},  /* the same, absolute */
    {0x9f200400, 0x0e200400, VECTOR}, /* the rest of them */
    {0x9f200c00, 0x0e200000, VECTOR}, /* widening and narrowing */
    {0x9f60f400, 0x0e402400, OTHER},  /* half precision: compare */
    {0x9f60c400, 0x0e400400, VECTOR}, /* the rest of it */
    {0x9f208400, 0x0e008400, VECTOR}, /* dot products, complex numbers, matrices */
    {0x9f000400, 0x0f000000, VECTOR}, /* by an element */
    {0x9f3e0c00, 0x0e300800, VECTOR}, /* across the lanes */
    {0x9f27ec00, 0x0e218800, VECTOR}, /* round */
    {0x9fa7dc00, 0x0ea1d800, VECTOR}, /* square root, estimates of a reciprocal */

    {0xff38e000, 0x04180000, OTHER},  /* SVE, integers: logic */
    {0xff20e000, 0x04000000, VECTOR}, /* with a predicate */
    {0xff30e000, 0x04002000, VECTOR}, /* across the lanes */
    {0xff204000, 0x04004000, VECTOR}, /* multiply and add */
    {0xff20e000, 0x04200000, VECTOR}, /* add, with no predicate */
    {0xff20e000, 0x04206000, VECTOR}, /* multiply, likewise */
    {0xff38c000, 0x2538c000, OTHER},  /* broadcast a constant */
    {0xff20c000, 0x2520c000, VECTOR}, /* with a constant */
    {0xff30e000, 0x44008000, OTHER},  /* SVE2: shift */
    {0xff000000, 0x44000000, VECTOR}, /* dot products, multiply and add, pairs */
    {0xff208000, 0x45000000, VECTOR}, /* widening */
    {0xff3ce000, 0x6408a000, OTHER},  /* SVE, floating point: convert */
    {0xff000000, 0x64000000, VECTOR}, /* complex numbers, by an element, pairs, matrices */
    {0xff204000, 0x65004000, OTHER},  /* compare */
    {0xff38e000, 0x65102000, OTHER},  /* compare with zero */
    {0xff3ce000, 0x6508a000, OTHER},  /* convert */
    {0xff30e000, 0x6510a000, OTHER},  /* convert to and from integers */
    {0xff000000, 0x65000000, VECTOR}, /* the rest of it */

    {0xde000000, 0x80000000, VECTOR}, /* SME: outer products */
    {0xff000000, 0xc1000000, VECTOR}, /* on several vectors */
};

struct classifier *classifier_create(void)
{
    return NULL;
}

void classifier_destroy(struct classifier *classifier)
{
}

size_t classifier_read(struct classifier *classifier, const uint8_t *code, size_t size,
                       enum instruction_class *class)
{
    *class = INSTRUCTION_UNKNOWN;
    if (size < INSTRUCTION_BYTES)
        return INSTRUCTION_BYTES;
    uint32_t instruction;
    memcpy(&instruction, code, sizeof instruction);
    const struct group *group = groups;
    const struct group *end = groups + sizeof groups / sizeof *groups;
    while (group < end && (instruction & group->mask) != group->value)
        group++;
    *class = group < end ? group->class : OTHER;
    return INSTRUCTION_BYTES;
}

/* The distance stands from bit 5 on, in words and with a sign. */
static uint64_t branch_target(uint32_t word, int bits, uint64_t address)
{
    int32_t words = (int32_t)(word << (32 - 5 - bits)) >> (32 - bits);
    return address + (int64_t)words * INSTRUCTION_BYTES;
}

uint64_t classifier_follow_true(struct classifier *classifier, const uint8_t *code, size_t size,
                                uint64_t address)
{
    for (size_t done = 0; done + INSTRUCTION_BYTES <= size; done += INSTRUCTION_BYTES) {
        uint32_t word;
        memcpy(&word, code + done, sizeof word);
        bool is_by_flag = (word & 0xff00001e) == 0x54000000;  /* b.eq, b.ne */
        bool is_by_value = (word & 0x7e000000) == 0x34000000; /* cbz, cbnz */
        bool is_by_bit = (word & 0x7e000000) == 0x36000000;   /* tbz, tbnz */
        if (!is_by_flag && !is_by_value && !is_by_bit)
            continue;
        bool is_taken = is_by_flag ? word & 1 : word >> 24 & 1;
        return is_taken ? branch_target(word, is_by_bit ? 14 : 19, address + done)
                        : address + done + INSTRUCTION_BYTES;
    }
    return 0;
}
