#include "analyzer/read/damage.h"

#include "analyzer/read/files.h"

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

void damage_list(struct run *run)
{
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks) {
        if (!rank->damage)
            continue;
        struct damaged_file file = {
            rank->rank, rank->damage,
            location_path(run->trace->anchor, rank->damaged_location, rank->damaged_extension)};
        g_array_append_val(run->gaps.damaged_files, file);
    }
}
