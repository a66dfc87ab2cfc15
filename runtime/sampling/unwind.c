#include "runtime/sampling/unwind.h"

#include "runtime/core/dynamic.h"
#include "runtime/core/objects.h"
#include "runtime/sampling/expression.h"
#include "runtime/sampling/frame_steps.h"
#include "runtime/sampling/implied_rules.h"

/* Those within MPI, below the position, count too. */
enum { MOST_STEPS = 4 * MOST_STACK_FRAMES };

struct walk {
    uintptr_t registers[REGISTER_COUNT];
    uintptr_t slot;      /* where the address came from, if a call does not push it */
    bool is_interrupted; /* the address is that of an instruction to come, and no return address */
    struct stack_reader reader;
};

static struct span own_code;
static struct span libc_code[LIBC_PARTS];

ALWAYS_INLINE bool follow(struct walk *walk, const struct rule *rule, uintptr_t base,
                          uintptr_t *value)
{
    switch (rule->kind) {
    case RULE_AT_OFFSET:
        return stack_read(&walk->reader, base + rule->offset, value);
    case RULE_OFFSET:
        *value = base + rule->offset;
        return true;
    case RULE_REGISTER:
        *value = rule->number < REGISTER_COUNT ? walk->registers[rule->number] + rule->offset : 0;
        return true;
    case RULE_AT_EXPRESSION:
    case RULE_EXPRESSION:
        *value = base;
        return expression_evaluate(
                   (struct cursor){rule->expression, rule->expression + rule->expression_bytes},
                   walk->registers, &walk->reader, value) &&
               (rule->kind == RULE_EXPRESSION || stack_read(&walk->reader, *value, value));
    case RULE_UNDEFINED:
        *value = 0;
        return true;
    default:
        return true;
    }
}

/*
 * GCC does not note that an epilogue has restored a register, as long as its copy is safe in the
 * red zone. A call of the return hook overwrites that copy. A frame that lies wholly below the
 * pointer is on another stack, from which the shelter was entered.
 */
static bool is_restored(const struct walk *walk, const struct rule *rule, uintptr_t base)
{
    uintptr_t pointer = walk->registers[REGISTER_STACK];
    return rule->kind == RULE_AT_OFFSET && base >= pointer && base + rule->offset < pointer &&
           (!walk->is_interrupted ||
            arch_is_return((const uint8_t *)walk->registers[REGISTER_ADDRESS]));
}

/* Moves on to the caller. */
static bool take(struct walk *walk, const struct frame_step *step)
{
    uintptr_t base = 0;
    if (!follow(walk, &step->base, 0, &base))
        return false;
    uintptr_t values[REGISTER_COUNT];
    for (size_t index = 0; index < step->count; index++) {
        const struct rule *rule = &step->rules[index];
        values[index] = rule->target == REGISTER_STACK ? base : walk->registers[rule->target];
        if (!is_restored(walk, rule, base) && !follow(walk, rule, base, &values[index]))
            return false;
    }
    walk->registers[REGISTER_STACK] = base;
    walk->slot = 0;
    for (size_t index = 0; index < step->count; index++) {
        const struct rule *rule = &step->rules[index];
        walk->registers[rule->target] = values[index];
        if (rule->target == step->return_register && rule->kind == RULE_AT_OFFSET)
            walk->slot = base + rule->offset;
    }
    walk->registers[REGISTER_ADDRESS] = arch_plain_address(walk->registers[step->return_register]);
    walk->is_interrupted = step->is_signal_frame;
    return true;
}

static uintptr_t slot_of(const struct walk *walk)
{
    return CALL_PUSH_BYTES > 0 ? walk->registers[REGISTER_STACK] - CALL_PUSH_BYTES : walk->slot;
}

static const struct frame_step *step_at(struct walk *walk, uintptr_t address, struct table *known,
                                        struct frame_step *space)
{
    __attribute__((unused)) struct frame_rules rules;
    const struct frame_step *step = frame_step_of(implied_rules_of_signal(address, &rules), space);
    step = step ? step : frame_step_at(known, address, walk->is_interrupted, space);
    return step || !walk->is_interrupted
               ? step
               : frame_step_of(implied_rules_of_stub(address, &walk->reader, &rules), space);
}

static bool is_in_libc(uintptr_t address)
{
    bool found = false;
    for (size_t index = 0; index < LIBC_PARTS; index++)
        found |= span_holds(libc_code[index], address);
    return found;
}

size_t unwind_stack(struct thread *thread, const ucontext_t *context, uintptr_t position,
                    struct stack_frame frames[MOST_STACK_FRAMES])
{
    struct walk walk = {.is_interrupted = context != NULL,
                        .reader = stack_reader_at(thread->own_stack, position)};
    if (context)
        arch_context_registers(context, walk.registers);
    else
        arch_own_registers(walk.registers);
    size_t count = 0;
    for (int steps = 0; steps < MOST_STEPS && count < MOST_STACK_FRAMES; steps++) {
        uintptr_t address = walk.registers[REGISTER_ADDRESS] - !walk.is_interrupted;
        uintptr_t pointer = walk.registers[REGISTER_STACK];
        struct frame_step space;
        const struct frame_step *step = step_at(&walk, address, &thread->known_steps, &space);
        if (!step)
            break;
        bool is_own = span_holds(own_code, address);
        if (!is_own && (count || pointer >= position))
            frames[count++] =
                (struct stack_frame){address, step->function, slot_of(&walk), pointer};
        if (step->is_outermost) {
            count -= count > 1;
            break;
        }
        /* Where a call pushes nothing, a function that makes none needs no frame. */
        uintptr_t least = pointer + (CALL_PUSH_BYTES > 0 || !walk.is_interrupted);
        /* Only a signal and the shelter lead to another stack. */
        if (!take(&walk, step) ||
            (walk.registers[REGISTER_STACK] < least && !is_own && !step->is_signal_frame))
            break;
    }
    while (count > 1 && is_in_libc(frames[count - 1].address))
        count--;
    return count;
}

static struct span span_of(const struct link_map *module)
{
    struct object object = {0};
    object_find((uintptr_t)module->l_ld, &object);
    return object.span;
}

void unwind_init(void)
{
    own_code = span_of(dynamic_self());
    for (size_t index = 0; dynamic_libc_part(index); index++)
        libc_code[index] = span_of(dynamic_libc_part(index));
    implied_rules_init();
}
