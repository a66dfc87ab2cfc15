#include "runtime/writer/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <string.h>

#include "arch.h"
#include "filters/fortran_names.h"
#include "runtime/writer/debug_index.h"
#include "runtime/writer/plt.h"

struct symbols {
    Dwfl *session;
    Dwfl_Module *module;
    char *base_name;
    GArray *functions;
    GArray *imports; /* of struct symbol: stubs and slots that lead to other modules */
    struct debug_index *debug;
    GStringChunk *strings;
};

static bool has_linked_file(const char *path, const char *link)
{
    g_autofree char *real = realpath(path, NULL);
    const char *const paths[] = {path, real ? real : path};
    bool found = false;
    for (size_t index = 0; index < G_N_ELEMENTS(paths); index++) {
        g_autofree char *folder = g_path_get_dirname(paths[index]);
        const char *const places[][2] = {{"", ""}, {"", ".debug"}, {"/usr/lib/debug", ""}};
        for (size_t place = 0; place < G_N_ELEMENTS(places); place++) {
            g_autofree char *file =
                g_build_filename(places[place][0], folder, places[place][1], link, NULL);
            found |= g_file_test(file, G_FILE_TEST_EXISTS);
        }
    }
    return found;
}

/* Where the standard search finds nothing it loads debuginfod's client, which takes 10 ms. */
static int find_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                          const char *path, const char *link, GElf_Word crc, char **found)
{
    g_autofree char *base_name = g_path_get_basename(path ? path : "");
    g_autofree char *usual_link = g_strconcat(base_name, ".debug", NULL);
    bool is_worth_it = !path || g_getenv("DEBUGINFOD_URLS") || (link && strchr(link, '/')) ||
                       has_linked_file(path, link ? link : usual_link);
    return (is_worth_it ? dwfl_standard_find_debuginfo : dwfl_build_id_find_debuginfo)(
        module, data, name, base, path, link, crc, found);
}

static const Dwfl_Callbacks callbacks = {
    .find_debuginfo = find_debuginfo,
    .section_address = dwfl_offline_section_address,
};

static bool is_same_build(Dwfl_Module *file, const struct module_record *module)
{
    const unsigned char *bits;
    GElf_Addr address;
    GElf_Addr bias;
    if (!dwfl_module_getelf(file, &bias))
        return false;
    int size = dwfl_module_build_id(file, &bits, &address);
    return !module || !module->build_id_size ||
           (size == (int)module->build_id_size && memcmp(bits, module->build_id, size) == 0);
}

/* Of several names for one address: a public one, with the fewest underscores in front. */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *first = left;
    const struct symbol *second = right;
    int order = COMPARE(first->offset, second->offset);
    order = order ? order : COMPARE(first->binding == STB_LOCAL, second->binding == STB_LOCAL);
    order = order ? order : COMPARE(strspn(first->name, "_"), strspn(second->name, "_"));
    return order ? order : strcmp(first->name, second->name);
}

static void put_in_order(GArray *functions)
{
    g_array_sort(functions, compare_symbols);
    struct symbol *all = (struct symbol *)functions->data;
    unsigned kept = 0;
    for (unsigned index = 0; index < functions->len; index++)
        if (!kept || all[index].offset != all[kept - 1].offset)
            all[kept++] = all[index];
    g_array_set_size(functions, kept);
}

static const struct symbol *find_among(const GArray *list, uint64_t offset)
{
    const struct symbol *all = (const struct symbol *)list->data;
    size_t count = count_starting_by(list, offset);
    return count && offset - all[count - 1].offset < all[count - 1].size ? &all[count - 1] : NULL;
}

static const struct symbol *find_symbol(const struct symbols *symbols, uint64_t offset)
{
    return find_among(symbols->functions, offset);
}

/* The compiler's clones and parts, such as solve.constprop.0, count as the function itself. */
static size_t stem_length(const char *symbol)
{
    return 1 + strcspn(symbol + 1, ".@");
}

static bool is_clone_at(const struct symbols *symbols, uint64_t offset, const char *name)
{
    const struct symbol *symbol = find_symbol(symbols, offset);
    return symbol && symbol->offset == offset && stem_length(symbol->name) == stem_length(name) &&
           strncmp(symbol->name, name, stem_length(name)) == 0;
}

