#include "analyzer/present/report_text.h"

#include "analyzer/explain/headline.h"
#include "analyzer/explain/verdict.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/energy_text.h"
#include "analyzer/present/layout.h"
#include "analyzer/present/text.h"

enum { BAR_COLUMNS = 40 };

static void append_facts(GString *text, const GArray *facts)
{
    struct table table;
    table_init(&table, "ll");
    FOR_EACH_IN (const struct fact, fact, facts)
        table_add(&table, fact->label, fact->value);
    table_finish(&table, text, "  ");
}

static void append_shares(GString *text, const struct analysis *analysis)
{
    struct table table;
    table_init(&table, "lrrl");
    for (int share = 0; share < SHARE_COUNT; share++) {
        double fraction = share_of_run(analysis, analysis->breakdown.all.shares[share]);
        g_autofree char *bar = g_strnfill((size_t)(fraction * BAR_COLUMNS + 0.5), '#');
        if (share_label(analysis, share) && !share_is_measured(analysis, share))
            table_add(&table, share_label(analysis, share), "", "", "not measured");
        else if (share_label(analysis, share))
            table_add(&table, share_label(analysis, share),
                      seconds_text(analysis->breakdown.all.shares[share]).text,
                      percent_text(fraction).text, bar);
    }
    table_finish(&table, text, "  ");
}

GString *report_text(const struct explanation *explanation, const struct overview *overview)
{
    const struct analysis *analysis = explanation->analysis;
    GString *text = g_string_new("");
    g_autofree char *headline = explain_headline(analysis);
    append_paragraph(text, "", headline);
    append_facts(g_string_append_c(text, '\n'), overview->facts);
    g_string_append_printf(text, "\n%s\n", overview->verdict);
    append_shares(text, analysis);
    g_autofree char *efficiency = efficiency_text(analysis);
    append_paragraph(text, "  Efficiency: ", efficiency);
    append_findings(text, explanation);
    for (const struct panel *panel = overview->panels; panel < overview->panels + PANEL_COUNT;
         panel++) {
        if (!panel_is_shown(panel))
            continue;
        g_string_append_printf(text, "\n%s\n", panel->title);
        append_facts(text, panel->facts);
        if (!panel->facts->len)
            append_paragraph(text, "  ", panel->absence);
        if (panel->footnote)
            append_paragraph(text, "  ", panel->footnote);
        FOR_EACH (const char, advice, panel->advice)
            append_paragraph(text, "  > ", advice);
    }
    append_energy_section(text, analysis);
    append_notes(text, explanation);
    return text;
}
