#include "runtime/user/labels.h"

#include <string.h>

#include "runtime/core/lock.h"
#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/table.h"

static struct lock lock;
static struct table by_text;
static struct list by_number;

static struct label *add(const char *text, uint64_t key)
{
    struct label *label = memory_take(sizeof *label + strlen(text) + 1);
    if (!label || !list_add(&by_number, label))
        return NULL;
    label->number = by_number.count;
    strcpy(label->text, text); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    table_set(&by_text, key, label);
    return label;
}

static const struct label *keep(const char *text)
{
    uint64_t key = hash_text(0, text);
    lock_take(&lock);
    const struct label *label = table_get(&by_text, key);
    label = label ? label : add(text, key);
    lock_release(&lock);
    return label;
}

static const struct label *find(uint32_t number)
{
    lock_take(&lock);
    const struct label *label = number - 1 < by_number.count ? by_number.items[number - 1] : NULL;
    lock_release(&lock);
    return label;
}

/* In the child of a fork, the lock may belong to a thread that is not there. */
static bool are_wanted(void)
{
    return LOAD(process.phase) != PHASE_ENDED;
}

const struct label *label_keep(const char *text)
{
    return text && are_wanted() ? SHELTERED(keep, text) : NULL;
}

const struct label *label_numbered(uint32_t number)
{
    return are_wanted() ? SHELTERED(find, number) : NULL;
}