/* Static functions may share a name, so the clone is one whose address the resolver holds. */
static uint64_t find_clone(const struct symbols *symbols, const struct symbol *resolver,
                           const char *name)
{
    size_t size;
    const uint8_t *code = symbols_bytes(symbols, resolver->offset, &size);
    for (size_t end = 1; end <= MIN(size, resolver->size); end++) {
        uintptr_t offsets[ARCH_MOST_ADDRESSES];
        size_t count = arch_read_addresses(code, end, resolver->offset, offsets);
        for (size_t index = 0; index < count; index++)
            if (offsets[index] != resolver->offset && is_clone_at(symbols, offsets[index], name))
                return offsets[index];
    }
    return resolver->offset;
}

/* `indirect` has the name of each indirect function, by the offset of its resolver. */
static void add_plt_entries(struct symbols *symbols, GHashTable *indirect)
{
    g_autoptr(GArray) entries = plt_entries(symbols_elf(symbols));
    g_autoptr(GArray) named = g_array_new(false, false, sizeof(struct symbol));
    FOR_EACH_IN (const struct plt_entry, entry, entries) {
        const struct symbol *target = entry->target ? find_symbol(symbols, entry->target) : NULL;
        const char *own_name = g_hash_table_lookup(indirect, GSIZE_TO_POINTER(entry->target));
        const char *name = entry->name ? entry->name
                           : own_name  ? own_name
                           : target    ? target->name
                                       : "";
        struct symbol symbol = {entry->offset, MAX(entry->size, 1), name, STB_LOCAL, entry->offset};
        if (*name && target)
            symbol.definition =
                own_name || !entry->name ? find_clone(symbols, target, name) : target->offset;
        if (*name)
            g_array_append_val(entry->is_import ? symbols->imports : named, symbol);
    }
    put_in_order(symbols->imports);
    if (named->len)
        put_in_order(g_array_append_vals(symbols->functions, named->data, named->len));
}

static void read_functions(struct symbols *symbols)
{
    g_autoptr(GHashTable) indirect = g_hash_table_new(NULL, NULL);
    for (int index = 0, count = dwfl_module_getsymtab(symbols->module); index < count; index++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(symbols->module, index, &entry, &address, NULL, NULL, NULL);
        if (!name || !*name || entry.st_shndx == SHN_UNDEF)
            continue;
        struct symbol symbol = {address, entry.st_size, name, GELF_ST_BIND(entry.st_info), address};
        if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_size)
            g_array_append_val(symbols->functions, symbol);
        else if (GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC)
            g_hash_table_insert(indirect, GSIZE_TO_POINTER(address), (void *)name);
    }
    put_in_order(symbols->functions);
    add_plt_entries(symbols, indirect);
}

struct symbols *symbols_open(const char *path, const struct module_record *module)
{
    struct symbols *symbols = g_new0(struct symbols, 1);
    symbols->base_name = g_path_get_basename(*path ? path : "unknown");
    symbols->functions = g_array_new(false, false, sizeof(struct symbol));
    symbols->imports = g_array_new(false, false, sizeof(struct symbol));
    symbols->strings = g_string_chunk_new(4096);
    symbols->session = dwfl_begin(&callbacks);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        symbols->module = dwfl_report_elf(symbols->session, path, path, -1, 0, true);
    dwfl_report_end(symbols->session, NULL, NULL);
    if (symbols->module && !is_same_build(symbols->module, module))
        symbols->module = NULL;
    if (symbols->module)
        read_functions(symbols);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    debug_index_destroy(symbols->debug);
    dwfl_end(symbols->session);
    g_array_unref(symbols->functions);
    g_array_unref(symbols->imports);
    g_string_chunk_free(symbols->strings);
    g_free(symbols->base_name);
    g_free(symbols);
}

const GArray *symbols_all(const struct symbols *symbols)
{
    return symbols->functions;
}

Elf *symbols_elf(const struct symbols *symbols)
{
    GElf_Addr bias;
    return symbols->module ? dwfl_module_getelf(symbols->module, &bias) : NULL;
}

static const char *keep(struct symbols *symbols, char *text)
{
    const char *kept = g_string_chunk_insert_const(symbols->strings, text);
    g_free(text);
    return kept;
}

void symbols_ignore_dwarf(struct symbols *symbols)
{
    if (!symbols->debug)
        symbols->debug = debug_index_create(NULL);
}

static struct debug_index *debug_of(struct symbols *symbols)
{
    Dwarf_Addr bias;
    if (!symbols->debug)
        symbols->debug = debug_index_create(
            symbols->module ? dwfl_module_getdwarf(symbols->module, &bias) : NULL);
    return symbols->debug;
}

