#include "runtime/python/methods.h"

#include <elf.h>
#include <string.h>

enum { MOST_NAME_BYTES = 128, SEVERAL_NAMES = 1 };

/* A PyMethodDef, which is part of the stable interface. */
struct method {
    uintptr_t name;
    uintptr_t function;
    uint64_t flags;
    uintptr_t documentation;
};

struct image {
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t count;
};

/* How many bytes there are from the address to the end of a segment with these rights. */
static size_t room_at(const struct image *image, uintptr_t address, uint32_t rights)
{
    for (size_t index = 0; index < image->count; index++) {
        const ElfW(Phdr) *segment = &image->segments[index];
        uintptr_t offset = address - image->bias - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & rights && offset < segment->p_filesz)
            return segment->p_filesz - offset;
    }
    return 0;
}

static bool is_identifier(const struct image *image, uintptr_t address)
{
    size_t room = room_at(image, address, PF_R);
    const char *name = (const char *)address;
    return room && memchr(name, '\0', room < MOST_NAME_BYTES ? room : MOST_NAME_BYTES) && *name &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

static bool has_calling_convention(uint64_t flags)
{
    enum {
        TUPLE = 1,
        KEYWORDS = 2,
        NONE = 4,
        ONE = 8,
        BINDINGS = 0x70,
        FAST = 0x80,
        CLASS = 0x200
    };
    flags &= ~(uint64_t)BINDINGS;
    return flags == TUPLE || flags == (TUPLE | KEYWORDS) || flags == NONE || flags == ONE ||
           flags == FAST || flags == (FAST | KEYWORDS) || flags == (FAST | KEYWORDS | CLASS);
}

/* It keeps offsets, which hold if the module is loaded again elsewhere. */
static void add(const struct image *image, const struct method *method, struct table *methods)
{
    uint64_t offset = method->function - image->bias;
    const char *known = methods_name(methods, image->bias, offset);
    if (!table_get(methods, offset))
        table_set(methods, offset, (void *)(method->name - image->bias));
    else if (known && strcmp(known, (const char *)method->name) != 0)
        table_set(methods, offset, (void *)SEVERAL_NAMES);
}

static void search(const struct image *image, const ElfW(Phdr) * segment, struct table *methods)
{
    uintptr_t start = image->bias + segment->p_vaddr;
    for (uintptr_t at = (start + sizeof at - 1) & -sizeof at;
         at + sizeof(struct method) <= start + segment->p_filesz; at += sizeof at) {
        struct method method = *(const struct method *)at;
        if (has_calling_convention(method.flags) && room_at(image, method.function, PF_X) &&
            is_identifier(image, method.name))
            add(image, &method, methods);
    }
}

void methods_list(const struct object *object, struct table *methods)
{
    const ElfW(Ehdr) *header = (const void *)object->span.start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > PAGE_BYTES)
        return;
    struct image image = {object->map->l_addr, (const void *)(object->span.start + header->e_phoff),
                          header->e_phnum};
    for (size_t index = 0; index < image.count; index++)
        if (image.segments[index].p_type == PT_LOAD && image.segments[index].p_flags & PF_W)
            search(&image, &image.segments[index], methods);
}

const char *methods_name(const struct table *methods, uintptr_t bias, uint64_t offset)
{
    uintptr_t name = (uintptr_t)table_get(methods, offset);
    return name > SEVERAL_NAMES ? (const char *)(bias + name) : NULL;
}
