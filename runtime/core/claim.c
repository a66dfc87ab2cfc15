#include "runtime/core/claim.h"

#include <dirent.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#include "runtime/core/notice.h"
#include "runtime/core/process.h"
#include "runtime/core/sys.h"
#include "runtime/format/layout.h"

enum {
    MAX_ALTERNATIVES = 1000,
    MAX_ROUNDS = 400, /* of looking again while another rank is in mid-step */
    ROUND_NS = 5000000,
    NAME_ROOM = 128, /* left in a path for the names inside the experiment */
};

enum outcome { CLAIMED, TAKEN, RETRY }; /* or a negative error number */

static int open_identity(const char *directory, int flags)
{
    char path[PATH_MAX + NAME_ROOM];
    snprintf(path, sizeof path, "%s/" IDENTITY_FILE, directory);
    return sys_open(path, flags);
}

/* Returns false if the file is not whole. */
static bool read_job(int identity, uint64_t *job)
{
    char text[64] = "";
    size_t prefix = strlen(IDENTITY_PREFIX);
    long length = SYS(pread64, identity, text, sizeof text - 1, 0L);
    if (length <= (long)prefix || strncmp(text, IDENTITY_PREFIX, prefix) != 0)
        return false;
    *job = strtoull(text + prefix, NULL, 16);
    return text[length - 1] == '\n';
}

static bool belongs_to_this_job(const char *directory)
{
    int identity = open_identity(directory, O_RDONLY);
    uint64_t job;
    bool belongs = identity >= 0 && read_job(identity, &job) && job == process.launch.job;
    sys_close(identity);
    return belongs;
}

static bool lock_rank(int identity)
{
    return lock_byte(identity, F_OFD_SETLK, F_RDLCK, LOCK_FIRST_RANK + process.launch.rank);
}

static long join(struct claim *claim, int identity)
{
    claim->is_locked = lock_rank(identity);
    long keeper = SYS(mmap, NULL, 1L, PROT_NONE, MAP_SHARED, identity, 0L);
    claim->is_locked &= keeper > 0;
    claim->keeper = keeper > 0 ? (void *)keeper : NULL;
    if (claim->keeper)
        SYS(madvise, claim->keeper, 1L, MADV_DONTFORK);
    char raw[PATH_MAX + NAME_ROOM];
    snprintf(raw, sizeof raw, "%s/" RAW_DIRECTORY, claim->directory);
    long error = SYS(mkdirat, AT_FDCWD, raw, 0777);
    return error == -EEXIST ? CLAIMED : error;
}

static bool has_entries(const char *directory)
{
    DIR *stream = opendir(directory);
    if (!stream)
        return errno == ENOTDIR;
    struct dirent *entry;
    while ((entry = readdir(stream)) &&
           (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0))
        ;
    closedir(stream);
    return entry != NULL;
}

static long make_directories(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        SYS(mkdirat, AT_FDCWD, path, 0777);
        *slash = '/';
    }
    long error = SYS(mkdirat, AT_FDCWD, path, 0777);
    return error == -EEXIST ? 0 : error;
}

static long found_new(struct claim *claim)
{
    long error = make_directories(claim->directory);
    if (error)
        return error;
    if (has_entries(claim->directory)) {
        /* Another rank may have founded it, or retired it, since we looked. */
        int identity = open_identity(claim->directory, O_RDONLY);
        sys_close(identity);
        return identity >= 0 || !has_entries(claim->directory) ? RETRY : TAKEN;
    }
    char text[64];
    int length =
        snprintf(text, sizeof text, IDENTITY_PREFIX "%016" PRIx64 "\n", process.launch.job);
    if (!process_may_write(length))
        return -EFBIG;
    int identity = open_identity(claim->directory, O_RDWR | O_CREAT | O_EXCL);
    if (identity < 0)
        return identity == -EEXIST || identity == -ENOENT ? RETRY : identity;
    long outcome = join(claim, identity);
    long written = SYS(write, identity, text, length);
    sys_close(identity);
    return written == length ? outcome : written < 0 ? written : -ENOSPC;
}

/*
 * The new name depends on the old experiment alone. So of the ranks that race to rename it, the
 * losers fail, and none can move this job's own directory by mistake.
 */
static long retire(const char *directory, int identity)
{
    struct stat status;
    SYS(fstat, identity, &status);
    struct tm date;
    gmtime_r(&status.st_mtime, &date);
    char name[PATH_MAX + NAME_ROOM];
    snprintf(name, sizeof name, "%s.%04d%02d%02d-%02d%02d%02d-%04x", directory, date.tm_year + 1900,
             date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec,
             (unsigned)hash_mix(status.st_ino, status.st_mtim.tv_nsec) & 0xffff);
    long error = SYS(renameat, AT_FDCWD, directory, AT_FDCWD, name);
    return !error || error == -ENOENT || error == -ENOTEMPTY || error == -EEXIST ? RETRY : TAKEN;
}

static bool is_finished(const char *directory)
{
    char path[PATH_MAX + NAME_ROOM];
    snprintf(path, sizeof path, "%s/" SUMMARY_FILE, directory);
    return SYS(faccessat, AT_FDCWD, path, F_OK) == 0;
}

