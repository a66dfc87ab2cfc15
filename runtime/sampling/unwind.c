#include "runtime/sampling/unwind.h"

#include "runtime/core/dynamic.h"
#include "runtime/core/objects.h"
#include "runtime/sampling/expression.h"
#include "runtime/sampling/frame_rules.h"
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

static bool follow(struct walk *walk, const struct rule *rule, uintptr_t base, uintptr_t *value)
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
static bool step(struct walk *walk, const struct frame_rules *rules)
{
    uintptr_t base = 0;
    if (!follow(walk, &rules->row.base, 0, &base))
        return false;
    uintptr_t caller[REGISTER_COUNT];
    for (int number = 0; number < REGISTER_COUNT; number++) {
        const struct rule *rule = &rules->row.registers[number];
        caller[number] = number == REGISTER_STACK ? base : walk->registers[number];
        if (!is_restored(walk, rule, base) && !follow(walk, rule, base, &caller[number]))
            return false;
    }
    for (int number = 0; number < REGISTER_COUNT; number++)
        walk->registers[number] = caller[number];
    walk->registers[REGISTER_ADDRESS] = arch_plain_address(caller[rules->return_register]);
    if (CALL_PUSH_BYTES == 0) {
        const struct rule *saved = &rules->row.registers[rules->return_register];
        walk->slot = saved->kind == RULE_AT_OFFSET ? base + saved->offset : 0;
    }
    walk->is_interrupted = rules->is_signal_frame;
    return true;
}

static uintptr_t slot_of(const struct walk *walk)
{
    return CALL_PUSH_BYTES > 0 ? walk->registers[REGISTER_STACK] - CALL_PUSH_BYTES : walk->slot;
}

static const struct frame_rules *rules_at(struct walk *walk, uintptr_t address,
                                          struct rules_cache *cache, struct frame_rules *space)
{
    const struct frame_rules *rules = implied_rules_of_signal(address, space);
    rules = rules ? rules : frame_rules_get(cache, address, space);
    return rules || !walk->is_interrupted ? rules
                                          : implied_rules_of_stub(address, &walk->reader, space);
}

static bool is_in_libc(uintptr_t address)
{
    bool found = false;
    for (size_t index = 0; index < LIBC_PARTS; index++)
        found |= span_holds(libc_code[index], address);
    return found;
}

size_t unwind_stack(const ucontext_t *context, struct span own_stack, uintptr_t position,
                    struct rules_cache *cache, struct stack_frame frames[MOST_STACK_FRAMES])
{
    struct walk walk = {.is_interrupted = context != NULL,
                        .reader = stack_reader_at(own_stack, position)};
    if (context)
        arch_context_registers(context, walk.registers);
    else
        arch_own_registers(walk.registers);
    size_t count = 0;
    for (int steps = 0; steps < MOST_STEPS && count < MOST_STACK_FRAMES; steps++) {
        uintptr_t address = walk.registers[REGISTER_ADDRESS] - !walk.is_interrupted;
        uintptr_t pointer = walk.registers[REGISTER_STACK];
        struct frame_rules space;
        const struct frame_rules *rules = rules_at(&walk, address, cache, &space);
        if (!rules)
            break;
        bool is_own = span_holds(own_code, address);
        if (!is_own && (count || pointer >= position))
            frames[count++] =
                (struct stack_frame){address, rules->function, slot_of(&walk), pointer};
        if (rules->row.registers[rules->return_register].kind == RULE_UNDEFINED) {
            count -= count > 1;
            break;
        }
        /* Where a call pushes nothing, a function that makes none needs no frame. */
        uintptr_t least = pointer + (CALL_PUSH_BYTES > 0 || !walk.is_interrupted);
        /* Only a signal and the shelter lead to another stack. */
        if (!step(&walk, rules) ||
            (walk.registers[REGISTER_STACK] < least && !is_own && !rules->is_signal_frame))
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
