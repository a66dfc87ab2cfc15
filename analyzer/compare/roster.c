#include "analyzer/compare/roster.h"

#include <math.h>

#include "analyzer/analysis/rankings.h"
#include "analyzer/run/groups.h"
#include "analyzer/run/source_files.h"

/* In the order in which they are tried. */
enum likeness { SAME_NAMES, SAME_LINE, SAME_FULL_NAME, SAME_NAME, SAME_STEM, LIKENESSES };

/* Without the lines that lambdas and OpenMP regions are named by. Fortran's names have no case. */
static void append_loosely(GString *key, const struct digest_function *function, const char *name)
{
    bool is_fortran = source_language(function->file) == LANGUAGE_FORTRAN;
    for (const char *at = name; *at; at++) {
        g_string_append_c(key, is_fortran ? g_ascii_tolower(*at) : *at);
        at += *at == ':' ? strspn(at + 1, G_CSET_DIGITS) : 0;
    }
    g_string_append_c(key, '\n');
}

static char *key_of(const struct digest_function *function, enum likeness likeness)
{
    GString *key = g_string_new("");
    g_string_printf(key, "%d %u %s\n", function->type, likeness == SAME_LINE ? function->line : 0,
                    likeness <= SAME_LINE ? function->file : "");
    if (likeness <= SAME_FULL_NAME)
        append_loosely(key, function, function->full_name);
    if (likeness == SAME_NAMES || likeness >= SAME_NAME)
        append_loosely(key, function, likeness == SAME_STEM ? function->stem : function->name);
    return g_string_free(key, false);
}

static int compare_lines(const struct digest_function *first, const struct digest_function *second)
{
    return first->line != second->line ? COMPARE(first->line, second->line)
                                       : strcmp(first->full_name, second->full_name);
}

static int compare_functions(const void *left, const void *right)
{
    return compare_lines(*(struct digest_function *const *)left,
                         *(struct digest_function *const *)right);
}

static int compare_members(const void *left, const void *right)
{
    return compare_lines((*(struct member *const *)left)->model,
                         (*(struct member *const *)right)->model);
}

static void take(struct member *member, const struct digest_function *function, unsigned run)
{
    member->model = function;
    member->figures[run] = function->figures;
    member->is_present[run] = true;
    member->is_throttled |= function->is_throttled;
}

/* Functions that are alike pair in the order of their lines, if both sides have as many. */
static void match(struct roster *roster, unsigned run, enum likeness likeness,
                  struct member **found)
{
    const struct digest *digest = roster_digest(roster, run);
    g_autoptr(GHashTable) members = groups_create();
    g_autoptr(GHashTable) functions = groups_create();
    FOR_EACH (struct member, member, roster->members)
        if (!member->is_present[run])
            groups_add(members, key_of(member->model, likeness), member);
    for (unsigned index = 0; index < digest->functions->len; index++)
        if (!found[index])
            groups_add(functions, key_of(digest_function(digest, index), likeness),
                       digest_function(digest, index));
    GHashTableIter place;
    g_hash_table_iter_init(&place, functions);
    const char *key;
    for (GPtrArray *own; g_hash_table_iter_next(&place, (void **)&key, (void **)&own);) {
        GPtrArray *known = g_hash_table_lookup(members, key);
        if (!known || known->len != own->len)
            continue;
        g_ptr_array_sort(own, compare_functions);
        g_ptr_array_sort(known, compare_members);
        for (unsigned index = 0; index < own->len; index++) {
            const struct digest_function *function = own->pdata[index];
            take(found[function - digest_function(digest, 0)] = known->pdata[index], function, run);
        }
    }
}

static void add_run(struct roster *roster, unsigned run)
{
    const struct digest *digest = roster_digest(roster, run);
    unsigned count = digest->functions->len;
    g_autofree struct member **found = g_new0(struct member *, count);
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        match(roster, run, likeness, found);
    for (unsigned index = 0; index < count; index++) {
        if (found[index])
            continue;
        found[index] = g_new(struct member, 1);
        *found[index] = (struct member){.figures = g_new0(struct figures, roster->digests->len),
                                        .is_present = g_new0(bool, roster->digests->len)};
        take(found[index], digest_function(digest, index), run);
        g_ptr_array_add(roster->members, found[index]);
    }
    for (unsigned index = 0; index < count; index++) {
        const struct digest_caller *callers = digest_function(digest, index)->callers;
        for (int place = 0; place < DIGEST_CALLERS && callers->share > 0; place++) {
            found[index]->callers[place] =
                callers[place].share > 0 ? found[callers[place].function] : NULL;
            found[index]->caller_shares[place] = callers[place].share;
        }
    }
}

bool member_is_in(const struct member *member, unsigned first, unsigned end)
{
    return memchr(member->is_present + first, true, end - first) != NULL;
}

