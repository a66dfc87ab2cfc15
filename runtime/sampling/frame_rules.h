/*
 * What a module's .eh_frame says of one instruction: how to find the registers of the caller.
 * Looking it up takes no lock and allocates nothing.
 */
#pragma once

#include "runtime/sampling/dwarf_cursor.h"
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
    enum rule_kind kind;
    uint32_t number;
    int64_t offset;
    struct cursor expression;
};

struct rule_row {
    struct rule base;
    struct rule registers[REGISTER_COUNT];
};

struct frame_rules {
    struct rule_row row;
    uintptr_t function; /* where it starts */
    uint32_t return_register;
    bool is_signal_frame; /* its caller made no call, but was interrupted */
};

/* Returns false if the address has no rules, or none that make sense. */
bool frame_rules_find(uintptr_t address, struct frame_rules *rules);
