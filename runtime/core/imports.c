#include "runtime/core/imports.h"

#include "runtime/core/dynamic.h"
#include "runtime/system/sys.h"

static size_t number_of(const struct link_map *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

void imports_visit(const struct link_map *object, void (*visit)(const struct import *, void *),
                   void *data)
{
    const struct {
        const ElfW(Rela) * entries;
        size_t first; /* those before it name no symbol */
        size_t bytes;
    } tables[] = {
        {dynamic_table(object, DT_RELA), number_of(object, DT_RELACOUNT),
         number_of(object, DT_RELASZ)},
        {dynamic_table(object, DT_JMPREL), 0, number_of(object, DT_PLTRELSZ)},
    };
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    for (size_t table = 0; table < LENGTH(tables); table++)
        for (size_t index = tables[table].first; index < tables[table].bytes / sizeof(ElfW(Rela));
             index++) {
            const ElfW(Rela) *entry = &tables[table].entries[index];
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entry->r_info)];
            if (symbol != symbols)
                visit(&(struct import){names + symbol->st_name,
                                       (void *const *)(object->l_addr + entry->r_offset),
                                       ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
                                           symbol->st_shndx == SHN_UNDEF,
                                       ELF64_R_TYPE(entry->r_info) == ARCH_JUMP_SLOT},
                      data);
        }
}