static void add_figures(struct figures *sum, const struct figures *part, double share)
{
    sum->busiest_rank =
        share * part->busy_most > sum->busy_most ? part->busiest_rank : sum->busiest_rank;
    sum->mean += share * part->mean;
    sum->least += share * part->least;
    sum->busy_mean += share * part->busy_mean;
    sum->busy_most += share * part->busy_most;
    sum->critical += share * part->critical;
}

static bool is_two_sided(const struct roster *roster, const struct member *member, unsigned split)
{
    return !member->is_gone && !member->is_throttled &&
           (!split ||
            (member_is_in(member, 0, split) && member_is_in(member, split, roster->digests->len)));
}

/* The nearest at or above this one that both builds time; NULL if there is none. */
static struct member *holder_of(const struct roster *roster, struct member *member, unsigned split)
{
    for (int depth = 0; member && depth < MOST_DEPTH; depth++, member = member->callers[0])
        if (is_two_sided(roster, member, split))
            return member;
    return NULL;
}

static void fold(const struct roster *roster, struct member *member, unsigned split)
{
    double placed = 0;
    for (int index = 0; index < DIGEST_CALLERS; index++)
        placed +=
            holder_of(roster, member->callers[index], split) ? member->caller_shares[index] : 0;
    for (int index = 0; index < DIGEST_CALLERS && placed > 0; index++) {
        struct member *holder = holder_of(roster, member->callers[index], split);
        if (!holder)
            continue;
        for (unsigned run = 0; run < roster->digests->len; run++)
            add_figures(&holder->figures[run], &member->figures[run],
                        member->caller_shares[index] / placed);
        holder->folded = holder->folded ? holder->folded : g_ptr_array_new();
        if (!g_ptr_array_find(holder->folded, member, NULL))
            g_ptr_array_add(holder->folded, member);
        member->is_gone = true;
    }
}

static void member_destroy(void *data)
{
    struct member *member = data;
    g_free(member->figures);
    g_free(member->is_present);
    g_clear_pointer(&member->folded, g_ptr_array_unref);
    g_free(member);
}

struct roster *roster_create(const GPtrArray *digests)
{
    struct roster *roster = g_new(struct roster, 1);
    *roster = (struct roster){digests, g_ptr_array_new_with_free_func(member_destroy)};
    for (unsigned run = 0; run < digests->len; run++)
        add_run(roster, run);
    FOR_EACH (struct member, member, roster->members)
        if (member->is_throttled)
            fold(roster, member, 0);
    return roster;
}

void roster_destroy(struct roster *roster)
{
    g_ptr_array_unref(roster->members);
    g_free(roster);
}

static struct figures mean_of(const struct member *member, unsigned first, unsigned end)
{
    struct figures mean = {0};
    for (unsigned run = first; run < end; run++) {
        add_figures(&mean, &member->figures[run], 1.0 / (end - first));
        mean.visits += member->figures[run].visits / (end - first);
    }
    return mean;
}

static double growth_of(const struct roster *roster, const struct member *member, unsigned split)
{
    return mean_of(member, split, roster->digests->len).busy_mean -
           mean_of(member, 0, split).busy_mean;
}

/* Of struct ranked: the user's functions that only one build has, and that take some time. */
static GArray *rank_one_sided(const struct roster *roster, unsigned split)
{
    static const double LEAST_SHARE = 1e-4;
    GArray *ranking = LIST_OF(ranked);
    FOR_EACH (const struct member, member, roster->members) {
        double seconds = fabs(growth_of(roster, member, split));
        if (!member->is_gone && !is_two_sided(roster, member, split) && !member->model->can_wait &&
            member->model->type != TYPE_TOOL &&
            seconds >= LEAST_SHARE * roster_digest(roster, 0)->seconds)
            g_array_append_vals(ranking, &(struct ranked){member, seconds, member->model->name}, 1);
    }
    rankings_sort(ranking);
    return ranking;
}

/* It is called as often from the same function, and stands in the same file or takes as long. */
static bool is_renamed(const struct roster *roster, const struct ranked *old,
                       const struct ranked *new, unsigned split)
{
    static const double ALIKE = 1.5;
    const struct member *before = old->item;
    const struct member *after = new->item;
    double visits = mean_of(before, 0, split).visits;
    bool takes_as_long = fmax(old->weight, new->weight) <= ALIKE * fmin(old->weight, new->weight);
    return !after->former_name && !member_is_in(before, split, roster->digests->len) &&
           !member_is_in(after, 0, split) && before->model->type == after->model->type &&
           holder_of(roster, before->callers[0], split) ==
               holder_of(roster, after->callers[0], split) &&
           fabs(visits - mean_of(after, split, roster->digests->len).visits) < 0.5 &&
           (takes_as_long || (visits > 0 && g_str_equal(before->model->file, after->model->file)));
}