static const char *absolute_file(struct symbols *symbols, Dwarf_Die *unit, const char *file)
{
    if (!file)
        return "";
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (*file != '/' && (!folder || *folder != '/'))
        return file;
    return keep(symbols, g_canonicalize_filename(file, *file == '/' ? "/" : folder));
}

static bool is_fortran(Dwarf_Die *unit)
{
    int language = dwarf_srclang(unit);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

/* GCC names the body of a coroutine after the type of its frame, whose name holds its own. */
static const char *coroutine_within(const char *symbol)
{
    const char *suffix = strstr(symbol, ".Frame");
    for (const char *at = symbol; suffix && at < suffix; at++) {
        char *name = (char *)at;
        uint64_t length = g_ascii_isdigit(*at) ? g_ascii_strtoull(at, &name, 10) : 0;
        if (length == suffix - name + strlen(".Frame") && g_str_has_prefix(name, "_Z"))
            return name;
    }
    return symbol;
}

/* `source_name` is a Fortran procedure's name in the debug information, or NULL. */
static struct function_name name_function(struct symbols *symbols, const char *symbol,
                                          const char *source_name)
{
    symbol = coroutine_within(symbol);
    const char *linkage = keep(symbols, g_strndup(symbol, stem_length(symbol)));
    char *name = fortran_demangle(linkage);
    if (!name)
        name = cplus_demangle_v3(linkage, DMGL_PARAMS | DMGL_ANSI);
    if (!name && source_name)
        name = g_strndup(source_name, strcspn(source_name, "."));
    return (struct function_name){name ? keep(symbols, name) : linkage, linkage, "", 0};
}

const uint8_t *symbols_bytes(const struct symbols *symbols, uint64_t offset, size_t *size)
{
    Elf *elf = symbols_elf(symbols);
    size_t file_size = 0;
    const char *file = elf ? elf_rawfile(elf, &file_size) : NULL;
    GElf_Phdr segment;
    for (int index = 0; file && gelf_getphdr(elf, index, &segment); index++)
        if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_filesz &&
            segment.p_offset <= file_size && segment.p_filesz <= file_size - segment.p_offset) {
            *size = segment.p_filesz - (offset - segment.p_vaddr);
            return (const uint8_t *)file + segment.p_offset + (offset - segment.p_vaddr);
        }
    *size = 0;
    return NULL;
}

