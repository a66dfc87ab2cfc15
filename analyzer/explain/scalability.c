#include "analyzer/explain/scalability.h"

#include <math.h>

#include "analyzer/explain/conditions.h"
#include "analyzer/explain/energy_changes.h"
#include "analyzer/explain/words.h"

enum { MOST_ROWS = 10, MOST_CURVES = 6, FAR_FACTOR = 16 };

static const double LEAST_LOST = 0.01; /* of the largest run */

static const struct limit *limit_at(const struct scaling *scaling, unsigned index)
{
    return &g_array_index(scaling->limits, struct limit, index);
}

static bool is_limiting(const struct scaling *scaling, const struct limit *limit)
{
    return limit->member && limit->lost_seconds >= LEAST_LOST * scaling_largest(scaling)->seconds;
}

/* "MPI_Allreduce in dot". */
static char *name_of(const struct member *member)
{
    bool has_place =
        member->model->can_wait && member->callers[0] && member->caller_shares[0] > 0.5;
    return g_strconcat(member->model->name, has_place ? " in " : NULL,
                       has_place ? member->callers[0]->model->name : NULL, NULL);
}

static char *headline_of(const struct scaling *scaling)
{
    const struct run_size *first = scaling_size(scaling, 0);
    const struct run_size *last = scaling_largest(scaling);
    GString *text = g_string_new("");
    g_string_printf(text, "From %s to %s, ", number_text(first->ranks).text,
                    count_of(last->ranks, "rank").text);
    if (scaling->is_weak)
        g_string_append_printf(text, "the time goes from %s to %s",
                               seconds_text(first->seconds).text, seconds_text(last->seconds).text);
    else
        g_string_append_printf(text, "the speed-up is %.1f of an ideal %.3g", last->speedup,
                               (double)last->ranks / first->ranks);
    g_string_append_printf(text, ": an efficiency of %s.", percent_text(last->efficiency).text);
    const struct limit *worst = limit_at(scaling, 0);
    g_autofree char *name = is_limiting(scaling, worst) ? name_of(worst->member) : NULL;
    if (name)
        g_string_append_printf(
            text,
            " %s limits it most: with perfect scaling it would cost %s less, of the %s on %s.",
            name, seconds_text(worst->lost_seconds).text, seconds_text(last->seconds).text,
            count_of(last->ranks, "rank").text);
    return g_string_free(text, false);
}

static void tell_forecast(struct document *document, const struct scaling *scaling)
{
    double ranks = scaling->predicted_ranks;
    struct forecast forecast = scaling_forecast(scaling, ranks);
    const struct limit *largest = limit_at(scaling, 0);
    FOR_EACH_IN (const struct limit, limit, scaling->limits)
        largest = limit->member && limit_forecast(limit, ranks) > limit_forecast(largest, ranks)
                      ? limit
                      : largest;
    uint32_t most = scaling_most_efficient(scaling);
    g_autofree char *name =
        largest->member ? name_of(largest->member) : g_strdup("small functions");
    g_autofree char *end =
        most ? g_strdup_printf("It falls under %s past %s.", percent_text(LEAST_EFFICIENCY).text,
                               count_of(most, "rank").text)
             : g_strdup_printf("These models never let it fall under %s.",
                               percent_text(LEAST_EFFICIENCY).text);
    document_add(
        document, PART_PARAGRAPH,
        "On %s it is predicted to take %s (%s to %s), %s of that in %s, at an efficiency of %s. %s",
        count_of(scaling->predicted_ranks, "rank").text, seconds_text(forecast.seconds).text,
        seconds_text(forecast.least).text, seconds_text(forecast.most).text,
        percent_text(limit_forecast(largest, ranks) / forecast.seconds).text, name,
        percent_text(scaling_ideal(scaling, scaling_size(scaling, 0)->seconds, ranks) /
                     forecast.seconds)
            .text,
        end);
    document_note(document, "A prediction assumes that each function keeps its law. It cannot "
                            "foresee a first step off the node, a "
                            "cache that begins to fit, or a cost that is still too small to see.");
    FOR_EACH_IN (const struct limit, limit, scaling->limits)
        if (limit->is_irregular && is_limiting(scaling, limit)) {
            g_autofree char *irregular = name_of(limit->member);
            document_note(document,
                          "No law fits %s at every size. Its prediction starts from the largest "
                          "run, and is a guess.",
                          irregular);
        }
    if (ranks > (double)FAR_FACTOR * scaling_largest(scaling)->ranks)
        document_note(document,
                      "The prediction is %.0f times beyond the largest run, so take it as a guess.",
                      ranks / scaling_largest(scaling)->ranks);
}

