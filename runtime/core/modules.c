#include "runtime/core/modules.h"

#include <elf.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "runtime/core/dynamic.h"
#include "runtime/core/lock.h"
#include "runtime/core/memory.h"
#include "runtime/core/objects.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"
#include "runtime/format/marks.h"
#include "runtime/system/sys.h"

/* What the loader says of the object that holds an address. */
struct loaded {
    uintptr_t address;
    uintptr_t bias;
    const char *name;
    const uint8_t *build_id;
    uint32_t build_id_size;
    bool has_filter_note;
    bool is_program;
};

static struct lock lock;
static uint32_t unload_count;
static struct table by_place;
static struct table by_identity; /* a library that is loaded again is the same module */

static void read_notes(struct loaded *loaded, const char *notes, const ElfW(Phdr) * segment)
{
    size_t mask = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        const char *owner = (const char *)(note + 1);
        size_t description = (at + sizeof *note + note->n_namesz + mask) & ~mask;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && strcmp(owner, "GNU") == 0) {
            loaded->build_id = (const uint8_t *)notes + description;
            loaded->build_id_size = note->n_descsz;
        }
        if (note->n_namesz == sizeof FILTER_NOTE_OWNER && strcmp(owner, FILTER_NOTE_OWNER) == 0)
            loaded->has_filter_note = true;
        at = (description + note->n_descsz + mask) & ~mask;
    }
}

/* An object's first mapped page holds its ELF header and, after it, its program headers. */
static void read_headers(struct loaded *loaded, const ElfW(Ehdr) * header)
{
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > PAGE_BYTES)
        return;
    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    for (int index = 0; index < header->e_phnum; index++)
        if (segments[index].p_type == PT_NOTE)
            read_notes(loaded, (const char *)(loaded->bias + segments[index].p_vaddr),
                       &segments[index]);
}

/* The kernel's list of mappings writes a newline as \012. */
static void copy_mapped_name(char *path, const char *name)
{
    while (*name) {
        bool is_newline = strncmp(name, "\\012", 4) == 0;
        *path++ = is_newline ? '\n' : *name;
        name += is_newline ? 4 : 1;
    }
    *path = '\0';
}

/*
 * The loader's name may be relative to a directory that the program has left; the kernel's is not.
 */
static void read_mapped_path(uintptr_t address, char *path, size_t capacity)
{
    static char text[2 * PATH_MAX];
    int maps = sys_open("/proc/thread-self/maps", O_RDONLY);
    size_t kept = 0;
    for (long count; (count = SYS(read, maps, text + kept, sizeof text - kept - 1)) > 0;) {
        text[kept + count] = '\0';
        char *line = text;
        for (char *end; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            char *rest;
            uintptr_t start = strtoull(line, &rest, 16);
            const char *name = strchr(line, '/');
            if (name && start <= address && address < strtoull(rest + 1, NULL, 16) &&
                strlen(name) < capacity)
                copy_mapped_name(path, name);
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    sys_close(maps);
}

static struct module *describe(const struct loaded *loaded)
{
    static char mapped_path[PATH_MAX];
    const char *path = loaded->name;
    if (*path != '/') {
        mapped_path[0] = '\0';
        read_mapped_path(loaded->address, mapped_path, sizeof mapped_path);
        path = *mapped_path ? mapped_path : path;
    }
    uint64_t identity = hash_text(0, path);
    for (uint32_t index = 0; index < loaded->build_id_size; index++)
        identity = hash_mix(identity, loaded->build_id[index]);
    struct module *module = table_get(&by_identity, identity);
    if (module)
        return module;

    size_t size = strlen(path) + 1;
    struct module_record *record = state_reserve(sizeof *record + size, 1);
    module = memory_take(sizeof *module);
    if (!record || !module || !table_set(&by_identity, identity, module))
        return NULL;
    record->id = by_identity.count - 1;
    if (loaded->build_id && loaded->build_id_size <= sizeof record->build_id) {
        record->build_id_size = loaded->build_id_size;
        memcpy(record->build_id, loaded->build_id, loaded->build_id_size);
    }
    memcpy(record->path, path, size);
    state_publish(record, RECORD_MODULE);
    module->record = record;
    module->is_program = loaded->is_program;
    module->has_filter_note = loaded->has_filter_note;
    return module;
}

struct code_place module_find(uintptr_t address)
{
    struct object object;
    if (!object_find(address, &object))
        return (struct code_place){NULL, address};
    const struct link_map *map = object.map;
    uint64_t key = hash_mix(map->l_addr, object.frame_index);
    lock_take(&lock);
    struct module *module = table_get(&by_place, key);
    if (!module) {
        struct loaded loaded = {.address = address,
                                .bias = map->l_addr,
                                .name = map->l_name,
                                .is_program = !*map->l_name};
        uintptr_t first_page =
            loaded.is_program ? getauxval(AT_PHDR) & -(uintptr_t)PAGE_BYTES : object.span.start;
        read_headers(&loaded, (const void *)first_page);
        if ((module = describe(&loaded)))
            table_set(&by_place, key, module);
    }
    lock_release(&lock);
    return (struct code_place){module, address - map->l_addr};
}

static bool has_name(const struct module *module, const char *prefix)
{
    return module && strncmp(file_name(module->record->path), prefix, strlen(prefix)) == 0;
}

bool module_is_mpi(const struct module *module)
{
    return has_name(module, "libmpi");
}

bool module_passes_calls_on(const struct module *module)
{
    static const char *const prefixes[] = {"libc.so",      "libc-2.",   "libgfortran.",
                                           "libstdc++.so", "libc++.so", "libifcore"};
    bool found = module_is_mpi(module);
    for (size_t index = 0; index < LENGTH(prefixes); index++)
        found |= has_name(module, prefixes[index]);
    return found;
}

struct module *module_of_program(void)
{
    return module_find(getauxval(AT_PHDR)).module;
}

static int visit_named(struct dl_phdr_info *object, size_t size, void *data)
{
    const char **name = data;
    if (strncmp(file_name(object->dlpi_name), *name, strlen(*name)) != 0)
        return 0;
    *name = object->dlpi_name;
    return 1;
}

const char *module_loaded(const char *name_prefix)
{
    return dl_iterate_phdr(visit_named, &name_prefix) ? name_prefix : NULL;
}

bool module_any_wrapped(void)
{
    const struct link_map *object = dynamic_first();
    while (object && !dynamic_needs(object, SONAME))
        object = object->l_next;
    return object != NULL;
}

bool module_any_wants_samples(void)
{
    const struct link_map *object = dynamic_first();
    while (object && !dynamic_entry(object, WANTS_SAMPLES_SYMBOL))
        object = object->l_next;
    return object != NULL;
}

static void forget(void)
{
    lock_take(&lock);
    table_clear(&by_place);
    lock_release(&lock);
}

void modules_forget(void)
{
    ADD(unload_count, 1);
    if (process_is_recording())
        SHELTERED(forget);
}

uint32_t modules_unload_count(void)
{
    return LOAD(unload_count);
}
