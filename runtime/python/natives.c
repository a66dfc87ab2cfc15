#include "runtime/python/natives.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "runtime/core/lock.h"
#include "runtime/core/memory.h"
#include "runtime/core/objects.h"
#include "runtime/python/interpreter.h"
#include "runtime/python/methods.h"

struct known_module {
    enum native_role role;
    struct python_line *package;
    struct table methods;
};

static struct lock lock;
static struct table modules;

static bool only_leads_to_c(const char *name)
{
    static const char *const prefixes[] = {"_ctypes.", "_cffi_backend.", "libffi"};
    bool found = false;
    for (size_t index = 0; index < LENGTH(prefixes); index++)
        found |= strncmp(name, prefixes[index], strlen(prefixes[index])) == 0;
    return found;
}

static void describe(struct known_module *known, const struct module *module, uintptr_t address)
{
    const char *path = module->record->path;
    const char *package = python_package_of(path);
    struct object object;
    if (module == python.module || (module->is_program && python.is_program) ||
        only_leads_to_c(file_name(path))) {
        known->role = NATIVE_INTERPRETER;
    } else if (package && strncmp(file_name(path), "lib", strlen("lib")) != 0 &&
               !module->is_program && object_find(address, &object)) {
        char name[NAME_MAX + 1];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(package, "./"), package);
        known->package = python_line_named(name);
        known->role = known->package ? NATIVE_PACKAGE : NATIVE_PLAIN;
        methods_list(&object, &known->methods);
    }
}

static const struct known_module *module_at(const struct module *module, uintptr_t address)
{
    lock_take(&lock);
    struct known_module *known = table_get(&modules, (uintptr_t)module);
    if (!known && (known = memory_take(sizeof *known))) {
        describe(known, module, address);
        table_set(&modules, (uintptr_t)module, known);
    }
    lock_release(&lock);
    return known;
}

struct native_frame native_frame_of(uintptr_t function, uintptr_t position)
{
    if (function == python.loop)
        return (struct native_frame){position, NATIVE_LOOP};
    struct code_place place = module_find(function);
    const struct known_module *known = place.module ? module_at(place.module, function) : NULL;
    if (!known)
        return (struct native_frame){position, NATIVE_PLAIN};
    const char *name = methods_name(&known->methods, function - place.offset, place.offset);
    struct python_line *method = name ? python_line_named(name) : NULL;
    return method ? (struct native_frame){position, NATIVE_METHOD, method}
                  : (struct native_frame){position, known->role, known->package};
}