static void add_point(GArray *points, double ranks, double value)
{
    if (!isnan(value))
        g_array_append_vals(points, &(struct plot_point){ranks, value}, 1);
}

static void plot_time(struct document *document, const struct scaling *scaling)
{
    struct document_part *plot = document_add(document, PART_CURVES, "Time");
    GArray *measured = part_add_curve(plot, "measured", false);
    FOR_EACH_IN (const struct run_size, size, scaling->sizes)
        add_point(measured, size->ranks, size->seconds);
    double last = scaling_largest(scaling)->ranks;
    GArray *predicted =
        scaling->predicted_ranks ? part_add_curve(plot, "predicted, with its range", true) : NULL;
    for (double ranks = fmin(last, scaling->predicted_ranks); predicted;
         ranks = fmin(2 * ranks, scaling->predicted_ranks)) {
        struct forecast forecast = scaling_forecast(scaling, ranks);
        g_array_append_vals(
            predicted, &(struct plot_point){ranks, forecast.seconds, forecast.least, forecast.most},
            1);
        predicted = ranks < scaling->predicted_ranks ? predicted : NULL;
    }
    const struct run_size *first = scaling_size(scaling, 0);
    GArray *ideal = part_add_curve(plot, "perfect scaling", true);
    last = fmax(last, scaling->predicted_ranks);
    add_point(ideal, first->ranks, first->seconds);
    add_point(ideal, last, scaling_ideal(scaling, first->seconds, last));
}

static void list_sizes(struct document *document, const struct scaling *scaling)
{
    static const char *const names[] = {"efficiency", "computation",
#define X(member, words) words,
                                        DIGEST_EFFICIENCIES(X)
#undef X
    };
    enum { SHARES = G_N_ELEMENTS(names), PLOTTED = 5 };
    document_add(document, PART_HEADING, "%s scaling, and POP's efficiencies",
                 scaling->is_weak ? "Weak" : "Strong");
    plot_time(document, scaling);
    struct document_part *plot = document_add(document, PART_CURVES, "Efficiencies");
    struct document_part *table = document_add(document, PART_TABLE, "rrrrrrrrrr");
    plot->is_share = true;
    part_add_row(table, "ranks", "time", "speed-up", "efficiency", "comput.", "parallel", "balance",
                 "commun.", "serial.", "transfer", NULL);
    GArray *curves[PLOTTED];
    for (int index = 0; index < PLOTTED; index++)
        curves[index] = part_add_curve(plot, names[index], false);
    FOR_EACH_IN (const struct run_size, size, scaling->sizes) {
        double shares[SHARES] = {size->efficiency, size->computation,
#define X(member, words) size->pop.member,
                                 DIGEST_EFFICIENCIES(X)
#undef X
        };
        part_add_row(table, number_text(size->ranks).text, seconds_text(size->seconds).text, NULL);
        part_add_cell(table, "%.2f", size->speedup);
        for (int index = 0; index < SHARES; index++) {
            part_add_cell(table, "%s",
                          isnan(shares[index]) ? "-" : percent_text(shares[index]).text);
            if (index < PLOTTED)
                add_point(curves[index], size->ranks, shares[index]);
        }
    }
}

