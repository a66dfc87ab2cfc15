#include "runtime/sampling/frame_steps.h"

#include <string.h>

#include "runtime/core/memory.h"
#include "runtime/core/modules.h"

/* A sample may come at any instruction, and those must leave room for return addresses. */
enum { MOST_KNOWN = 8192, MOST_FOR_INTERRUPTED = MOST_KNOWN / 2 };

const struct frame_step *frame_step_of(const struct frame_rules *rules, struct frame_step *space)
{
    if (!rules)
        return NULL;
    space->function = rules->function;
    space->base = rules->row.base;
    space->return_register = rules->return_register;
    space->is_signal_frame = rules->is_signal_frame;
    space->is_outermost = rules->row.registers[rules->return_register].kind == RULE_UNDEFINED;
    space->count = 0;
    for (int number = 0; number < REGISTER_COUNT; number++)
        if (rules->row.registers[number].kind != RULE_SAME) {
            space->rules[space->count] = rules->row.registers[number];
            space->rules[space->count++].target = number;
        }
    return space;
}

/* An expression lies in its module, which may be unloaded unseen. */
static bool has_expression(const struct frame_step *step)
{
    bool found = step->base.kind >= RULE_AT_EXPRESSION;
    for (size_t index = 0; index < step->count; index++)
        found |= step->rules[index].kind >= RULE_AT_EXPRESSION;
    return found;
}

static void keep(struct table *known, uint64_t key, const struct frame_step *step)
{
    size_t bytes = offsetof(struct frame_step, rules) + step->count * sizeof *step->rules;
    void *copy = memory_take(bytes);
    if (copy)
        table_set(known, key, memcpy(copy, step, bytes));
}

const struct frame_step *frame_step_at(struct table *known, uintptr_t address, bool is_interrupted,
                                       struct frame_step *space)
{
    uint64_t key = hash_mix(modules_unload_count(), address);
    const struct frame_step *step = table_get(known, key);
    struct frame_rules rules;
    if (step || !frame_rules_find(address, &rules))
        return step;
    frame_step_of(&rules, space);
    if (known->count < (is_interrupted ? MOST_FOR_INTERRUPTED : MOST_KNOWN) &&
        !has_expression(space))
        keep(known, key, space);
    return space;
}
