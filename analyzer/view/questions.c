#include "analyzer/view/questions.h"

#include <microhttpd.h>
#include <stdlib.h>

#include "analyzer/present/explorer_sources.h"
#include "analyzer/present/explorer_timeline.h"
#include "runtime/support/rank_lists.h"

#define HTML_TYPE "text/html; charset=utf-8"

enum { MOST_PIXELS = 1 << 14, USUAL_PIXELS = 1200 };

struct answer refusal(unsigned status, const char *reason)
{
    return (struct answer){status, "text/plain; charset=utf-8", g_string_new(reason)};
}

static bool read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
    return !text || g_ascii_string_to_unsigned(text, 10, least, most, number, NULL);
}

struct answer question_read(struct question *question, const char *topic,
                            const char *(*argument_of)(void *request, const char *name),
                            void *request)
{
    static const char *const topics[TOPIC_COUNT] = {"", "scene", "profile", "source"};
    *question = (struct question){.pixels = USUAL_PIXELS};
    while (question->topic < TOPIC_COUNT && !g_str_equal(topic, topics[question->topic]))
        question->topic++;
    if (question->topic == TOPIC_COUNT)
        return refusal(MHD_HTTP_NOT_FOUND, "There is no such page.");
    const char *from = argument_of(request, "from");
    const char *until = argument_of(request, "until");
    uint64_t times[] = {0, INT64_MAX / 2};
    if (!read_number(from, 0, times[1] - 1, &times[0]) ||
        !read_number(until, times[0] + 1, times[1], &times[1]))
        return refusal(MHD_HTTP_BAD_REQUEST, "`from` and `until` are nanoseconds, in this order.");
    question->has_span = from || until;
    question->span = (struct time_span){(int64_t)times[0], (int64_t)times[1]};
    const char *ranks = argument_of(request, "ranks");
    if (ranks && (g_strlcpy(question->ranks, ranks, sizeof question->ranks) > MOST_RANKS_BYTES ||
                  !rank_list_is_valid(ranks)))
        return refusal(MHD_HTTP_BAD_REQUEST,
                       "Give a list of ranks such as 0,8-15, of up to 1,000 characters.");
    if (!read_number(argument_of(request, "pixels"), 1, MOST_PIXELS, &question->pixels) ||
        !read_number(argument_of(request, "node"), 0, UINT32_MAX, &question->node))
        return refusal(MHD_HTTP_BAD_REQUEST, "`pixels` or `node` is no number within its range.");
    return (struct answer){0};
}

struct answer answer_early(const struct question *question)
{
    g_autofree char *progress = workers_progress_text();
    if (question->topic != TOPIC_PAGE)
        return refusal(MHD_HTTP_SERVICE_UNAVAILABLE, progress);
    /* Unlike a refresh, a reload keeps the address's fragment, and still loads anew. */
    g_autofree char *page = g_markup_printf_escaped(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta "
        "name=\"color-scheme\" content=\"light dark\"><link rel=\"icon\" href=\"data:,\">"
        "<title>Waitline</title></head><body style=\"font-family: system-ui, sans-serif\">"
        "<h1>Waitline is indexing the trace</h1><p role=\"status\">%s</p>"
        "<script>setTimeout(() => location.reload(), 1000)</script></body></html>\n",
        progress);
    return (struct answer){MHD_HTTP_ACCEPTED, HTML_TYPE, g_string_new(page)};
}

static json_t *answer_json(const struct answerer *answerer, const struct question *question)
{
    const struct explorer *explorer = answerer->explorer;
    if (question->topic == TOPIC_SCENE) {
        struct time_span span = span_common(question->span, explorer->atlas->span);
        span.until = MAX(span.until, span.from + 1);
        return explorer_scene_json(explorer, span, question->ranks, question->pixels);
    }
    g_autoptr(Ledger) part =
        question->has_span ? scene_values(explorer->atlas, question->span, question->ranks) : NULL;
    const struct ledger *values = part ? part : explorer->explanation->analysis->values;
    if (question->topic == TOPIC_PROFILE)
        return explorer_profile_json(explorer, values, question->ranks);
    return explorer_source_json(explorer->explanation, answerer->sources,
                                explorer->calls.nodes->pdata[question->node], values,
                                question->ranks);
}

static int append_piece(const char *piece, size_t size, void *body)
{
    g_string_append_len((GString *)body, piece, (gssize)size);
    return 0;
}

struct answer answer_question(const struct answerer *answerer, const struct question *question)
{
    const struct explorer *explorer = answerer->explorer;
    if (question->topic == TOPIC_PAGE)
        return (struct answer){MHD_HTTP_OK, HTML_TYPE,
                               g_string_new_len(answerer->page->str, (gssize)answerer->page->len)};
    if (!explorer->atlas && (question->topic == TOPIC_SCENE || question->has_span))
        return refusal(MHD_HTTP_NOT_FOUND, "A profile has no times.");
    if (question->topic == TOPIC_SOURCE && !explorer->options.shows_source)
        return refusal(MHD_HTTP_FORBIDDEN, "The source is left out on request.");
    if (question->node >= explorer->calls.nodes->len)
        return refusal(MHD_HTTP_NOT_FOUND, "There is no such call path.");
    json_t *json = answer_json(answerer, question);
    g_autoptr(GString) body = g_string_new("");
    json_dump_callback(json, append_piece, body, EXPLORER_STYLE | JSON_ENCODE_ANY);
    json_decref(json);
    g_autoptr(GError) error = NULL;
    return store_check(&error)
               ? (struct answer){MHD_HTTP_OK, "application/json", g_steal_pointer(&body)}
               : refusal(MHD_HTTP_INTERNAL_SERVER_ERROR, error->message);
}
