#include "analyzer/present/energy_text.h"

#include <math.h>

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/energy.h"
#include "analyzer/present/html_page.h"
#include "analyzer/present/layout.h"

enum { MOST_NODES = 8 };

/* NULL if that would only be "not measured". */
static char *paragraph_of(const struct analysis *analysis, const struct energy *energy)
{
    g_autofree char *brief = energy_brief(energy);
    g_autofree char *remarks = energy_remarks(analysis, energy);
    return *remarks ? g_strdup_printf("%s. %s", brief, remarks) : NULL;
}

/* The measured ones, with the most energy first; none if the run has only one. */
static GArray *rank_nodes(const struct energy *energy)
{
    GArray *ranking = LIST_OF(ranked);
    FOR_EACH_IN (const struct node_energy, own, energy->nodes)
        if (energy->nodes->len > 1 && !isnan(own->sum.joules))
            g_array_append_vals(ranking, &(struct ranked){own, own->sum.joules, own->node->host},
                                1);
    rankings_sort(ranking);
    return ranking;
}

static const struct node_energy *ranked_node(const GArray *ranking, unsigned place)
{
    return g_array_index(ranking, struct ranked, place).item;
}

static struct phrase waiting_text(const struct energy_sum *sum)
{
    return isnan(sum->waiting_joules) ? (struct phrase){"-"}
                                      : percent_text(sum->waiting_joules / sum->joules);
}

static void append_nodes(GString *text, const struct energy *energy, size_t columns)
{
    g_autoptr(GArray) ranking = rank_nodes(energy);
    g_autofree char *indent = g_strnfill(columns, ' ');
    struct table table;
    table_init(&table, "rrrl");
    if (ranking->len)
        table_add(&table, "energy", "mean power", "waiting", "node");
    for (unsigned place = 0; place < MIN(ranking->len, MOST_NODES); place++) {
        const struct node_energy *own = ranked_node(ranking, place);
        table_add(&table, joules_text(own->sum.joules).text,
                  watts_text(energy_watts(&own->sum)).text, waiting_text(&own->sum).text,
                  own->node->host);
    }
    table_finish(&table, text, indent);
    if (ranking->len > MOST_NODES)
        g_string_append_printf(text, "%s--table energy also has the %s.\n", indent,
                               count_of(ranking->len - MOST_NODES, "other node").text);
}

void append_energy(GString *text, const char *lead, const struct analysis *analysis)
{
    if (!analysis->run->is_ours)
        return;
    g_autoptr(Energy) energy = energy_of(analysis);
    g_autofree char *paragraph = paragraph_of(analysis, energy);
    append_paragraph(text, lead, paragraph ? paragraph : "not measured");
    append_nodes(text, energy, strlen(lead));
}

void append_energy_section(GString *text, const struct analysis *analysis)
{
    g_autoptr(Energy) energy = energy_of(analysis);
    g_autofree char *paragraph = paragraph_of(analysis, energy);
    if (!paragraph)
        return;
    append_paragraph(g_string_append(text, "\nEnergy\n"), "  ", capitalised(paragraph));
    append_nodes(text, energy, 2);
}

void append_energy_html(GString *html, const struct analysis *analysis)
{
    g_autoptr(Energy) energy = energy_of(analysis);
    g_autofree char *paragraph = paragraph_of(analysis, energy);
    if (!paragraph)
        return;
    html_append(html, "<section id=\"energy\"><h2>Energy</h2><p>%s</p>", capitalised(paragraph));
    g_autoptr(GArray) ranking = rank_nodes(energy);
    if (ranking->len)
        html_append(html, "<table><tr><th>Node</th><th>Energy</th><th>Mean power</th>"
                          "<th>Waiting (estimate)</th></tr>");
    for (unsigned place = 0; place < MIN(ranking->len, MOST_NODES); place++) {
        const struct node_energy *own = ranked_node(ranking, place);
        html_append(html, "<tr><td>%s</td><td>%s</td><td>%s</td><td>%s</td></tr>", own->node->host,
                    joules_text(own->sum.joules).text, watts_text(energy_watts(&own->sum)).text,
                    waiting_text(&own->sum).text);
    }
    if (ranking->len)
        html_append(html, "</table>");
    if (ranking->len > MOST_NODES)
        html_append(html, "<p class=\"hint\">waitline analyze --table energy also has the %s.</p>",
                    count_of(ranking->len - MOST_NODES, "other node").text);
    html_append(html, "</section>\n");
}
