#include "runtime/core/regions.h"

#include <string.h>

#include "runtime/core/exclusion.h"
#include "runtime/core/lock.h"
#include "runtime/core/memory.h"
#include "runtime/core/modules.h"
#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/core/table.h"
#include "runtime/system/sys.h"

static struct lock lock;
static struct table regions;
static uint32_t next_id;

static struct region *find(uint64_t key)
{
    lock_take(&lock);
    struct region *region = table_get(&regions, key);
    lock_release(&lock);
    return region;
}

static bool publish(struct region *region, const struct region_record *model, const char *name,
                    const char *file)
{
    size_t name_size = strlen(name) + 1;
    size_t file_size = strlen(file) + 1;
    struct region_record *record = state_reserve(sizeof *record + name_size + file_size, 1);
    if (!record)
        return false;
    struct region_record filled = *model;
    filled.header = record->header;
    *record = filled;
    record->id = region->id = next_id++;
    memcpy(record->text, name, name_size);
    memcpy(record->text + name_size, file, file_size);
    state_publish(record, RECORD_REGION);
    region->record = record;
    return true;
}

static struct region *add(uint64_t key, const struct region_record *model, const char *name,
                          const char *file, bool is_excluded, const struct region *callee)
{
    lock_take(&lock);
    struct region *region = table_get(&regions, key);
    if (!region && (region = memory_take(sizeof *region))) {
        region->kind = model->kind;
        region->is_off = is_excluded;
        region->callee = callee ? callee : region;
        if (!(is_excluded || publish(region, model, name, file)) ||
            !table_set(&regions, key, region))
            region = NULL;
    }
    lock_release(&lock);
    return region;
}

static uint64_t code_key(enum region_kind kind, struct code_place place)
{
    return hash_mix(hash_mix(kind, (uintptr_t)place.module), place.offset);
}

static struct region *make_at(enum region_kind kind, uintptr_t address)
{
    struct code_place place = module_find(address);
    /* A hook from no file is that of an ifunc resolver, in a library that is still being loaded. */
    if (!place.module && kind == REGION_FUNCTION)
        return NULL;
    uint64_t key = code_key(kind, place);
    struct region *region = find(key);
    if (region)
        return region;
    struct region_record model = {
        .kind = kind,
        .module = place.module ? place.module->record->id : NO_ID,
        .offset = place.offset,
    };
    return add(key, &model, "", "",
               kind == REGION_CALLER ? module_passes_calls_on(place.module)
                                     : kind == REGION_FUNCTION && exclusion_has_code(place),
               NULL);
}

uint64_t region_key(enum region_kind kind, const char *name)
{
    return hash_text(kind, name) >> 1 | 1;
}

RARE struct region *region_with_key(uint64_t key)
{
    return SHELTERED(find, key);
}

static struct region *make_named(enum region_kind kind, uint32_t role, const char *name,
                                 const char *file, uint32_t line)
{
    uint64_t key = region_key(kind, name);
    struct region *region = find(key);
    if (region)
        return region;
    struct region_record model = {.kind = kind, .role = role, .module = NO_ID, .line = line};
    return add(key, &model, name, file, kind == REGION_USER && exclusion_has_name(name, file),
               NULL);
}

struct region *region_like(const struct region_record *model, const char *name, const char *file,
                           const struct region *callee)
{
    uint64_t key = hash_mix((uint64_t)model->kind << 32 | model->flags, model->offset);
    key = hash_mix(key, (uint64_t)model->module << 32 | model->line);
    return add(hash_text(hash_text(key, name), file), model, name, file, false, callee);
}

static struct region *called_at(const struct region *callee, uint32_t module, uint64_t offset)
{
    struct region_record model = *callee->record;
    model.module = module;
    model.offset = offset;
    const char *name = callee->record->text;
    return region_like(&model, name, name + strlen(name) + 1, callee);
}

struct region *region_called_from(const struct region *callee, const struct python_record *line)
{
    return called_at(callee, PYTHON_MODULE, line->id);
}

struct region *region_called_at(const struct region *callee, uintptr_t address)
{
    struct code_place place = module_find(address);
    return called_at(callee, place.module ? place.module->record->id : NO_ID, place.offset);
}

RARE struct region *region_at(enum region_kind kind, uintptr_t address)
{
    return SHELTERED(make_at, kind, address);
}

RARE struct region *region_named(enum region_kind kind, uint32_t role, const char *name,
                                 const char *file, uint32_t line)
{
    return SHELTERED(make_named, kind, role, name, file, line);
}
