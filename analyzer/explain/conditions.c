#include "analyzer/explain/conditions.h"

#include "analyzer/explain/words.h"

enum { MOST_WARNINGS = 5 };

static const char *shown(const char *value)
{
    return *value ? value : "none recorded";
}

static void note_condition(struct document *document, const GPtrArray *digests,
                           enum condition condition)
{
    static const char *const words[CONDITION_COUNT] = {
        "programs", "arguments", "threads a rank", "hosts", "settings of the recording", "windows"};
    const struct digest *first = digests->pdata[0];
    FOR_EACH (const struct digest, other, digests)
        if (!g_str_equal(first->conditions[condition], other->conditions[condition])) {
            document_note(document, "The %s differ: %s in %s, and %s in %s.", words[condition],
                          shown(first->conditions[condition]), first->source,
                          shown(other->conditions[condition]), other->source);
            return;
        }
}

void note_conditions(struct document *document, const struct roster *roster, unsigned expected,
                     const GPtrArray *warnings)
{
    for (enum condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (!(expected >> condition & 1))
            note_condition(document, roster->digests, condition);
    for (unsigned index = 0; index < MIN(warnings->len, MOST_WARNINGS); index++)
        document_note(document, "%s", (const char *)warnings->pdata[index]);
    if (warnings->len > MOST_WARNINGS)
        document_note(document, "There are %s like these; `waitline analyze` tells each run's.",
                      count_of(warnings->len - MOST_WARNINGS, "more warning").text);
    FOR_EACH (const struct digest, digest, roster->digests)
        if (digest->has_estimates)
            document_note(document,
                          "Without hooks, the functions' times are estimated from samples.");
}

const char *program_of(const struct roster *roster)
{
    const struct digest *last = roster_digest(roster, roster->digests->len - 1);
    return *last->conditions[CONDITION_PROGRAM] ? last->conditions[CONDITION_PROGRAM]
                                                : last->source;
}
