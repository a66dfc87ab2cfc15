#include "analyzer/replay/plan.h"

#include <math.h>

#include "runtime/support/lookup.h"

void plan_init(struct plan *plan)
{
    *plan = (struct plan){LIST_OF(subject)};
}

void plan_deinit(struct plan *plan)
{
    g_array_unref(plan->subjects);
    g_free(plan->kept_shares);
}

uint32_t plan_add_subject(struct plan *plan, struct subject subject)
{
    g_array_append_val(plan->subjects, subject);
    return plan->subjects->len - 1;
}

static void *key_of(uint32_t region, uint32_t origin, enum region_type type)
{
    return GSIZE_TO_POINTER(pair_key(region, region == NO_ID ? type : origin));
}

static uint32_t own_subject(GHashTable *subjects, const struct node *node)
{
    const struct region *region = node->region;
    void *keys[] = {key_of(region->id, node_origin(node), 0), key_of(region->id, NO_ID, 0),
                    key_of(NO_ID, NO_ID, region->type)};
    unsigned number = 0;
    for (size_t index = 0; !number && index < G_N_ELEMENTS(keys); index++)
        number = GPOINTER_TO_UINT(g_hash_table_lookup(subjects, keys[index]));
    return number - 1;
}

/* The nearest path above this one that it follows; NULL if it stands for itself. */
static const struct node *leader_of(const struct plan *plan, const struct node *node)
{
    const struct node *above =
        plan->is_inclusive && region_is_work(node->region) ? node->parent : NULL;
    while (above && !region_is_work(above->region))
        above = above->parent;
    return above && above->parent ? above : NULL;
}

struct role *plan_roles(const struct plan *plan, const struct run *run, uint32_t program)
{
    g_autoptr(GHashTable) subjects = g_hash_table_new(lookup_hash, NULL);
    for (unsigned index = 0; index < plan->subjects->len; index++) {
        const struct subject *subject = &g_array_index(plan->subjects, struct subject, index);
        if (subject->program == program)
            g_hash_table_insert(subjects, key_of(subject->region, subject->origin, subject->type),
                                GUINT_TO_POINTER(index + 1));
    }
    struct role *roles = g_new(struct role, run->tree.nodes->len);
    FOR_EACH (const struct node, node, run->tree.nodes) {
        const struct region *region = node->region;
        /* With estimates, what no sample explains is not known to be any function's. */
        bool is_after_call = region == run->tree.after_call;
        bool is_parents_own = is_after_call && !run->has_estimates;
        const struct node *leader = is_parents_own  ? node->parent
                                    : is_after_call ? NULL
                                                    : leader_of(plan, node);
        struct role role = leader ? roles[leader->id] : (struct role){1, NO_ID};
        uint32_t subject = own_subject(subjects, node);
        role.is_subject = subject != NO_ID || (is_parents_own && role.is_subject);
        role.subject = subject != NO_ID ? subject : role.subject;
        role.has_work = role.subject != NO_ID &&
                        !g_array_index(plan->subjects, struct subject, role.subject).keeps_its_time;
        if (plan->kept_shares && !isnan(plan->kept_shares[region->id]))
            role.kept_share = plan->kept_shares[region->id];
        role.is_in_team = node_is_within(node, TRAIT_PARALLEL);
        role.is_mpi = region->type == TYPE_MPI;
        role.may_be_linked = role.is_mpi || region->type == TYPE_OMP || region->type == TYPE_GPU ||
                             (node->parent && (node->parent->region->type == TYPE_MPI ||
                                               node->parent->region->type == TYPE_GPU));
        roles[node->id] = role;
    }
    return roles;
}

void scenario_init(struct scenario *scenario, const struct plan *plan)
{
    *scenario = (struct scenario){g_new(struct effect, plan_load_count(plan))};
    for (size_t load = 0; load < plan_load_count(plan); load++)
        scenario->effects[load] = (struct effect){.kept_share = 1};
}

void scenario_deinit(struct scenario *scenario)
{
    g_free(scenario->effects);
    g_free(scenario->saved_shares);
}