static void list_limits(struct document *document, const struct scaling *scaling)
{
    if (!is_limiting(scaling, limit_at(scaling, 0)))
        return;
    const struct run_size *last = scaling_largest(scaling);
    document_add(document, PART_HEADING, "What limits it (time that each adds to the run)");
    struct document_part *plot =
        document_add(document, PART_CURVES, "Time that each adds to the run");
    struct document_part *table =
        document_add(document, PART_TABLE, "%s", scaling->predicted_ranks ? "rrrrll" : "rrrl");
    part_add_cell(table, "lost on %s", number_text(last->ranks).text);
    part_add_cell(table, "on %s", number_text(scaling_size(scaling, 0)->ranks).text);
    part_add_cell(table, "on %s", number_text(last->ranks).text);
    if (scaling->predicted_ranks) {
        part_add_cell(table, "~on %s", number_text(scaling->predicted_ranks).text);
        part_add_cell(table, "law");
    }
    part_add_cell(table, "function");
    for (unsigned index = 0; index < MOST_ROWS && is_limiting(scaling, limit_at(scaling, index));
         index++) {
        const struct limit *limit = limit_at(scaling, index);
        g_autofree char *name = name_of(limit->member);
        g_autofree char *law = limit->laws ? law_text((const struct law *)limit->laws->data) : NULL;
        part_add_row(table, seconds_text(limit->lost_seconds).text,
                     seconds_text(limit->costs[0]).text,
                     seconds_text(limit->costs[scaling->sizes->len - 1]).text, NULL);
        if (law)
            part_add_row(table, seconds_text(limit_forecast(limit, scaling->predicted_ranks)).text,
                         law, NULL);
        part_add_row(table, name, NULL);
        GArray *points = index < MOST_CURVES ? part_add_curve(plot, name, false) : NULL;
        for (unsigned size = 0; points && size < scaling->sizes->len; size++)
            add_point(points, scaling_size(scaling, size)->ranks, limit->costs[size]);
    }
}

/* The useful time on all ranks stays about the same in strong scaling, and that on one in weak. */
static void note_wrong_kind(struct document *document, const struct scaling *scaling)
{
    const struct run_size *last = scaling_largest(scaling);
    double growth = (double)last->ranks / scaling_size(scaling, 0)->ranks;
    double off = log(last->computation) / log(growth) * (scaling->is_weak ? 1 : -1);
    if (off > 0.75)
        document_note(document, scaling->is_weak
                                    ? "The work of a rank shrinks as ranks are added. If the "
                                      "problem's size is fixed, leave out --weak."
                                    : "The work of a rank stays about the same as ranks are added. "
                                      "If the problem grows with them, give --weak.");
}

struct document *explain_scaling(const struct scaling *scaling, const GPtrArray *warnings)
{
    struct document *document = document_create(
        g_strconcat("Waitline scaling: ", program_of(scaling->roster), NULL), headline_of(scaling));
    if (scaling->predicted_ranks)
        tell_forecast(document, scaling);
    list_sizes(document, scaling);
    list_limits(document, scaling);
    tell_energy_scaling(document, scaling);
    note_wrong_kind(document, scaling);
    const struct digest *first = roster_digest(scaling->roster, 0);
    FOR_EACH (const struct digest, digest, scaling->roster->digests) {
        if (!digest->has_critical_path)
            document_note(document, "Without a whole trace of each run, what a function adds is "
                                    "estimated from its spread over the ranks.");
        if (first->steps && digest->steps && first->steps != digest->steps)
            document_note(document, "The runs have different counts of steps, and their times are "
                                    "not scaled for that.");
    }
    note_conditions(document, scaling->roster,
                    1 << CONDITION_HOSTS | scaling->is_weak << CONDITION_ARGUMENTS, warnings);
    return document;
}
