#include "runtime/writer/plt.h"

#include <gelf.h>

#include "arch.h"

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
        struct plt_entry entry = {.offset = relocation.r_offset, .target = relocation.r_addend};
        GElf_Sym symbol;
        if ((type == ARCH_JUMP_SLOT || type == ARCH_GLOBAL_SLOT) &&
            gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation.r_info), &symbol)) {
            entry.is_import = !symbol.st_value;
            entry.name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
            entry.target = symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value;
        } else if (type != ARCH_RESOLVED_SLOT) {
            continue;
        }
        g_hash_table_insert(slots, GSIZE_TO_POINTER(relocation.r_offset),
                            g_memdup2(&entry, sizeof entry));
    }
}

static void add_entries(GArray *entries, GHashTable *slots, const Elf_Data *data, uint64_t address)
{
    const uint8_t *code = data ? data->d_buf : NULL;
    for (size_t start = 0; code && start < data->d_size; start += ARCH_STUB_ALIGNMENT) {
        uintptr_t place;
        size_t length = arch_read_stub(code + start, data->d_size - start, address + start, &place);
        const struct plt_entry *slot =
            length ? g_hash_table_lookup(slots, GSIZE_TO_POINTER(place)) : NULL;
        if (slot)
            g_array_append_vals(entries,
                                &(struct plt_entry){address + start, length, slot->target,
                                                    slot->name, slot->is_import},
                                1);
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
    g_autoptr(GList) all = g_hash_table_get_values(slots);
    for (const GList *slot = all; slot; slot = slot->next)
        if (((const struct plt_entry *)slot->data)->is_import)
            g_array_append_vals(entries, slot->data, 1);
    return entries;
}
