/* The format is that of DWARF's section 6.4, with the changes that the LSB lists for .eh_frame. */
#include "runtime/sampling/frame_rules.h"

#include <dwarf.h>

#include "runtime/core/objects.h"
#include "runtime/sampling/dwarf_cursor.h"

enum { MOST_SAVED_ROWS = 8, FORMAT_BITS = 0x0f, BASE_BITS = 0x70, OPERAND_BITS = 0x3f };

/* A common information entry: what the descriptions of many functions share. */
struct common {
    uint64_t code_step;
    int64_t data_step;
    uint8_t encoding;
    bool has_extras;
    struct cursor program;
};

struct machine {
    const struct common *common;
    uintptr_t address; /* up to which the row holds so far */
    struct rule_row *row;
    struct rule_row first_row;
    struct rule_row saved_rows[MOST_SAVED_ROWS];
    size_t saved_count;
};

static uintptr_t read_pointer(struct cursor *cursor, uint8_t encoding)
{
    uintptr_t base = (encoding & BASE_BITS) == DW_EH_PE_pcrel ? (uintptr_t)cursor->at : 0;
    unsigned format = encoding & FORMAT_BITS & ~DW_EH_PE_signed;
    cursor->has_failed |= (encoding & BASE_BITS) > DW_EH_PE_pcrel || format > DW_EH_PE_udata8;
    if (format == DW_EH_PE_uleb128)
        return base + cursor_leb(cursor, encoding & DW_EH_PE_signed);
    unsigned bytes = format == DW_EH_PE_udata2 ? 2 : format == DW_EH_PE_udata4 ? 4 : 8;
    return base + (encoding & DW_EH_PE_signed ? (uintptr_t)cursor_signed(cursor, bytes)
                                              : cursor_unsigned(cursor, bytes));
}

static struct cursor cursor_within(struct span module, uintptr_t address)
{
    return (struct cursor){(const uint8_t *)address, (const uint8_t *)module.end,
                           !span_holds(module, address)};
}

static struct cursor entry_at(struct span module, uintptr_t address)
{
    struct cursor cursor = cursor_within(module, address);
    return cursor_take(&cursor, cursor_unsigned(&cursor, 4));
}

