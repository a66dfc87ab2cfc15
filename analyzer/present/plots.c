#include "analyzer/present/plots.h"

#include <math.h>

#include "analyzer/explain/words.h"
#include "analyzer/present/html_page.h"

enum { WIDTH = 560, HEIGHT = 260, LEFT = 62, RIGHT = 24, TOP = 12, BOTTOM = 36, MOST_TICKS = 8 };

static const char *const inks[] = {"compute", "waiting", "io", "mpi", "tool", "mark"};

/* Ranks and seconds are on logarithmic axes. */
struct axes {
    bool is_share;
    double x_range[2];
    double y_range[2];
};

static double y_scaled(const struct axes *axes, double y)
{
    return axes->is_share ? y : log10(y);
}

static double x_place(const struct axes *axes, double x)
{
    return LEFT + (WIDTH - LEFT - RIGHT) * (log2(x) - axes->x_range[0]) /
                      (axes->x_range[1] - axes->x_range[0]);
}

static double y_place(const struct axes *axes, double y)
{
    double share = (y_scaled(axes, y) - axes->y_range[0]) / (axes->y_range[1] - axes->y_range[0]);
    return HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * (share > 0 ? share : 0);
}

static struct phrase value_text(const struct axes *axes, double y)
{
    return axes->is_share ? percent_text(y) : seconds_text(y);
}

static struct axes fit_axes(const struct document_part *plot)
{
    enum { MOST_DECADES = 4 };
    struct axes axes = {plot->is_share, {INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    FOR_EACH_IN (const struct curve, curve, plot->curves)
        FOR_EACH_IN (const struct plot_point, point, curve->points) {
            axes.x_range[0] = fmin(axes.x_range[0], log2(point->x));
            axes.x_range[1] = fmax(axes.x_range[1], log2(point->x));
            axes.y_range[0] = fmin(axes.y_range[0], y_scaled(&axes, fmax(point->y, 1e-9)));
            axes.y_range[1] =
                fmax(axes.y_range[1], y_scaled(&axes, fmax(fmax(point->y, point->most), 1e-9)));
        }
    axes.x_range[1] = fmax(axes.x_range[1], axes.x_range[0] + 1e-9);
    axes.y_range[1] =
        plot->is_share ? fmax(ceil(4 * axes.y_range[1]) / 4, 1) : floor(axes.y_range[1]) + 1;
    axes.y_range[0] =
        plot->is_share ? 0 : fmax(floor(axes.y_range[0]), axes.y_range[1] - MOST_DECADES);
    return axes;
}

static void append_axes(GString *html, const struct axes *axes, const struct document_part *plot)
{
    int lines = axes->is_share ? 4 : (int)(axes->y_range[1] - axes->y_range[0]);
    for (int line = 0; line <= lines; line++) {
        double y = axes->y_range[0] + (axes->y_range[1] - axes->y_range[0]) * line / lines;
        y = axes->is_share ? y : pow(10, y);
        html_append(html,
                    "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" "
                    "text-anchor=\"end\">%s</text>",
                    LEFT, y_place(axes, y), WIDTH - RIGHT, LEFT - 6, y_place(axes, y) + 4,
                    value_text(axes, y).text);
    }
    double free_from = 0;
    FOR_EACH_IN (const struct curve, curve, plot->curves)
        FOR_EACH_IN (const struct plot_point, point, curve->points)
            if (x_place(axes, point->x) >= free_from) {
                html_append(html, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>",
                            x_place(axes, point->x), HEIGHT - BOTTOM + 16,
                            number_text((uint64_t)point->x).text);
                free_from = x_place(axes, point->x) + (double)WIDTH / MOST_TICKS / 1.5;
            }
    html_append(html, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">ranks</text>",
                (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 4);
}

static void append_curve(GString *html, const struct axes *axes, const struct curve *curve,
                         const char *ink)
{
    html_append(html, "<g style=\"color:var(--%s)\"><polyline class=\"%s\" points=\"", ink,
                curve->is_dashed ? "dashed" : "solid");
    FOR_EACH_IN (const struct plot_point, point, curve->points)
        html_append(html, "%.1f,%.1f ", x_place(axes, point->x), y_place(axes, point->y));
    html_append(html, "\"/>");
    FOR_EACH_IN (const struct plot_point, point, curve->points) {
        double x = x_place(axes, point->x);
        if (point->most > point->least)
            html_append(html, "<path class=\"range\" d=\"M%.1f %.1fV%.1f\"/>", x,
                        y_place(axes, point->least), y_place(axes, point->most));
        html_append(html,
                    "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\"><title>%s, %s: %s</title></circle>",
                    x, y_place(axes, point->y), curve->is_dashed ? 2 : 4, curve->name,
                    count_of((uint64_t)point->x, "rank").text, value_text(axes, point->y).text);
    }
    html_append(html, "</g>\n");
}

static void append_curves(GString *html, const struct document_part *plot)
{
    struct axes axes = fit_axes(plot);
    html_append(html, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">", WIDTH, HEIGHT,
                plot->text);
    append_axes(html, &axes, plot);
    size_t index = 0;
    FOR_EACH_IN (const struct curve, curve, plot->curves)
        append_curve(html, &axes, curve, inks[index++ % G_N_ELEMENTS(inks)]);
    html_append(html, "</svg><ul class=\"legend\">");
    index = 0;
    FOR_EACH_IN (const struct curve, curve, plot->curves)
        html_append(html, "<li><i style=\"background:var(--%s)\"></i>%s</li>",
                    inks[index++ % G_N_ELEMENTS(inks)], curve->name);
    html_append(html, "</ul>");
}

/* From a line in the middle: what is negative goes to the left. */
static void append_bars(GString *html, const struct document_part *plot)
{
    double most = 1e-12;
    FOR_EACH_IN (const struct curve, bar, plot->curves)
        most = fmax(most, fabs(g_array_index(bar->points, struct plot_point, 0).y));
    FOR_EACH_IN (const struct curve, bar, plot->curves) {
        double y = g_array_index(bar->points, struct plot_point, 0).y;
        html_append(html,
                    "<div class=\"row\"><span class=\"name\">%s</span><span class=\"meter signed\">"
                    "<span class=\"%s\" style=\"margin-left:%.1f%%;width:%.1f%%\"></span></span>"
                    "<span class=\"value\">%s%s</span></div>\n",
                    bar->name, y > 0 ? "waiting" : "compute", 50 + 50 * fmin(y, 0) / most,
                    50 * fabs(y) / most, y > 0 ? "+" : "", seconds_text(y).text);
    }
}

void plot_append(GString *html, const struct document_part *plot)
{
    if (!plot->curves->len)
        return;
    html_append(html, "<figure><figcaption>%s</figcaption>", plot->text);
    (plot->kind == PART_BARS ? append_bars : append_curves)(html, plot);
    html_append(html, "</figure>\n");
}
