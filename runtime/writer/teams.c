#include "runtime/writer/teams.h"

/* A team as far as it is known: an earlier roster and one more member. Equal rosters are shared. */
struct roster {
    const struct roster *earlier;
    uint32_t index;
    uint32_t thread;
    uint32_t size;
    uint32_t count;
    uint32_t team;
};

struct teams {
    GHashTable *rosters;
    GHashTable *by_forker; /* the roster of each of a thread's teams, by serial number */
    uint32_t next_id;
    size_t max_serial;
};

static guint hash_roster(const void *key)
{
    const struct roster *roster = key;
    return g_direct_hash(roster->earlier) * 31 + roster->index * 7919 + roster->thread;
}

static gboolean rosters_equal(const void *left, const void *right)
{
    const struct roster *first = left;
    const struct roster *second = right;
    return first->earlier == second->earlier && first->index == second->index &&
           first->thread == second->thread && first->size == second->size;
}

static uint32_t define_team(struct teams *teams, struct summary *summary,
                            const struct roster *roster)
{
    size_t bytes = offsetof(struct team_record, threads) + roster->size * sizeof(uint32_t);
    g_autofree struct team_record *record = memset(g_malloc(bytes), 0xff, bytes);
    record->size = roster->size;
    for (; roster; roster = roster->earlier) {
        if (roster->index >= record->size || record->threads[roster->index] != NO_ID)
            return NO_ID;
        record->threads[roster->index] = roster->thread;
    }
    record->id = teams->next_id++;
    summary_add(summary, RECORD_TEAM, record, bytes, NULL, 0);
    return record->id;
}

static void add_member(struct teams *teams, struct summary *summary, const struct event *event,
                       uint32_t thread)
{
    if (!summary_get(summary, RECORD_THREAD, event->forker) ||
        event->team_serial > teams->max_serial)
        return;
    GPtrArray *serials = g_hash_table_lookup(teams->by_forker, GUINT_TO_POINTER(event->forker));
    if (!serials) {
        serials = g_ptr_array_new();
        g_hash_table_insert(teams->by_forker, GUINT_TO_POINTER(event->forker), serials);
    }
    if (event->team_serial >= serials->len)
        g_ptr_array_set_size(serials, (int)event->team_serial + 1);
    const struct roster *earlier = serials->pdata[event->team_serial];
    struct roster wanted = {
        earlier, event->team_index, thread, event->team_size, earlier ? earlier->count + 1 : 1,
        NO_ID};
    struct roster *roster = g_hash_table_lookup(teams->rosters, &wanted);
    if (!roster) {
        roster = g_memdup2(&wanted, sizeof wanted);
        if (roster->count == roster->size)
            roster->team = define_team(teams, summary, roster);
        g_hash_table_add(teams->rosters, roster);
    }
    serials->pdata[event->team_serial] = roster;
}

static bool has_parallel_regions(const struct summary *summary)
{
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION])
        if (region->kind == REGION_OMP_PARALLEL)
            return true;
    return false;
}

struct teams *teams_create(struct summary *summary, const struct chunks *chunks, uint64_t end_ticks)
{
    struct teams *teams = g_new(struct teams, 1);
    teams->rosters = g_hash_table_new_full(hash_roster, rosters_equal, g_free, NULL);
    teams->by_forker = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    teams->next_id = summary_id_limit(summary, RECORD_COMM);
    /* Serial numbers count recorded teams, so a larger one is damage. */
    teams->max_serial = MIN((size_t)chunks->sorted->len * CHUNK_WORDS, G_MAXINT - 1);
    if (!has_parallel_regions(summary))
        return teams;
    FOR_EACH (const struct thread_record, thread, summary->records[RECORD_THREAD]) {
        struct event_reader reader = event_reader_start(chunks, thread->id);
        struct event event = {0};
        while (event_reader_next(&reader, &event) && reader.ticks <= end_ticks)
            if (event.kind == EVENT_TEAM)
                add_member(teams, summary, &event, summary_thread_number(summary, thread->id));
    }
    return teams;
}

void teams_destroy(struct teams *teams)
{
    g_hash_table_unref(teams->by_forker);
    g_hash_table_unref(teams->rosters);
    g_free(teams);
}

uint32_t teams_find(const struct teams *teams, const struct event *event)
{
    const GPtrArray *serials =
        g_hash_table_lookup(teams->by_forker, GUINT_TO_POINTER(event->forker));
    const struct roster *roster =
        serials && event->team_serial < serials->len ? serials->pdata[event->team_serial] : NULL;
    return roster ? roster->team : NO_ID;
}
