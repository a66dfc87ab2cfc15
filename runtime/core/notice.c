#include "runtime/core/notice.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/core/sys.h"

enum { NOTICE_MAX = 1024, SPEAKING_RANKS = 16, TOPICS_MAX = 32 };

static bool is_first_in_process(uint64_t topic)
{
    static uint64_t seen[TOPICS_MAX];
    for (size_t index = 0; index < TOPICS_MAX; index++) {
        uint64_t found = 0;
        if (__atomic_compare_exchange_n(&seen[index], &found, topic, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return true;
        if (found == topic)
            return false;
    }
    return false;
}

/* The launcher's folder for this job on this node is shared by its ranks and removed with it. */
static bool is_first_on_node(uint64_t topic)
{
    const char *folder = getenv("PMIX_SERVER_TMPDIR");
    if (!folder || !process.launch.has_launcher)
        return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/waitline-%" PRIx64, folder,
             hash_mix(process.launch.job, topic));
    return SYS(mkdirat, AT_FDCWD, path, 0700) != -EEXIST;
}

/* A closed pipe or a file at its size limit must not signal the program. */
static void write_quietly(const char *text, size_t length)
{
    uint64_t quiet = 1ull << (SIGPIPE - 1) | 1ull << (SIGXFSZ - 1);
    uint64_t before;
    SYS(rt_sigprocmask, SIG_BLOCK, &quiet, &before, sizeof quiet);
    long written = SYS(write, STDERR_FILENO, text, length);
    if (written == -EPIPE || written == -EFBIG)
        SYS(rt_sigtimedwait, &quiet, NULL, &(struct timespec){0}, sizeof quiet);
    SYS(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

void notice(const char *topic, const char *format, ...)
{
    uint64_t key = hash_text(0, topic);
    if (!is_first_in_process(key))
        return;
    char text[NOTICE_MAX] = "waitline: ";
    size_t prefix = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + prefix, sizeof text - prefix - 1, format, arguments);
    va_end(arguments);
    if (is_first_on_node(key)) {
        size_t length = strlen(text);
        text[length] = '\n';
        write_quietly(text, length + 1);
    }
}

void notice_shared(const char *text)
{
    if (process.launch.rank < SPEAKING_RANKS)
        notice(text, "%s", text);
}

const char *error_text(long error)
{
    const char *text = strerrordesc_np((int)-error);
    return text ? text : "unknown error";
}
