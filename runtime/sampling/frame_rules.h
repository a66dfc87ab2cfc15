/*
 * What a module's .eh_frame says of one instruction: how to find the registers of the caller.
 * Looking it up takes no lock and allocates nothing.
 */
#pragma once

#include "runtime/system/sys.h"

/* The base is DWARF's canonical frame address: the stack pointer before the call. */
enum rule_kind {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_AT_OFFSET,     /* stored at the base plus the offset */
    RULE_OFFSET,        /* that sum itself */
    RULE_REGISTER,      /* the register `number` plus the offset */
    RULE_AT_EXPRESSION, /* stored where the expression says */
    RULE_EXPRESSION,
};

struct rule {
    uint8_t kind;
    uint8_t number;
    uint8_t target; /* in a frame_step: the register that it gives */
    uint32_t expression_bytes;
    union {
        int64_t offset;
        const uint8_t *expression;
    };
};

struct rule_row {
    struct rule base;
    struct rule registers[REGISTER_COUNT];
};

struct frame_rules {
    struct rule_row row;
    uintptr_t function;    /* where it starts */
    uintptr_t personality; /* the routine that handles its exceptions, or a slot with that; or 0 */
    bool is_personality_indirect;
    uint32_t return_register;
    bool is_signal_frame; /* its caller made no call, but was interrupted */
};

/* Returns false if the address has no rules, or none that make sense. */
bool frame_rules_find(uintptr_t address, struct frame_rules *rules);