static void join_renamed(struct roster *roster, unsigned split)
{
    g_autoptr(GArray) ranking = rank_one_sided(roster, split);
    FOR_EACH_IN (const struct ranked, old, ranking) {
        const struct ranked *nearest = NULL;
        FOR_EACH_IN (const struct ranked, new, ranking)
            if (is_renamed(roster, old, new, split) &&
                (!nearest ||
                 fabs(log(new->weight / old->weight)) < fabs(log(nearest->weight / old->weight))))
                nearest = new;
        if (!nearest)
            continue;
        struct member *before = (struct member *)old->item;
        struct member *after = (struct member *)nearest->item;
        memcpy(after->figures, before->figures, split * sizeof *after->figures);
        memcpy(after->is_present, before->is_present, split * sizeof *after->is_present);
        after->former_name = before->model->name;
        before->is_gone = true;
        before->callers[0] = after;
    }
}

/* Its callers take longer, by half of its time or more, in the build that lacks it. */
static bool was_inlined(const struct roster *roster, const struct member *member, unsigned split)
{
    double own = growth_of(roster, member, split);
    double absorbed = 0;
    const struct member *holders[DIGEST_CALLERS];
    for (int index = 0; index < DIGEST_CALLERS; index++) {
        bool is_new = (holders[index] = holder_of(roster, member->callers[index], split)) != NULL;
        for (int earlier = 0; earlier < index; earlier++)
            is_new &= holders[earlier] != holders[index];
        absorbed += is_new ? fmax(-growth_of(roster, holders[index], split) / own, 0) : 0;
    }
    return absorbed >= 0.5;
}

void roster_reconcile(struct roster *roster, unsigned split)
{
    join_renamed(roster, split);
    g_autoptr(GArray) ranking = rank_one_sided(roster, split);
    FOR_EACH_IN (const struct ranked, ranked, ranking)
        if (was_inlined(roster, ranked->item, split))
            fold(roster, (struct member *)ranked->item, split);
}

/*
 * What the least of each function's times leaves of the run is put down to the imbalances, as far
 * as they explain it. The rest is the waiting in the calls.
 */
double *roster_list_costs(const struct roster *roster, unsigned run)
{
    bool has_paths = true;
    FOR_EACH (const struct digest, digest, roster->digests)
        has_paths &= digest->has_critical_path;
    double left = roster_digest(roster, run)->seconds;
    double beyond[2] = {1e-300, 1e-300}; /* imbalance, and waiting */
    FOR_EACH (const struct member, member, roster->members) {
        const struct figures *own = &member->figures[run];
        bool can_wait = member->model->can_wait;
        left -= member->is_gone ? 0 : can_wait ? own->least : own->busy_mean;
        beyond[can_wait] += member->is_gone ? 0
                            : can_wait      ? own->mean - own->least
                                            : own->busy_most - own->busy_mean;
    }
    double shares[] = {CLAMP(left / beyond[0], 0, 1), CLAMP((left - beyond[0]) / beyond[1], 0, 1)};
    double *costs = g_new0(double, roster->members->len);
    for (unsigned index = 0; index < roster->members->len; index++) {
        const struct member *member = roster->members->pdata[index];
        const struct figures *own = &member->figures[run];
        if (!member->is_gone)
            costs[index] = has_paths ? own->critical
                           : member->model->can_wait
                               ? own->least + shares[1] * (own->mean - own->least)
                               : own->busy_mean + shares[0] * (own->busy_most - own->busy_mean);
    }
    return costs;
}

/* Every program has a main, and time outside its functions. */
static bool has_own_name(const struct digest_function *function)
{
    return function->type == TYPE_USER && *function->name != '(' &&
           !g_str_equal(function->name, "main");
}

bool roster_check_kinship(const struct roster *roster, GError **error)
{
    const struct digest *first = roster_digest(roster, 0);
    for (unsigned run = 1; run < roster->digests->len; run++) {
        const struct digest *other = roster_digest(roster, run);
        const char *names[] = {first->conditions[CONDITION_PROGRAM],
                               other->conditions[CONDITION_PROGRAM]};
        unsigned counts[4] = {0}; /* by which of the two have them */
        FOR_EACH (const struct member, member, roster->members)
            counts[member->is_present[0] + 2 * member->is_present[run]] +=
                has_own_name(member->model) && !member->former_name;
        if (!counts[3] && counts[1] && counts[2] &&
            (!*names[0] || !g_str_equal(names[0], names[1])))
            return fail(error,
                        "%s and %s cannot be compared: they are runs of different programs, with "
                        "no function in common",
                        first->source, other->source);
    }
    return true;
}
