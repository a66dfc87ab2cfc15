/* The functions of several runs, matched across builds. */
#pragma once

#include "analyzer/compare/digest.h"
#include "runtime/support/errors.h"

struct member {
    const struct digest_function *model; /* from the last run that has it */
    struct figures *figures;             /* these two by run */
    bool *is_present;
    bool is_throttled; /* in any run */
    struct member *callers[DIGEST_CALLERS];
    double caller_shares[DIGEST_CALLERS];
    const char *former_name; /* NULL unless it was renamed */
    GPtrArray *folded;       /* the members that count as it; may be NULL */
    bool is_gone;            /* it counts as others */
};

typedef struct roster {
    const GPtrArray *digests;
    GPtrArray *members;
} Roster;

struct roster *roster_create(const GPtrArray *digests);
void roster_destroy(struct roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_destroy)

static inline const struct digest *roster_digest(const struct roster *roster, unsigned run)
{
    return roster->digests->pdata[run];
}

/*
 * The runs before `split` are of one build, and the others of another. Joins the functions that
 * were renamed, and counts those that only one build inlined as their callers.
 */
void roster_reconcile(struct roster *roster, unsigned split);

/* Whether any of the runs from `first` to before `end` has it. */
bool member_is_in(const struct member *member, unsigned first, unsigned end);

/*
 * By member, what each adds to a run's time: its part of the critical path, or else an estimate of
 * that, if any of the runs has none.
 */
double *roster_list_costs(const struct roster *roster, unsigned run);

/* Fails if two runs are of programs with different or unknown names, and have no work in common. */
bool roster_check_kinship(const struct roster *roster, GError **error);
