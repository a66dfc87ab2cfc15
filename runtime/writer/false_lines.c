#include "runtime/writer/false_lines.h"

#include <dwarf.h>

#include "runtime/writer/debug_index.h"

/* The innermost at the address, inlined or not. */
static Dwarf_Die procedure_at(Dwarf_Die *function, uint64_t address)
{
    Dwarf_Die procedure = *function;
    for (Dwarf_Die scope = procedure; debug_inner_scope(&scope, address);)
        procedure = dwarf_tag(&scope) == DW_TAG_inlined_subroutine ? scope : procedure;
    return procedure;
}

/* Of its own code. An inlined procedure may have none for its end. */
static uint32_t last_line(Dwarf_Die *function, Dwarf_Die *procedure)
{
    Dwarf_Die unit;
    Dwarf_Lines *rows;
    size_t count = 0;
    int last = 0;
    dwarf_getsrclines(dwarf_diecu(function, &unit, NULL, NULL), &rows, &count);
    for (size_t index = 0; index < count; index++) {
        Dwarf_Addr address;
        int line;
        dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
        if (dwarf_haspc(procedure, address) > 0 &&
            dwarf_lineno(dwarf_getsrc_die(&unit, address), &line) == 0 && line > last &&
            procedure_at(function, address).addr == procedure->addr)
            last = line;
    }
    return last;
}

static uint32_t find_only_call(const char *file, uint32_t first, uint32_t last, const char *symbol)
{
    g_autofree char *text = NULL;
    if (!*symbol || !g_file_test(file, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(file, &text, NULL, NULL))
        return 0;
    const char *end = strstr(symbol, "_f08");
    g_autofree char *name =
        g_regex_escape_string(symbol, end ? (int)(end - symbol) : (int)strlen(symbol) - 1);
    g_autofree char *pattern = g_strdup_printf("^(?![c*]\\s)[^!]*\\bcall\\s+%s\\b", name);
    g_autoptr(GRegex) call = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    uint32_t found = 0;
    unsigned count = 0;
    for (uint32_t line = 1; call && line <= last && lines[line - 1]; line++)
        if (line >= first && g_regex_match(call, lines[line - 1], 0, NULL)) {
            found = line;
            count++;
        }
    return count == 1 ? found : 0;
}

uint32_t true_line_of_call(struct symbols *symbols, uint64_t offset,
                           const struct source_frame *frame)
{
    Dwarf_Die *function = symbols_fortran_procedure(symbols, offset);
    const char *callee = function ? symbols_callee(symbols, offset).linkage : NULL;
    if (!function || !g_str_has_prefix(callee, "mpi_"))
        return frame->line;
    Dwarf_Die procedure = procedure_at(function, offset);
    uint32_t first = frame->function.line;
    uint32_t last = last_line(function, &procedure);
    bool is_inlined = dwarf_tag(&procedure) == DW_TAG_inlined_subroutine;
    if (frame->line > first && frame->line < last)
        return frame->line;
    uint32_t line = find_only_call(frame->file, first, last, callee);
    return line || !is_inlined || frame->line == first ? line : frame->line;
}