static long try_directory(struct claim *claim, bool may_wait)
{
    int identity = open_identity(claim->directory, O_RDONLY);
    if (identity == -ENOENT || identity == -ENOTDIR)
        return found_new(claim);
    if (identity < 0)
        return identity;
    uint64_t job;
    long outcome;
    if (!read_job(identity, &job))
        outcome = may_wait ? RETRY : TAKEN;
    else if (job == process.launch.job && !is_finished(claim->directory))
        outcome = join(claim, identity);
    else if (lock_is_held(identity, 0, 0))
        outcome = TAKEN;
    else
        outcome = retire(claim->directory, identity);
    sys_close(identity);
    return outcome;
}

/* Other ranks may have settled on an alternative, or on the name of another program of the job. */
static bool find_existing(struct claim *claim, const char *pattern)
{
    glob_t found;
    bool exists = false;
    if (glob(pattern, GLOB_NOSORT | GLOB_NOESCAPE, NULL, &found) != 0)
        return false;
    for (size_t index = 0; !exists && index < found.gl_pathc; index++)
        exists = belongs_to_this_job(found.gl_pathv[index]) &&
                 !is_finished(found.gl_pathv[index]) &&
                 realpath(found.gl_pathv[index], claim->directory);
    globfree(&found);
    return exists;
}

static long settle(struct claim *claim)
{
    long outcome = RETRY;
    for (int round = 0; outcome == RETRY && round < MAX_ROUNDS; round++) {
        if (round > 1)
            SYS(nanosleep, &(struct timespec){.tv_nsec = ROUND_NS}, NULL);
        outcome = try_directory(claim, round < MAX_ROUNDS / 2);
    }
    return outcome == RETRY ? TAKEN : outcome;
}

static bool choose_name(char *name, size_t capacity, const char *program)
{
    char wanted[SETTING_TEXT_MAX];
    char size[16] = "n";
    if (process.launch.size)
        snprintf(size, sizeof size, "%u", process.launch.size);
    if (*process.settings.output)
        snprintf(wanted, sizeof wanted, "%s", process.settings.output);
    else
        snprintf(wanted, sizeof wanted, "waitline_%.128s_%s_%s", program, size,
                 process.settings.mode == MODE_PROFILE ? "profile" : "trace");
    for (size_t length = strlen(wanted); length > 1 && wanted[length - 1] == '/';)
        wanted[--length] = '\0';
    /* Follows a link, and gives "." a name that can take a suffix. */
    char resolved[PATH_MAX];
    return process_absolute_path(name, capacity, realpath(wanted, resolved) ? resolved : wanted);
}

/*
 * Programs of one job that do not share a name meet in the working directory: the first to get
 * its lock names the experiment.
 */
static int meet_other_programs(struct claim *claim, bool *found)
{
    int folder = sys_open(".", O_RDONLY | O_DIRECTORY);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        if (SYS(flock, folder, LOCK_EX | LOCK_NB) != -EWOULDBLOCK)
            break;
        SYS(nanosleep, &(struct timespec){.tv_nsec = ROUND_NS}, NULL);
    }
    *found = find_existing(claim, "waitline_*");
    return folder;
}

bool claim_create(struct claim *claim, const char *program)
{
    char name[PATH_MAX - NAME_ROOM];
    if (!choose_name(name, sizeof name, program)) {
        notice("place", "the experiment's path is too long; nothing is recorded");
        return false;
    }
    bool found = false;
    int meeting = -1;
    if (process.launch.has_several_programs && !*process.settings.output)
        meeting = meet_other_programs(claim, &found);
    if (!found && process.launch.has_launcher && !belongs_to_this_job(name)) {
        char pattern[PATH_MAX];
        snprintf(pattern, sizeof pattern, "%s.[1-9]", name);
        found = find_existing(claim, pattern);
    }
    if (!found)
        snprintf(claim->directory, sizeof claim->directory, "%s", name);

    long outcome = settle(claim);
    int alternative = 0;
    while (outcome == TAKEN && ++alternative < MAX_ALTERNATIVES) {
        snprintf(claim->directory, sizeof claim->directory, "%s.%d", name, alternative);
        outcome = settle(claim);
    }
    sys_close(meeting);
    if (outcome != CLAIMED)
        notice("place",
               "cannot write %s: %s. Rank %u is not recorded, nor any other with this problem; "
               "set WAITLINE_OUTPUT to a writable place",
               name, error_text(outcome < 0 ? outcome : -EEXIST), process.launch.rank);
    else if (alternative)
        notice("place", "%s holds other files or a running job; recording to %s", name,
               claim->directory);
    return outcome == CLAIMED;
}

int claim_hand_over(struct claim *claim)
{
    int identity = open_identity(claim->directory, O_RDONLY);
    if (identity >= 0)
        lock_rank(identity);
    if (claim->keeper)
        SYS(munmap, claim->keeper, 1L);
    claim->keeper = NULL;
    return identity;
}
