#include "analyzer/present/html.h"

#include <math.h>
#include <stdlib.h>

#include "analyzer/explain/headline.h"
#include "analyzer/explain/verdict.h"
#include "analyzer/explain/words.h"
#include "analyzer/present/energy_text.h"
#include "analyzer/present/explorer_data.h"
#include "analyzer/present/html_page.h"

extern const char report_explorer[];
extern const char report_script[];

static const char *const share_classes[SHARE_COUNT] = {"compute", "mpi", "waiting", "io", "tool"};

static void append_facts(GString *html, const GArray *facts)
{
    html_append(html, "<dl>");
    FOR_EACH_IN (const struct fact, fact, facts)
        html_append(html, "<div><dt>%s</dt><dd>%s</dd></div>", fact->label, fact->value);
    html_append(html, "</dl>\n");
}

static void append_shares(GString *html, const struct analysis *analysis)
{
    html_append(html, "<div class=\"bar\" role=\"img\" aria-label=\"Where the time went\">");
    for (int share = 0; share < SHARE_COUNT; share++)
        html_append(html, "<span class=\"%s\" style=\"width:%.2f%%\"></span>", share_classes[share],
                    100 * share_of_run(analysis, analysis->breakdown.all.shares[share]));
    html_append(html, "</div>\n<ul class=\"legend\">");
    for (int share = 0; share < SHARE_COUNT; share++)
        if (share_label(analysis, share) && !share_is_measured(analysis, share))
            html_append(html, "<li class=\"absent\">%s: not measured</li>",
                        share_label(analysis, share));
        else if (share_label(analysis, share))
            html_append(
                html, "<li><i class=\"%s\"></i>%s <b>%s</b> <small>%s</small></li>",
                share_classes[share], share_label(analysis, share),
                percent_text(share_of_run(analysis, analysis->breakdown.all.shares[share])).text,
                seconds_text(analysis->breakdown.all.shares[share]).text);
    html_append(html, "</ul>\n");
}

static void append_efficiency(GString *html, const struct analysis *analysis)
{
    const struct efficiency *efficiency = &analysis->breakdown.efficiency;
    const struct gpu_efficiency *gpu = &analysis->gpus.efficiency;
    const struct {
        const char *label;
        double value;
        const char *meaning;
        bool is_left_out;
    } figures[] = {
        {"Parallel efficiency", efficiency->parallel, "The mean thread's share of useful time"},
        {"OpenMP", efficiency->openmp, "What is left after threads wait or idle",
         isnan(efficiency->openmp)},
        {"MPI", efficiency->mpi, "Load balance times communication", isnan(efficiency->openmp)},
        {"Load balance", efficiency->load_balance,
         "The mean rank's time outside MPI, against the busiest rank's"},
        {"Communication", efficiency->communication, "Serialisation times transfer"},
        {"Serialisation", efficiency->serialisation,
         "What is left after ranks wait for each other in turn"},
        {"Transfer", efficiency->transfer, "What is left after moving data"},
        {"Offload", gpu->offload,
         "What is left of the hosts' time outside MPI after calls for GPUs", !analysis->gpus.ranks},
        {"GPU", gpu->parallel, "The mean GPU's share of time in kernels", !analysis->gpus.ranks},
    };
    if (isnan(efficiency->parallel))
        return;
    html_append(html, "<dl class=\"efficiency\">");
    for (size_t index = 0; index < G_N_ELEMENTS(figures); index++)
        if (!figures[index].is_left_out)
            html_append(html, "<div title=\"%s\"><dt>%s</dt><dd%s>%s</dd></div>",
                        figures[index].meaning, figures[index].label,
                        isnan(figures[index].value) ? " data-absent" : "",
                        isnan(figures[index].value) ? "not measured"
                                                    : percent_text(figures[index].value).text);
    html_append(html, "</dl>\n");
}

