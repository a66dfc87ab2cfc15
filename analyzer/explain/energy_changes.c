#include "analyzer/explain/energy_changes.h"

#include <math.h>

#include "analyzer/compare/energy_means.h"
#include "analyzer/explain/energy.h"

static char *coverage_text(const struct digest *digest)
{
    if (!digest->energy.parts)
        return g_strdup_printf("it was not measured in %s", digest->source);
    g_autofree char *parts = energy_parts_text(digest->energy.parts);
    return g_strdup_printf("%s covers %s%s", digest->source, parts,
                           digest->energy.is_whole ? "" : " only in part");
}

static void note_unlike(struct document *document, const struct roster *roster)
{
    const struct digest *model = NULL;
    FOR_EACH (const struct digest, digest, roster->digests)
        model = !model && digest->energy.parts ? digest : model;
    FOR_EACH (const struct digest, digest, model ? roster->digests : NULL) {
        if (digest == model || energy_uses_are_alike(&model->energy, &digest->energy))
            continue;
        g_autofree char *first = coverage_text(model);
        g_autofree char *second = coverage_text(digest);
        document_note(document, "Energy is not compared: %s, and %s.", first, second);
        return;
    }
}

static char *extent_text(const struct energy_use *use)
{
    return g_strconcat(count_of(use->nodes, "node").text, use->gpus ? " with " : NULL,
                       count_of(use->gpus, "GPU").text, NULL);
}

static void tell_spread(GString *text, const struct energy_mean *base,
                        const struct energy_mean *now)
{
    g_string_append_printf(text, " The runs took from %s to %s before, and from %s to %s now.",
                           joules_text(base->least_joules).text,
                           joules_text(base->most_joules).text, joules_text(now->least_joules).text,
                           joules_text(now->most_joules).text);
}

void tell_energy_difference(struct document *document, const struct difference *difference)
{
    const struct roster *roster = difference->roster;
    struct energy_mean base = energy_mean_of(roster, 0, difference->split);
    struct energy_mean now = energy_mean_of(roster, difference->split, roster->digests->len);
    if (isnan(base.joules)) {
        note_unlike(document, roster);
        return;
    }
    g_autofree char *parts = energy_parts_text(now.first->parts);
    g_autofree char *before = extent_text(base.first);
    g_autofree char *after = extent_text(now.first);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "Energy: %s against %s before, %s %s; a mean of %s against %s.",
                    joules_text(now.joules).text, joules_text(base.joules).text,
                    percent_text(fabs(now.joules / base.joules - 1)).text,
                    now.joules > base.joules ? "more" : "less", watts_text(now.watts).text,
                    watts_text(base.watts).text);
    g_string_append_printf(text, " It covers %s, on %s", parts, after);
    if (!g_str_equal(before, after))
        g_string_append_printf(text, " against %s before", before);
    g_string_append_printf(text, ", with any other jobs there, from start to exit: %s against %s.",
                           seconds_text(now.seconds).text, seconds_text(base.seconds).text);
    if (roster->digests->len > 2)
        tell_spread(text, &base, &now);
    document_add(document, PART_PARAGRAPH, "%s", text->str);
}

void tell_energy_scaling(struct document *document, const struct scaling *scaling)
{
    struct energy_mean first = energy_mean_at(scaling->roster, scaling_size(scaling, 0)->ranks);
    if (isnan(first.joules)) {
        note_unlike(document, scaling->roster);
        return;
    }
    g_autofree char *parts = energy_parts_text(first.first->parts);
    document_add(document, PART_HEADING, "Energy of %s, with any other jobs there", parts);
    struct document_part *table = document_add(document, PART_TABLE, "rrrrrl");
    part_add_row(table, "ranks", "energy", "ratio", "start to exit", "mean power", "on", NULL);
    FOR_EACH_IN (const struct run_size, size, scaling->sizes) {
        struct energy_mean mean = energy_mean_at(scaling->roster, size->ranks);
        g_autofree char *extent = extent_text(mean.first);
        part_add_row(table, number_text(size->ranks).text, joules_text(mean.joules).text, NULL);
        part_add_cell(table, "%.2f", mean.joules / first.joules);
        part_add_row(table, seconds_text(mean.seconds).text, watts_text(mean.watts).text, extent,
                     NULL);
    }
}
