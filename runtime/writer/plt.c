#include "runtime/writer/plt.h"

#include <gelf.h>

enum { ENTRY_ALIGNMENT = 8 };

/* Notes what the loader puts into each slot of the GOT. */
static void add_slots(GHashTable *slots, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
    GElf_Shdr symbols_header = {0};
    gelf_getshdr(symbols, &symbols_header);
    Elf_Data *relocations = elf_getdata(section, NULL);
    GElf_Rela relocation;
    for (int index = 0; gelf_getrela(relocations, index, &relocation); index++) {
        unsigned type = GELF_R_TYPE(relocation.r_info);
        struct plt_entry entry = {.target = relocation.r_addend};
        GElf_Sym symbol;
        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
            gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation.r_info), &symbol) &&
            symbol.st_value) {
            entry.name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
            entry.target = symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value;
        } else if (type != R_X86_64_IRELATIVE) {
            continue;
        }
        g_hash_table_insert(slots, GSIZE_TO_POINTER(relocation.r_offset),
                            g_memdup2(&entry, sizeof entry));
    }
}

static size_t skip(const uint8_t *code, size_t size, size_t offset, const char *bytes)
{
    size_t length = strlen(bytes);
    return size - offset >= length && memcmp(code + offset, bytes, length) == 0 ? offset + length
                                                                                : offset;
}

/* Every linker's entry starts with a jump through a slot, after an optional endbr64 and bnd. */
static void add_entries(GArray *entries, GHashTable *slots, const Elf_Data *data, uint64_t address)
{
    const uint8_t *code = data ? data->d_buf : NULL;
    for (size_t start = 0; code && start < data->d_size; start += ENTRY_ALIGNMENT) {
        size_t jump =
            skip(code, data->d_size, skip(code, data->d_size, start, "\xf3\x0f\x1e\xfa"), "\xf2");
        size_t operand = skip(code, data->d_size, jump, "\xff\x25");
        int32_t distance;
        size_t end = operand + sizeof distance;
        if (operand == jump || end > data->d_size)
            continue;
        memcpy(&distance, code + operand, sizeof distance);
        const struct plt_entry *slot =
            g_hash_table_lookup(slots, GSIZE_TO_POINTER(address + end + distance));
        if (slot)
            g_array_append_vals(
                entries,
                &(struct plt_entry){address + start, end - start, slot->target, slot->name}, 1);
    }
}

GArray *plt_entries(Elf *elf)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt", NULL};
    g_autoptr(GHashTable) slots = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
            header.sh_flags & SHF_ALLOC)
            add_slots(slots, elf, section, &header);
    GArray *entries = g_array_new(false, false, sizeof(struct plt_entry));
    size_t strings = 0;
    elf_getshdrstrndx(elf, &strings);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, strings, header.sh_name) : NULL;
        if (name && g_strv_contains(names, name))
            add_entries(entries, slots, elf_getdata(section, NULL), header.sh_addr);
    }
    return entries;
}
