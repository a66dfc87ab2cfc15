#include "analyzer/explain/advice.h"

#include "analyzer/explain/words.h"

/*
 * A piece of advice is the gauge's value as a percentage, the finding, its subject, and the remedy.
 */
static const struct {
    enum panel_topic panel;
    enum gauge gauge;
    double threshold;
    const char *finding;
    const char *remedy;
} rules[] = {
    {PANEL_CPU, GAUGE_MEMORY_ACCESS, 0.5, "of the computing time goes to memory access, most in",
     "Check its access order, and whether its data fits the cache."},
    {PANEL_CPU, GAUGE_SCALAR, 0.3, "of the computing time goes to scalar arithmetic, most in",
     "See the compiler's vectorisation report for its loops."},
    {PANEL_MPI, GAUGE_WAITING, 0.1, "of the time is spent waiting in MPI, most in",
     "The metric \"waiting caused directly\" shows for what."},
    {PANEL_MPI, GAUGE_TRANSFER, 0.2, "of the time is in MPI and is no waiting, most in",
     "Send less, or overlap it with work."},
    {PANEL_MPI, GAUGE_SMALL_MESSAGES, 0.8,
     "of the messages are 1 KiB or less, and most are sent by", "Combine them."},
    {PANEL_IO, GAUGE_IO, 0.1, "of the time goes to I/O, most to",
     "Move less data, or overlap it with work."},
    {PANEL_IO, GAUGE_SMALL_ACCESSES, 0.8, "of the reads and writes are 4 KiB or less in",
     "Use a larger buffer."},
    {PANEL_THREADS, GAUGE_BARRIERS, 0.2,
     "of the threads' time in parallel regions is spent at barriers, most at",
     "Even out the work before it."},
    {PANEL_THREADS, GAUGE_IDLE_THREADS, 0.3,
     "of the threads' time is idle, most while the main thread is in",
     "Parallelise it, or use fewer threads."},
    {PANEL_MEMORY, GAUGE_NODE_MEMORY, 0.8,
     "of a node's memory is in use at the ranks' peaks, most by", "Use fewer ranks on each node."},
    {PANEL_MEMORY, GAUGE_UNEVEN_MEMORY, 0.5, "more memory than the mean peak is used by",
     "Look for data that only it holds."},
};

void advise(const struct reading_of_gauge gauges[GAUGE_COUNT], enum panel_topic panel,
            GPtrArray *advice)
{
    for (size_t index = 0; index < G_N_ELEMENTS(rules); index++) {
        const struct reading_of_gauge *gauge = &gauges[rules[index].gauge];
        if (rules[index].panel == panel && gauge->subject && gauge->value >= rules[index].threshold)
            g_ptr_array_add(advice, g_strdup_printf("%s %s %s. %s", percent_text(gauge->value).text,
                                                    rules[index].finding, gauge->subject,
                                                    rules[index].remedy));
    }
}
