/*
 * NVTX's ranges. Each copy of NVTX in the process loads the library that tool_variables.c names,
 * and lets it fill in a table of functions. The build needs no CUDA, so what is used stands here.
 */
#include <stddef.h>
#include <stdlib.h>

#include "runtime/core/process.h"
#include "runtime/core/ranges.h"
#include "runtime/system/clock.h"
#include "runtime/user/annotation.h"
#include "runtime/user/labels.h"
#include "runtime/user/tool_variables.h"

enum { EXPORTED_CALLBACKS = 1, MODULE_CORE = 1, MODULE_DOMAINS = 5 };
enum message_type { MESSAGE_ASCII = 1, MESSAGE_WIDE = 2, MESSAGE_REGISTERED = 3 };

/* What a push and a pop return without a tool, and so here too. */
enum { DEPTH_NOT_TRACKED = -2 };

/* A started range's id is its token: its thread's id, above so many bits of a count. */
enum { SERIAL_BITS = 40 };

typedef void (*any_function)(void);

struct callbacks {
    size_t size;
    int (*get_table)(int module, any_function ***table, unsigned *count);
};

struct message {
    int32_t type;
    const void *content;
};

struct attributes {
    uint16_t version;
    uint16_t size;
    uint32_t unused[7]; /* its category, colour and payload */
    struct message message;
};

struct name {
    size_t length;
    char text[NAME_BYTES];
};

static struct message message_of(const struct attributes *attributes)
{
    return attributes && attributes->size >= sizeof *attributes ? attributes->message
                                                                : (struct message){0};
}

static void add_text(struct name *name, const char *text)
{
    while (*text && name->length < NAME_BYTES - 1)
        name->text[name->length++] = *text++;
    name->text[name->length] = '\0';
}

/* As UTF-8, whatever the locale. */
static void add_wide_text(struct name *name, const wchar_t *text)
{
    for (; *text && name->length < NAME_BYTES - sizeof *text; text++) {
        uint32_t code = *text;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        name->text[name->length++] = (char)((more ? 0xff80 >> more : 0) | code >> 6 * more);
        while (more--)
            name->text[name->length++] = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    name->text[name->length] = '\0';
}

/* "DOMAIN:MESSAGE", as two libraries may well use the same words. NULL without a message. */
static const char *spell(struct name *name, const struct label *domain, struct message message)
{
    if (!message.content || message.type < MESSAGE_ASCII || message.type > MESSAGE_REGISTERED)
        return NULL;
    name->length = 0;
    if (domain) {
        add_text(name, domain->text);
        add_text(name, ":");
    }
    if (message.type == MESSAGE_WIDE)
        add_wide_text(name, message.content);
    else
        add_text(name, message.type == MESSAGE_ASCII
                           ? message.content
                           : ((const struct label *)message.content)->text);
    return name->text;
}

static int push(const struct label *domain, struct message message, uintptr_t position)
{
    struct name name;
    annotation_push((uintptr_t)domain, (struct annotation){spell(&name, domain, message)},
                    position);
    return DEPTH_NOT_TRACKED;
}

static uint64_t start(const struct label *domain, struct message message, uintptr_t position)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return 0;
    struct name name;
    struct region *region = annotation_region(
        thread, &(struct annotation){spell(&name, domain, message), .flags = REGION_RANGE});
    uint64_t id = RANGE_TOKEN | (uint64_t)thread->record->id << SERIAL_BITS |
                  thread->range_serial++ % (1ull << SERIAL_BITS);
    annotation_enter(thread, region, id, position);
    thread_release(thread);
    return region && !region->is_off ? id : 0;
}

static void end(uint64_t id)
{
    uint32_t owner_id = (id & ~RANGE_TOKEN) >> SERIAL_BITS;
    struct thread *thread = id & RANGE_TOKEN ? thread_acquire(HERE) : NULL;
    bool is_own = thread && thread->record->id == owner_id;
    if (is_own)
        ranges_end(thread, id, clock_ticks());
    if (thread)
        thread_release(thread);
    if (is_own || !(id & RANGE_TOKEN) || !process_is_recording())
        return;
    for (struct thread *owner = threads_all(); owner; owner = owner->next)
        if (owner->record->id == owner_id)
            ranges_post_end(owner, id, clock_ticks());
}