/* A stripped file still has the sorted table of its functions that exceptions need. */
static uint64_t start_by_unwind_table(const struct symbols *symbols, uint64_t offset)
{
    static const uint8_t usual_encoding[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                             DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEADER_WORDS = 3 };
    Elf *elf = symbols_elf(symbols);
    GElf_Phdr segment = {0};
    for (int index = 0;
         elf && segment.p_type != PT_GNU_EH_FRAME && gelf_getphdr(elf, index, &segment);)
        index++;
    size_t size = 0;
    const int32_t *words = segment.p_type == PT_GNU_EH_FRAME
                               ? (const void *)symbols_bytes(symbols, segment.p_vaddr, &size)
                               : NULL;
    size_t word_count = MIN(size, segment.p_filesz) / sizeof *words;
    if (word_count < HEADER_WORDS || memcmp(words, usual_encoding, sizeof usual_encoding) != 0)
        return offset;
    size_t low = 0;
    for (size_t high = (word_count - HEADER_WORDS) / 2; low < high;) {
        size_t middle = (low + high) / 2;
        if (segment.p_vaddr + words[HEADER_WORDS + 2 * middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? segment.p_vaddr + words[HEADER_WORDS + 2 * (low - 1)] : offset;
}

uint64_t symbols_function_start(const struct symbols *symbols, uint64_t offset)
{
    const struct symbol *symbol = find_symbol(symbols, offset);
    return symbol ? symbol->offset : start_by_unwind_table(symbols, offset);
}

static void read_declaration(struct symbols *symbols, Dwarf_Die *unit, Dwarf_Die *entry,
                             struct function_name *function)
{
    int line = 0;
    function->file = absolute_file(symbols, unit, dwarf_decl_file(entry));
    function->line = dwarf_decl_line(entry, &line) == 0 ? line : 0;
}

static void read_line(struct symbols *symbols, Dwarf_Die *unit, uint64_t offset, const char **file,
                      uint32_t *line)
{
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, offset) : NULL;
    int number = 0;
    *file = row ? absolute_file(symbols, unit, dwarf_linesrc(row, NULL, NULL)) : "";
    *line = row && dwarf_lineno(row, &number) == 0 ? number : 0;
}

struct function_name symbols_function(struct symbols *symbols, uint64_t offset)
{
    const struct symbol *symbol = find_symbol(symbols, offset);
    const struct symbol *import = symbol ? NULL : find_among(symbols->imports, offset);
    if (import)
        return name_function(symbols, import->name, NULL);
    if (!symbol) {
        const char *name = keep(symbols, g_strdup_printf("%s+0x%" PRIx64, symbols->base_name,
                                                         symbols_function_start(symbols, offset)));
        return (struct function_name){name, name, "", 0};
    }
    if (symbol->definition != symbol->offset)
        offset = symbol->definition;
    Dwarf_Die *unit = debug_index_unit(debug_of(symbols), offset);
    Dwarf_Die *entry = debug_index_function(symbols->debug, offset);
    struct function_name function = name_function(
        symbols, symbol->name, entry && is_fortran(unit) ? dwarf_diename(entry) : NULL);
    if (entry)
        read_declaration(symbols, unit, entry, &function);
    if (!*function.file)
        read_line(symbols, unit, symbol->definition, &function.file, &function.line);
    return function;
}

bool symbols_is_import(const struct symbols *symbols, uint64_t offset)
{
    return find_among(symbols->imports, offset) != NULL;
}

bool symbols_is_outlined(const struct symbols *symbols, uint64_t offset)
{
    const struct symbol *symbol = find_symbol(symbols, offset);
    return symbol && (strstr(symbol->name, "._omp_fn.") || strstr(symbol->name, ".omp_outlined") ||
                      strstr(symbol->name, ".omp_task_entry"));
}

bool symbols_calls_mpi(const struct symbols *symbols)
{
    FOR_EACH_IN (const struct symbol, import, symbols->imports)
        if (g_ascii_strncasecmp(import->name, "MPI_", strlen("MPI_")) == 0)
            return true;
    return false;
}

struct function_name symbols_callee(struct symbols *symbols, uint64_t offset)
{
    size_t size;
    const uint8_t *code = symbols_bytes(symbols, offset + 1 - ARCH_CALL_BYTES, &size);
    struct arch_call call;
    for (int is_by_slot = 0; size >= ARCH_CALL_BYTES && is_by_slot <= 1; is_by_slot++)
        if (arch_read_call(code, offset + 1, is_by_slot, &call) &&
            symbols_is_import(symbols, call.target))
            return symbols_function(symbols, call.target);
    return (struct function_name){"", "", "", 0};
}

static struct function_name name_inlined(struct symbols *symbols, Dwarf_Die *unit, Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_diename(entry);
    const char *linkage =
        dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));
    name = name && *name ? name : "(inlined)";
    struct function_name function = name_function(symbols, linkage && *linkage ? linkage : name,
                                                  is_fortran(unit) ? name : NULL);
    read_declaration(symbols, unit, entry, &function);
    return function;
}

static void read_call_site(struct symbols *symbols, Dwarf_Die *unit, Dwarf_Die *inlined,
                           struct source_frame *caller)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        caller->file = absolute_file(symbols, unit, dwarf_filesrc(files, file, NULL, NULL));
        caller->line = line;
    }
}

Dwarf_Die *symbols_fortran_procedure(struct symbols *symbols, uint64_t offset)
{
    Dwarf_Die *unit = debug_index_unit(debug_of(symbols), offset);
    return unit && is_fortran(unit) ? debug_index_function(symbols->debug, offset) : NULL;
}

void symbols_frames(struct symbols *symbols, uint64_t offset, GArray *frames)
{
    g_array_set_size(frames, 0);
    struct source_frame frame = {symbols_function(symbols, offset), "", 0};
    Dwarf_Die *unit = debug_index_unit(debug_of(symbols), offset);
    Dwarf_Die *function = debug_index_function(symbols->debug, offset);
    Dwarf_Die scope = function ? *function : (Dwarf_Die){0};
    while (function && debug_inner_scope(&scope, offset)) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        read_call_site(symbols, unit, &scope, &frame);
        g_array_append_val(frames, frame);
        frame = (struct source_frame){name_inlined(symbols, unit, &scope), "", 0};
    }
    read_line(symbols, unit, offset, &frame.file, &frame.line);
    g_array_append_val(frames, frame);
}
