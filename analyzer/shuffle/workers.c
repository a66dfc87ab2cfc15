#include "analyzer/shuffle/workers.h"

#include <stdio.h>
#include <unistd.h>

#include "analyzer/shuffle/cluster.h"

enum { PARTS_PER_ITEM = 1000, REFRESH_MICROSECONDS = 200000 };

struct stage {
    const char *title;
    uint32_t first;
    uint32_t next;
    uint32_t end;
    void (*work)(uint32_t item, void *data);
    void *data;
    uint64_t parts_done;
    bool is_shown;
};

_Thread_local unsigned worker_index;
static _Thread_local uint64_t own_parts; /* of the item at hand */

static unsigned count = 1;
static struct stage stage;
static int64_t next_refresh;
static GMutex screen_lock;

void workers_set_count(unsigned wanted)
{
    count = wanted;
    bool is_watched = isatty(STDERR_FILENO) && cluster_self() == 0;
    next_refresh = is_watched ? g_get_monotonic_time() + REFRESH_MICROSECONDS : INT64_MAX;
}

unsigned workers_count(void)
{
    return count;
}

static double percent_of(uint64_t parts)
{
    return 100.0 * (double)parts / PARTS_PER_ITEM / MAX(stage.end - stage.first, 1);
}

char *workers_progress_text(void)
{
    g_mutex_lock(&screen_lock);
    char *text = g_strdup_printf("%s: %.0f%%", stage.title ? stage.title : "Working",
                                 percent_of(__atomic_load_n(&stage.parts_done, __ATOMIC_RELAXED)));
    g_mutex_unlock(&screen_lock);
    return text;
}

static void add_parts(uint64_t parts)
{
    own_parts += parts;
    uint64_t done = __atomic_add_fetch(&stage.parts_done, parts, __ATOMIC_RELAXED);
    if (!stage.title || !g_mutex_trylock(&screen_lock))
        return;
    if (g_get_monotonic_time() >= next_refresh) {
        next_refresh = g_get_monotonic_time() + REFRESH_MICROSECONDS;
        stage.is_shown = true;
        fprintf(stderr, "\r%s: %.0f%%\033[K", stage.title, percent_of(done));
    }
    g_mutex_unlock(&screen_lock);
}

void workers_note_progress(double fraction)
{
    add_parts(MIN((uint64_t)(fraction * PARTS_PER_ITEM), PARTS_PER_ITEM - own_parts));
}

static void *take_items(void *index)
{
    worker_index = GPOINTER_TO_UINT(index);
    for (uint32_t item;
         (item = __atomic_fetch_add(&stage.next, 1, __ATOMIC_RELAXED)) < stage.end;) {
        own_parts = 0;
        stage.work(item, stage.data);
        add_parts(PARTS_PER_ITEM - own_parts);
    }
    return NULL;
}

void workers_run(const char *title, uint32_t first, uint32_t end,
                 void (*work)(uint32_t item, void *data), void *data)
{
    g_mutex_lock(&screen_lock);
    stage = (struct stage){title, first, first, end, work, data, 0, false};
    g_mutex_unlock(&screen_lock);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (unsigned index = 1; index < MIN(count, end - first); index++) {
        GThread *thread = g_thread_try_new("worker", take_items, GUINT_TO_POINTER(index), NULL);
        if (thread)
            g_ptr_array_add(threads, thread);
    }
    take_items(NULL);
    FOR_EACH (GThread, thread, threads)
        g_thread_join(thread);
    if (stage.is_shown)
        fputs("\r\033[K", stderr);
}

void workers_run_ranks(const char *title, uint32_t rank_count,
                       void (*work)(uint32_t rank, void *data), void *data)
{
    workers_run(title, cluster_first_rank(cluster_self(), rank_count),
                cluster_first_rank(cluster_self() + 1, rank_count), work, data);
}

void workers_append(GArray *list, const void *element)
{
    static GMutex lock;
    g_mutex_lock(&lock);
    g_array_append_vals(list, element, 1);
    g_mutex_unlock(&lock);
}

void workers_add(uint64_t *total, uint64_t amount)
{
    __atomic_add_fetch(total, amount, __ATOMIC_RELAXED);
}
