/* What the words for each kind of fix share. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/fixes/fixes.h"
#include "analyzer/passes/causes.h"

/* A remedy that is being put into words. */
struct telling {
    struct explanation *explanation;
    const struct analysis *analysis;
    const struct fixes *fixes;
    const GArray *blames; /* empty if the causes are not known */
    const struct remedy *remedy;
    const struct fix *fix; /* its first */
    bool has_stops;        /* a finding tells where the job stopped */
    bool has_episodes;     /* one tells of steps that stand out */
};

/* Adds the remedy's finding. Takes the headline. */
struct finding *tell(struct telling *telling, const char *kind, char *headline);

/* Gives it its figures, and its next step: "ACTION would save ...: ADVICE." */
void tell_next_step(const struct telling *telling, struct finding *finding, const char *action,
                    const char *advice);

/* The program's function whose code this is, or that makes this call. NULL if there is none. */
const struct node *own_function_of(const struct node *node);

/* Names that as one to change. */
void tell_function(struct finding *finding, const struct node *node);

/* The function that makes this call, with the line. */
char *caller_text(const struct node *node);

/* For the start of a sentence, or else for its middle. */
char *name_of_cause(const struct node *node, bool starts_sentence);

/* The calls that the first fix changes, by the weight of each call path. */
char *where_of_fix(const struct telling *telling, double (*weigh)(const struct total *total));

bool share_a_program(const struct telling *telling, fix_set set);

/* "a and b", for the fixes' nodes. */
char *names_of_fixes(const struct telling *telling, fix_set set, bool starts_sentence);

/* Whether the fix is about this rank. */
static inline bool fix_has_rank(const struct fix *fix, const struct run *run, uint32_t rank)
{
    return run_rank(run, rank)->is_recorded && run_rank(run, rank)->program == fix->program->id;
}
