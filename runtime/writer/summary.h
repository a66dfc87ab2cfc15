/*
 * A rank's records, read from its state file or from a summary. Every length, string and id is
 * checked here, so that no other code needs to distrust them. A reference to a record that is not
 * there stays possible: summary_get then gives NULL.
 */
#pragma once

#include "runtime/format/records.h"
#include "runtime/support/errors.h"
#include "runtime/support/loops.h"
#include "runtime/writer/shared.h"

typedef struct summary {
    struct process_record *process;
    GPtrArray *records[RECORD_KIND_COUNT]; /* those with ids by id; threads by number */
    GHashTable *by_id[RECORD_KIND_COUNT];
    GHashTable *thread_numbers;
    GPtrArray *blocks;  /* the memory that the records stand in */
    GHashTable *shared; /* see shared.h; borrowed, or NULL */
} Summary;

/* A state file may end anywhere after its first record. The records are copied. */
struct summary *summary_from_state(const void *bytes, size_t size, GError **error);

/* Reads one rank's sealed records from the start of `bytes`, and tells how many it used. */
struct summary *summary_from_sealed(const void *bytes, size_t size, size_t *used, GError **error);

/* The same in a file of several ranks. What this one is the first to share is added to `shared`. */
struct summary *summary_from_joined(const void *bytes, size_t size, size_t *used,
                                    GHashTable *shared, GError **error);

struct summary *summary_load(const char *path, bool is_sealed, GError **error);
void summary_destroy(struct summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_destroy)

/* Appends the records and a seal. */
void summary_seal(const struct summary *summary, GByteArray *bytes);

/* The same for a file of several ranks. `keys` is the set of what it shares so far. */
void summary_join(const struct summary *summary, GHashTable *keys, GByteArray *bytes);

/* A record that starts as `fixed` and ends with `count` strings. */
struct record *record_create(enum record_kind kind, const void *fixed, size_t fixed_size,
                             const char *const *strings, size_t count);

/* Adds such a record, and returns it. */
void *summary_add(struct summary *summary, enum record_kind kind, const void *fixed,
                  size_t fixed_size, const char *const *strings, size_t count);

/* By id; a name or a site by its region's id. */
void *summary_get(const struct summary *summary, enum record_kind kind, uint32_t id);

/* Of struct place_record: the functions that are inlined at a region's call, outermost first. */
GPtrArray *summary_inlined(const struct summary *summary, uint32_t region);

/* One more than the highest id. */
uint32_t summary_id_limit(const struct summary *summary, enum record_kind kind);

/* The thread's number in the experiment, or NO_ID. */
uint32_t summary_thread_number(const struct summary *summary, uint32_t id);

/* The first text in this role, or "". */
const char *summary_text(const struct summary *summary, enum text_role role);

/* The last time at which the process is known to have been recording. */
uint64_t summary_end_ticks(const struct summary *summary);

/* When the rank's trace ends. */
uint64_t trace_end_ticks(const struct summary *summary);

/* Whether the rank lived so long that its buffers have reached the disk. See securing.h. */
bool summary_is_old(const struct summary *summary);

/* The clock's rate between two readings. */
double ticks_per_second(struct clock_reading first, struct clock_reading last);
double summary_ticks_per_second(const struct summary *summary);

/* The world rank of a member, or NO_ID. The group may be NULL. */
uint32_t summary_member(const struct summary *summary, const struct group_record *group,
                        uint32_t index);

/* The group that a communicator's peers are in, or NULL. */
const struct group_record *summary_peers(const struct summary *summary,
                                         const struct comm_record *comm);

/* The world rank of a peer in a communicator, or NO_ID. */
uint32_t summary_world_rank(const struct summary *summary, const struct comm_record *comm,
                            uint32_t peer);

/* Whether the rank's recording ended as it should, and not by a kill, a crash or an early exit. */
bool summary_is_complete(const struct summary *summary);

static inline const char *next_string(const char *text)
{
    return text + strlen(text) + 1;
}

/* The file of the place's line. */
static inline const char *place_file(const struct place_record *place)
{
    return next_string(next_string(next_string(place->text)));
}
