/* What the explorer can ask of `waitline view`, and the answers. No question names a file. */
#pragma once

#include "analyzer/present/explorer.h"

enum { MOST_RANKS_BYTES = 1000 };
enum topic { TOPIC_PAGE, TOPIC_SCENE, TOPIC_PROFILE, TOPIC_SOURCE, TOPIC_COUNT };

struct question {
    enum topic topic;
    bool has_span; /* else it is about the whole run */
    struct time_span span;
    char ranks[MOST_RANKS_BYTES + 1];
    uint64_t pixels;
    uint64_t node; /* a place in the explorer's tree */
};

struct answer {
    unsigned status;
    const char *type;
    GString *body;
};

struct answerer {
    const struct explorer *explorer;
    struct source_search *sources;
    const GString *page;
};

struct answer refusal(unsigned status, const char *reason);

/* Gives a refusal, or the status 0. `argument_of` gives NULL for one that is missing. */
struct answer question_read(struct question *question, const char *topic,
                            const char *(*argument_of)(void *request, const char *name),
                            void *request);

/* While the trace is being indexed. Safe on any thread. */
struct answer answer_early(const struct question *question);

struct answer answer_question(const struct answerer *answerer, const struct question *question);
