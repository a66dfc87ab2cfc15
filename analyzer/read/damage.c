#include "analyzer/read/damage.h"

#include "analyzer/explain/words.h"
#include "analyzer/read/files.h"

enum { MOST_FILES_NAMED = 4 };

void damage_mark(struct rank_facts *facts, enum damage damage, uint64_t location,
                 const char *extension)
{
    if (facts->damage)
        return;
    facts->damage = damage;
    facts->damaged_location = location;
    g_strlcpy(facts->damaged_extension, extension, sizeof facts->damaged_extension);
}

static void check_location(const struct trace *trace, const struct location *location,
                           struct rank_facts *facts)
{
    const uint64_t *seals = location->seals;
    g_autofree char *events = location_path(trace->anchor, location->id, "evt");
    g_autofree char *definitions = location_path(trace->anchor, location->id, "def");
    if (!file_has_hash(events, seals[SEAL_EVENT_CHECKSUM]) &&
        !file_is_cut_below(events, seals[SEAL_EVENT_BYTES]))
        damage_mark(facts, DAMAGE_TOTAL, location->id, "evt");
    if (!file_has_hash(definitions, seals[SEAL_DEFINITION_CHECKSUM]))
        damage_mark(facts, DAMAGE_TOTAL, location->id, "def");
}

bool damage_check_rank(const struct trace *trace, struct rank_facts *facts)
{
    const uint32_t *first = &trace->first_locations[facts->rank];
    for (uint32_t index = first[0]; index < first[1] && !facts->damage; index++)
        check_location(trace, trace_location(trace, index), facts);
    return !facts->damage;
}

static void tell(const struct trace *trace, struct analysis *analysis, enum damage damage,
                 const char *outcome)
{
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GString) files = g_string_new("");
    FOR_EACH_IN (const struct rank_facts, rank, analysis->ranks) {
        if (rank->damage != damage)
            continue;
        g_autofree char *path =
            location_path(trace->anchor, rank->damaged_location, rank->damaged_extension);
        if (ranks->len <= MOST_FILES_NAMED)
            g_string_append_printf(files, "%s%s", ranks->len ? ", " : "",
                                   ranks->len < MOST_FILES_NAMED ? path : "and more");
        g_array_append_val(ranks, rank->rank);
    }
    g_autofree char *who = ranks_text(ranks);
    if (ranks->len)
        analysis_warn(analysis,
                      "The trace files of %s are missing or damaged (%s). %s. The critical path "
                      "and the delay costs are left out, as are waits for the lost events.",
                      who, files->str, outcome);
}

void damage_tell(const struct trace *trace, struct analysis *analysis)
{
    tell(trace, analysis, DAMAGE_PARTIAL, "Their events were read as far as they go");
    tell(trace, analysis, DAMAGE_TOTAL,
         "They fail their checksums, so none of their events is used");
}