static int push_ascii(const char *text)
{
    return push(NULL, (struct message){MESSAGE_ASCII, text}, HERE);
}

static int push_wide(const wchar_t *text)
{
    return push(NULL, (struct message){MESSAGE_WIDE, text}, HERE);
}

static int push_event(const struct attributes *attributes)
{
    return push(NULL, message_of(attributes), HERE);
}

static int push_in_domain(const struct label *domain, const struct attributes *attributes)
{
    return push(domain, message_of(attributes), HERE);
}

static int pop_in_domain(const struct label *domain)
{
    annotation_pop((uintptr_t)domain, HERE);
    return DEPTH_NOT_TRACKED;
}

static int pop(void)
{
    return pop_in_domain(NULL);
}

static uint64_t start_ascii(const char *text)
{
    return start(NULL, (struct message){MESSAGE_ASCII, text}, HERE);
}

static uint64_t start_wide(const wchar_t *text)
{
    return start(NULL, (struct message){MESSAGE_WIDE, text}, HERE);
}

static uint64_t start_event(const struct attributes *attributes)
{
    return start(NULL, message_of(attributes), HERE);
}

static uint64_t start_in_domain(const struct label *domain, const struct attributes *attributes)
{
    return start(domain, message_of(attributes), HERE);
}

static void end_in_domain(const struct label *domain, uint64_t id)
{
    end(id);
}

static const struct label *keep_wide(const wchar_t *text)
{
    struct name name;
    return label_keep(spell(&name, NULL, (struct message){MESSAGE_WIDE, text}));
}

static const struct label *register_ascii(const struct label *domain, const char *text)
{
    return label_keep(text);
}

static const struct label *register_wide(const struct label *domain, const wchar_t *text)
{
    return keep_wide(text);
}

/* The places are NVTX's callback ids. What is not set here does nothing. */
static const struct {
    int module;
    unsigned place;
    any_function function;
} handlers[] = {
    {MODULE_CORE, 4, (any_function)start_event},
    {MODULE_CORE, 5, (any_function)start_ascii},
    {MODULE_CORE, 6, (any_function)start_wide},
    {MODULE_CORE, 7, (any_function)end},
    {MODULE_CORE, 8, (any_function)push_event},
    {MODULE_CORE, 9, (any_function)push_ascii},
    {MODULE_CORE, 10, (any_function)push_wide},
    {MODULE_CORE, 11, (any_function)pop},
    {MODULE_DOMAINS, 2, (any_function)start_in_domain},
    {MODULE_DOMAINS, 3, (any_function)end_in_domain},
    {MODULE_DOMAINS, 4, (any_function)push_in_domain},
    {MODULE_DOMAINS, 5, (any_function)pop_in_domain},
    {MODULE_DOMAINS, 10, (any_function)register_ascii},
    {MODULE_DOMAINS, 11, (any_function)register_wide},
    {MODULE_DOMAINS, 12, (any_function)label_keep},
    {MODULE_DOMAINS, 13, (any_function)keep_wide},
};

EXPORT int InitializeInjectionNvtx2(const void *(*get_exports)(uint32_t id))
{
    /* An empty path asks for no tool, yet NVTX then searches the whole program, and finds this. */
    const char *path = getenv(NVTX_VARIABLE);
    const struct callbacks *callbacks = path && *path ? get_exports(EXPORTED_CALLBACKS) : NULL;
    if (!callbacks || callbacks->size < sizeof *callbacks)
        return false;
    for (size_t index = 0; index < LENGTH(handlers); index++) {
        any_function **table = NULL;
        unsigned count = 0;
        unsigned place = handlers[index].place;
        if (callbacks->get_table(handlers[index].module, &table, &count) && place < count &&
            table[place])
            *table[place] = handlers[index].function;
    }
    return true;
}