/* The linker's index: pairs of a function and its description, as offsets from the index. */
static uintptr_t search_index(struct span module, uintptr_t index, uintptr_t address)
{
    struct cursor header = cursor_within(module, index);
    uint8_t bytes[4];
    for (size_t at = 0; at < sizeof bytes; at++)
        bytes[at] = cursor_unsigned(&header, 1);
    read_pointer(&header, bytes[1]);
    size_t count = (uint32_t)read_pointer(&header, bytes[2]);
    const int32_t(*pairs)[2] = (const void *)cursor_take(&header, count * sizeof *pairs).at;
    if (header.has_failed || bytes[0] != 1 || bytes[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return 0;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (index + pairs[middle][0] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index + pairs[low - 1][1] : 0;
}

static void read_personality(struct cursor *extras, struct frame_rules *rules)
{
    uint8_t encoding = cursor_unsigned(extras, 1);
    rules->personality = read_pointer(extras, encoding);
    rules->is_personality_indirect = encoding & DW_EH_PE_indirect;
}

static bool read_common(struct cursor entry, struct common *common, struct frame_rules *rules)
{
    bool is_common = cursor_unsigned(&entry, 4) == 0;
    unsigned version = cursor_unsigned(&entry, 1);
    struct cursor letters = entry;
    while (cursor_unsigned(&entry, 1))
        continue;
    *common = (struct common){.code_step = cursor_leb(&entry, false)};
    common->data_step = (int64_t)cursor_leb(&entry, true);
    rules->return_register = version == 1 ? cursor_unsigned(&entry, 1) : cursor_leb(&entry, false);
    rules->is_signal_frame = false;
    rules->personality = 0;
    struct cursor extras = {0};
    for (unsigned letter; (letter = cursor_unsigned(&letters, 1));) {
        if (letter == 'z')
            extras = cursor_block(&entry);
        else if (letter == 'R')
            common->encoding = cursor_unsigned(&extras, 1);
        else if (letter == 'P')
            read_personality(&extras, rules);
        else if (letter == 'L')
            cursor_unsigned(&extras, 1);
        else if (letter != 'S' && !arch_ignores_frame_letter(letter))
            return false;
        common->has_extras |= letter == 'z';
        rules->is_signal_frame |= letter == 'S';
    }
    common->program = entry;
    return is_common && !entry.has_failed && !extras.has_failed &&
           rules->return_register < REGISTER_COUNT;
}

static int64_t read_offset(const struct machine *machine, struct cursor *code, bool is_signed)
{
    return (int64_t)(cursor_leb(code, is_signed) * (uint64_t)machine->common->data_step);
}

static uint32_t read_register(struct cursor *code)
{
    uint64_t number = cursor_leb(code, false);
    return number < REGISTER_COUNT ? number : REGISTER_COUNT;
}

static void read_expression(struct cursor *code, struct rule *rule)
{
    struct cursor block = cursor_block(code);
    rule->expression = block.at;
    rule->expression_bytes = block.end - block.at;
}

/* Returns false if the operation is none that sets the rule of a register. */
static bool set_rule(struct machine *machine, struct cursor *code, unsigned operation)
{
    bool is_short = operation > OPERAND_BITS;
    uint32_t number = is_short ? operation & OPERAND_BITS : read_register(code);
    struct rule rule = {RULE_SAME};
    switch (operation = is_short ? operation & ~OPERAND_BITS : operation) {
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        rule.kind = RULE_AT_OFFSET;
        rule.offset = read_offset(machine, code, operation == DW_CFA_offset_extended_sf);
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        rule.kind = RULE_OFFSET;
        rule.offset = read_offset(machine, code, operation == DW_CFA_val_offset_sf);
        break;
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
        rule = number < REGISTER_COUNT ? machine->first_row.registers[number] : rule;
        break;
    case DW_CFA_undefined:
        rule.kind = RULE_UNDEFINED;
        break;
    case DW_CFA_register:
        rule = (struct rule){RULE_REGISTER, read_register(code)};
        break;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        rule.kind = operation == DW_CFA_expression ? RULE_AT_EXPRESSION : RULE_EXPRESSION;
        read_expression(code, &rule);
        break;
    default:
        if (operation != DW_CFA_same_value)
            return false;
    }
    if (number < REGISTER_COUNT)
        machine->row->registers[number] = rule;
    return true;
}

/* Returns false if the operation is none that sets the base. */
static bool set_base(struct machine *machine, struct cursor *code, unsigned operation)
{
    struct rule *base = &machine->row->base;
    bool sets_offset = operation == DW_CFA_def_cfa_offset || operation == DW_CFA_def_cfa_offset_sf;
    /* An expression has no offset to change. */
    code->has_failed |= sets_offset && base->kind != RULE_REGISTER;
    bool sets_register = operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf ||
                         operation == DW_CFA_def_cfa_register;
    if (sets_register) {
        base->kind = RULE_REGISTER;
        base->number = read_register(code);
    }
    if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset) {
        base->offset = (int64_t)cursor_leb(code, false);
    } else if (operation == DW_CFA_def_cfa_sf || operation == DW_CFA_def_cfa_offset_sf) {
        base->offset = read_offset(machine, code, true);
    } else if (operation == DW_CFA_def_cfa_expression) {
        base->kind = RULE_EXPRESSION;
        read_expression(code, base);
    } else {
        return sets_register;
    }
    return true;
}

static bool perform(struct machine *machine, struct cursor *code)
{
    unsigned operation = cursor_unsigned(code, 1);
    uint64_t step = machine->common->code_step;
    if ((operation & ~OPERAND_BITS) == DW_CFA_advance_loc)
        machine->address += step * (operation & OPERAND_BITS);
    else if (operation >= DW_CFA_advance_loc1 && operation <= DW_CFA_advance_loc4)
        machine->address += step * cursor_unsigned(code, 1u << (operation - DW_CFA_advance_loc1));
    else if (operation == DW_CFA_set_loc)
        machine->address = read_pointer(code, machine->common->encoding);
    else if (operation == DW_CFA_remember_state && machine->saved_count < MOST_SAVED_ROWS)
        machine->saved_rows[machine->saved_count++] = *machine->row;
    else if (operation == DW_CFA_restore_state && machine->saved_count)
        *machine->row = machine->saved_rows[--machine->saved_count];
    else if (operation == DW_CFA_GNU_args_size)
        cursor_leb(code, false);
    else
        return operation == DW_CFA_nop || arch_ignores_frame_operation(operation) ||
               set_base(machine, code, operation) || set_rule(machine, code, operation);
    return true;
}

static bool run(struct machine *machine, struct cursor code, uintptr_t address)
{
    while (cursor_has_more(&code) && machine->address <= address)
        if (!perform(machine, &code))
            return false;
    return !code.has_failed;
}

bool frame_rules_find(uintptr_t address, struct frame_rules *rules)
{
    struct object object;
    if (!object_find(address, &object) || !object.frame_index)
        return false;
    /* A program with gaps between its segments is reported one segment at a time. */
    if (!object_find(object.frame_index, &object))
        return false;
    struct span module = object.span;
    struct cursor entry = entry_at(module, search_index(module, object.frame_index, address));
    uintptr_t link = (uintptr_t)entry.at;
    link -= cursor_unsigned(&entry, 4);
    struct common common;
    if (entry.has_failed || !read_common(entry_at(module, link), &common, rules))
        return false;
    rules->function = read_pointer(&entry, common.encoding);
    if (address - rules->function >= read_pointer(&entry, common.encoding & FORMAT_BITS))
        return false;
    if (common.has_extras)
        cursor_block(&entry);

    rules->row = (struct rule_row){.base.kind = RULE_UNDEFINED};
    struct machine machine;
    machine.common = &common;
    machine.address = rules->function;
    machine.row = &rules->row;
    machine.first_row = rules->row;
    machine.saved_count = 0;
    if (!run(&machine, common.program, address))
        return false;
    machine.first_row = rules->row;
    return run(&machine, entry, address);
}
