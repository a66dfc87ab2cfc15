#include "analyzer/explain/explain.h"

#include "analyzer/explain/foreign.h"
#include "analyzer/explain/gaps.h"
#include "analyzer/explain/limits.h"
#include "analyzer/explain/losses.h"
#include "analyzer/explain/machine.h"
#include "analyzer/explain/placing.h"
#include "analyzer/explain/stopped.h"

struct explanation *explain(const struct analysis *analysis)
{
    struct explanation *explanation = explanation_create(analysis);
    explain_gaps(analysis->run, &explanation->notes);
    explain_stops(explanation);
    explain_losses(explanation);
    if (!tells_of_starvation(explanation))
        explain_crowding(analysis->run, &explanation->notes);
    explain_limits(analysis, &explanation->notes);
    explain_foreign(analysis->run, &explanation->notes);
    note_placement(analysis->run, &explanation->notes);
    return explanation;
}
