#include "analyzer/explain/stakes.h"

#include "analyzer/explain/words.h"

static const double LEAST_SECONDS = 0.001;

bool matters(const struct detective *detective, double stake, double share)
{
    return stake >= MAX(share * detective->seconds, LEAST_SECONDS);
}

void set_stake(const struct detective *detective, struct finding *finding, double stake,
               const char *action, const char *advice)
{
    finding->stake_seconds = stake;
    finding->next_step =
        g_strdup_printf("%s would save up to %s (%s): %s.", action, seconds_text(stake).text,
                        percent_text(share_of_run(detective->analysis, stake)).text, advice);
}

char *name_of_cause(const struct node *node)
{
    if (!node->parent)
        return g_strdup("The code outside the recorded functions");
    bool is_unwound = node->region->traits & TRAIT_CALLER;
    g_autofree char *place = place_text(is_unwound ? node->parent->region : node->region);
    if (is_unwound)
        return g_strdup_printf("The code after the call in %s", place);
    return node->region->type == TYPE_IO ? g_strdup_printf("File I/O (%s)", place)
                                         : g_steal_pointer(&place);
}
