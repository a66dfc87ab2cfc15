/*
 * A descriptor can be closed where no wrapper sees it, so each use checks that it is still the same
 * file. A file system that answers slowly, such as over a network, is asked only now and then.
 */
#include "runtime/io/descriptors.h"

#include <stdio.h>
#include <sys/stat.h>

#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/system/clock.h"

enum { SLOW_IN_COSTS = 256, TRUST_IN_CHECKS = 100 };

static struct descriptor {
    uint64_t identity; /* 0 if nothing is known */
    struct file *file;
    uint64_t check_ticks; /* how long the last check took */
    uint64_t trusted_until;
} descriptors[MOST_DESCRIPTORS];

struct file *last_files[MOST_DESCRIPTORS];

static unsigned highest_known;
static uint32_t changes;

/* 0 unless it is an ordinary file. */
static RARE uint64_t identity_of(int descriptor)
{
    struct statx status;
    status.stx_mode = 0;
    SYS(statx, descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
        STATX_TYPE | STATX_INO | STATX_BTIME, &status);
    if (!S_ISREG(status.stx_mode))
        return 0;
    uint64_t device = (uint64_t)status.stx_dev_major << 32 | status.stx_dev_minor;
    return hash_mix(hash_mix(device, status.stx_ino), status.stx_btime.tv_nsec) | 1;
}

static struct file *look_up(int descriptor)
{
    char link[48];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", descriptor);
    SYS(readlinkat, AT_FDCWD, link, path, sizeof path - 1);
    return *path == '/' ? file_named(path) : NULL;
}

static struct file *check(int descriptor)
{
    struct descriptor *known = &descriptors[descriptor];
    uint64_t start = clock_ticks();
    if (LOAD(known->identity) && start < known->trusted_until)
        return known->file;
    uint64_t identity = identity_of(descriptor);
    if (!identity)
        return NULL;
    /* One slow answer may be the scheduler's doing. */
    uint64_t ticks = clock_ticks() - start;
    uint64_t usual = ticks < known->check_ticks ? ticks : known->check_ticks;
    bool is_slow = usual > SLOW_IN_COSTS * process.record->visit_cost_ticks;
    known->check_ticks = ticks;
    known->trusted_until = is_slow ? start + TRUST_IN_CHECKS * usual : 0;
    if (identity != LOAD(known->identity)) {
        known->file = SHELTERED(look_up, descriptor);
        STORE(known->identity, identity);
    }
    return known->file;
}

struct file *file_of_descriptor(int descriptor)
{
    if ((unsigned)descriptor >= MOST_DESCRIPTORS)
        return identity_of(descriptor) ? SHELTERED(look_up, descriptor) : NULL;
    for (unsigned seen = LOAD(highest_known); seen < (unsigned)descriptor;)
        COMPARE_AND_SWAP(highest_known, &seen, descriptor);
    struct file *file = check(descriptor);
    if (descriptor_last_file(descriptor) != (file ? file : NO_FILE))
        STORE(last_files[descriptor], file ? file : NO_FILE);
    return file;
}

void descriptors_forget(unsigned first, unsigned last)
{
    for (unsigned descriptor = first; descriptor <= last && descriptor <= LOAD(highest_known);
         descriptor++) {
        if (LOAD(descriptors[descriptor].identity))
            STORE(descriptors[descriptor].identity, 0);
        if (LOAD(last_files[descriptor]))
            STORE(last_files[descriptor], NULL);
    }
    ADD(changes, 1);
}

uint32_t descriptors_changes(void)
{
    return LOAD(changes);
}
