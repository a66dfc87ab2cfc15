#include "analyzer/explain/losses.h"

#include "analyzer/explain/coupling.h"
#include "analyzer/explain/episodes.h"
#include "analyzer/explain/gpu_findings.h"
#include "analyzer/explain/hot_spots.h"
#include "analyzer/explain/idling.h"
#include "analyzer/explain/imbalance.h"
#include "analyzer/explain/machine.h"
#include "analyzer/explain/outlook.h"
#include "analyzer/explain/transfers.h"
#include "analyzer/explain/waiting.h"
#include "analyzer/explain/words.h"

static void tell_fault(struct telling *telling)
{
    int kind = telling->fix->fault;
    const char *action;
    g_autofree char *advice = NULL;
    struct finding *finding =
        describe_fault(telling->explanation, kind, &telling->fixes->faults[kind], &action, &advice);
    tell_next_step(telling, finding, action, advice);
}

static void (*const tellers[FIX_KIND_COUNT])(struct telling *telling) = {
    [FIX_BALANCE] = tell_imbalance,    [FIX_SPEED] = tell_hot_spot,
    [FIX_THREADS] = tell_idle_threads, [FIX_WAIT] = tell_wait,
    [FIX_TRANSFER] = tell_transfer,    [FIX_ALL_TRANSFERS] = tell_all_transfers,
    [FIX_ALL_WAITS] = tell_all_waits,  [FIX_MACHINE] = tell_fault,
    [FIX_SPLIT] = tell_split,          [FIX_TURNS] = tell_turns,
    [FIX_IDLE_GPU] = tell_idle_gpu,    [FIX_COPIES] = tell_copies,
    [FIX_LAUNCHES] = tell_launches,    [FIX_CROWDING] = tell_crowded_gpu,
};

void explain_losses(struct explanation *explanation)
{
    const struct analysis *analysis = explanation->analysis;
    const struct fixes *tried = fixes_of(&analysis->results);
    g_autoptr(Fixes) estimated = tried ? NULL : fixes_estimate(analysis);
    const struct causes *causes = causes_of(&analysis->results);
    g_autoptr(GArray) no_blames = LIST_OF(blame);
    struct telling telling = {explanation, analysis, tried ? tried : estimated,
                              causes ? causes->blames : no_blames};
    telling.has_stops = explanation->findings->len > 0;
    const struct choice *choice = &telling.fixes->choice;
    FOR_EACH_IN (const struct remedy, remedy, choice->remedies) {
        telling.remedy = remedy;
        telling.fix = fix_at(telling.fixes->candidates, first_fix(remedy->fixes));
        tellers[telling.fix->kind](&telling);
        if (run_is_coupled(analysis->run) && share_a_program(&telling, remedy->fixes))
            finding_set_program(explanation->findings->pdata[explanation->findings->len - 1],
                                telling.fix->program);
    }
    telling.has_episodes = tell_history(&telling);
    tell_outlook(&telling);
    if (choice->left_out)
        notes_add(&explanation->notes, "%s left out; the tables have them.",
                  count_of(choice->left_out, "smaller finding").text);
}
