/*
 * The step from a frame to its caller: those of an address's rules that change a register. Reading
 * the rules takes a microsecond or more, so a thread keeps the steps that it has taken.
 */
#pragma once

#include "runtime/core/table.h"
#include "runtime/sampling/frame_rules.h"

struct frame_step {
    uintptr_t function; /* where it starts */
    struct rule base;
    uint8_t return_register;
    bool is_signal_frame;
    bool is_outermost;
    uint8_t count;
    struct rule rules[REGISTER_COUNT]; /* a kept step ends after `count` of them */
};

/* Fills in `space` and returns it. Without rules it returns NULL. */
const struct frame_step *frame_step_of(const struct frame_rules *rules, struct frame_step *space);

/* In the shelter. The result is one of the known, or in `space`; or is NULL. */
const struct frame_step *frame_step_at(struct table *known, uintptr_t address, bool is_interrupted,
                                       struct frame_step *space);
