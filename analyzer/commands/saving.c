#include "analyzer/commands/saving.h"

#include "analyzer/present/score_text.h"
#include "analyzer/present/text.h"

GString *save_results(const struct experiment *experiment, const struct explanation *explanation)
{
    GString *text = analysis_text(explanation);
    experiment_save(experiment, "analysis.txt", text);
    g_autoptr(Estimates) estimates = estimates_create(explanation->analysis->run, NULL);
    g_autoptr(GString) score = score_text(explanation->analysis->run, estimates, true);
    experiment_save(experiment, "score.txt", score);
    return text;
}