static void append_findings(GString *html, const struct explanation *explanation)
{
    if (!explanation->outlook->len && !explanation->findings->len)
        return;
    html_append(html, "<section id=\"findings\"><h2>Findings</h2>\n");
    if (explanation->outlook->len)
        html_append(html, "<p>%s</p>", explanation->outlook->str);
    html_append(html, "<ol>");
    for (unsigned index = 0; index < explanation->findings->len; index++) {
        const struct finding *finding = explanation->findings->pdata[index];
        html_append(html, "<li><b>%s</b> ", finding->headline);
        FOR_EACH (const char, detail, finding->details)
            html_append(html, "%s ", detail);
        html_append(html,
                    "<span class=\"step\">%s <a href=\"#calls\" "
                    "data-finding=\"%u\">Evidence</a></span></li>\n",
                    finding->next_step ? finding->next_step : "", index);
    }
    html_append(html, "</ol></section>\n");
}

static void append_panels(GString *html, const struct overview *overview)
{
    html_append(html, "<div class=\"panels\">\n");
    for (const struct panel *panel = overview->panels; panel < overview->panels + PANEL_COUNT;
         panel++) {
        if (!panel_is_shown(panel))
            continue;
        html_append(html, "<section><h2>%s</h2>", panel->title);
        if (panel->facts->len)
            append_facts(html, panel->facts);
        else
            html_append(html, "<p class=\"absent\">%s</p>", panel->absence);
        if (panel->footnote)
            html_append(html, "<p class=\"hint\">%s</p>", panel->footnote);
        FOR_EACH (const char, advice, panel->advice)
            html_append(html, "<p class=\"advice\">%s</p>", advice);
        html_append(html, "</section>\n");
    }
    html_append(html, "</div>\n");
}

static void append_notes(GString *html, const struct explanation *explanation)
{
    if (!explanation->notes.all->len)
        return;
    html_append(html, "<section id=\"notes\"><h2>Notes</h2><ul>");
    FOR_EACH (const char, note, explanation->notes.all)
        html_append(html, "<li>%s</li>", note);
    html_append(html, "</ul></section>\n");
}

/* In JSON a "<" can only stand inside a string, where this escape means the same. */
static int append_json_piece(const char *piece, size_t size, void *html)
{
    for (size_t index = 0; index < size; index++)
        if (piece[index] == '<')
            g_string_append(html, "\\u003c");
        else
            g_string_append_c((GString *)html, piece[index]);
    return 0;
}

GString *report_html(const struct explorer *explorer, const struct overview *overview)
{
    const struct explanation *explanation = explorer->explanation;
    const struct analysis *analysis = explanation->analysis;
    g_autofree char *title = g_strconcat(analysis->run->program, ": Waitline report", NULL);
    GString *html = html_begin(title, explorer->options.is_live
                                          ? "; script-src 'unsafe-inline'; connect-src 'self'"
                                          : "; script-src 'unsafe-inline'");
    g_autofree char *headline = explain_headline(analysis);
    html_append(html,
                "<header><div><p class=\"brand\">Waitline report</p><h1>%s</h1><p "
                "class=\"headline\">%s</p>\n",
                overview->verdict, headline);
    append_shares(html, analysis);
    if (!analysis_is_serial(analysis))
        append_efficiency(html, analysis);
    html_append(html, "</div>\n");
    append_facts(html, overview->facts);
    html_append(html, "</header>\n");
    append_findings(html, explanation);
    append_panels(html, overview);
    append_energy_html(html, analysis);
    append_notes(html, explanation);
    g_string_append(html, report_explorer);
    html_append(html, "<footer>Waitline %s.%s%s</footer></main>\n", VERSION,
                analysis->breakdown.has_teams   ? " The bar's times are the mean thread's."
                : analysis->run->rank_count > 1 ? " The bar's times are the mean rank's."
                                                : "",
                analysis->run->uses_mpi ? " The bar leaves out MPI_Init and MPI_Finalize." : "");
    g_string_append(html, "<script type=\"application/json\" id=\"data\">");
    json_t *data = explorer_data_json(explorer);
    json_dump_callback(data, append_json_piece, html, EXPLORER_STYLE);
    json_decref(data);
    g_string_append_printf(
        html, "</script>\n<script>\n\"use strict\";\n%s</script></body></html>\n", report_script);
    return html;
}
