#include "runtime/gpu/origins.h"

#include "runtime/core/modules.h"
#include "runtime/core/shelter.h"
#include "runtime/gpu/session.h"
#include "runtime/sampling/stack_reader.h"

/*
 * The compiler puts up to four functions between a launch and the API, and the vendor's headers one
 * before some other calls. Only the writer knows names, so it gets the places further out too.
 */
enum { LAUNCH_PLACES = 5, OTHER_PLACES = 2, MOST_KNOWN_ORIGINS = 1 << 16 };

struct known_origin {
    struct gpu_origin origin;
    size_t count;
    struct return_word {
        uintptr_t slot;
        uintptr_t address;
    } words[];
};

ALWAYS_INLINE uintptr_t word_at(struct stack_reader *reader, uintptr_t slot)
{
    uintptr_t word = 0;
    stack_read(reader, slot, &word);
    return word;
}

static struct region *region_for(const struct region *function, const struct stack_frame *places,
                                 size_t count)
{
    struct region *region = NULL;
    while (count--) {
        struct code_place place = module_find(places[count].address);
        struct region_record model = *function->record;
        model.module = place.module ? place.module->record->id : NO_ID;
        model.offset = place.offset;
        model.further_out = region ? region->id + 1 : 0;
        region = region_like(&model, function->record->text, gpu.vendor->name, function);
    }
    return region;
}

static void learn(struct thread *thread, const struct gpu_function *function, uintptr_t position,
                  uint64_t key, struct gpu_origin *origin)
{
    struct stack_frame frames[MOST_STACK_FRAMES];
    size_t count = unwind_stack(thread, NULL, position, frames);
    size_t first = gpu.vendor->count_own_frames(function, frames, count);
    size_t end = first + (function->role == GPU_ROLE_LAUNCH ? LAUNCH_PLACES : OTHER_PLACES);
    count = end < count ? end : count;
    struct region *region =
        first < count ? region_for(function->region, frames + first, count - first) : NULL;
    *origin = region
                  ? (struct gpu_origin){region, {frames[first].address + 1, frames[first].position}}
                  : (struct gpu_origin){function->region, {0, position}};

    struct known_origin *known = thread->gpu_origins.count < MOST_KNOWN_ORIGINS
                                     ? memory_take(sizeof *known + count * sizeof *known->words)
                                     : NULL;
    if (!known)
        return;
    known->origin = *origin;
    known->count = count;
    struct stack_reader reader = stack_reader_at(thread->own_stack, position - sizeof position);
    for (size_t index = 0; index < count; index++)
        known->words[index] =
            (struct return_word){frames[index].slot, word_at(&reader, frames[index].slot)};
    table_set(&thread->gpu_origins, key, known);
}

/* The first word that differs leads to the next candidate. */
struct gpu_origin gpu_origin_find(struct thread *thread, const struct gpu_function *function,
                                  uintptr_t position)
{
    uint64_t key = hash_mix(position + modules_unload_count(), (uintptr_t)function);
    struct stack_reader reader = stack_reader_at(thread->own_stack, (uintptr_t)&key);
    const struct known_origin *known;
    for (size_t index = 0; (known = table_get(&thread->gpu_origins, key)); index++) {
        while (index < known->count &&
               word_at(&reader, known->words[index].slot) == known->words[index].address)
            index++;
        if (index >= known->count)
            return known->origin;
        key = hash_mix(key + index, word_at(&reader, known->words[index].slot));
    }
    struct gpu_origin origin;
    SHELTERED(learn, thread, function, position, key, &origin);
    return origin;
}
