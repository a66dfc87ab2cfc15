#include "analyzer/present/prediction.h"

#include "analyzer/present/json_values.h"
#include "analyzer/present/layout.h"
#include "analyzer/present/text.h"

GString *prediction_text(const struct explanation *explanation)
{
    GString *text = g_string_new("");
    append_paragraph(text, "", explanation->outlook->str);
    append_notes(text, explanation);
    return text;
}

void prediction_write_json(FILE *out, const void *data)
{
    const struct explanation *explanation = data;
    g_autofree char *outlook = g_utf8_make_valid(explanation->outlook->str, -1);
    json_t *answer =
        json_pack("{si ss so so so so}", "format_version", JSON_FORMAT_VERSION, "outlook", outlook,
                  "measured_seconds", json_figure(explanation->measured_seconds),
                  "predicted_seconds", json_figure(explanation->predicted_seconds), "gain_seconds",
                  json_figure(explanation->measured_seconds - explanation->predicted_seconds),
                  "notes", json_strings(explanation->notes.all));
    json_dumpf(answer, out, JSON_STYLE | JSON_INDENT(2));
    fputc('\n', out);
    json_decref(answer);
}
