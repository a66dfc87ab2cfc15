#include "analyzer/explain/energy.h"

#include <math.h>

/* A doubt about less of the whole is not told. */
static const double NOTABLE_DOUBT = 0.02;

static const char *const part_words[ENERGY_PARTS] = {"the whole node", "packages", "memory", "GPUs",
                                                     "the platform (psys)"};

static struct phrase with_prefix(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    size_t step = 0;
    for (; value >= 999.5 && step + 1 < G_N_ELEMENTS(prefixes); step++)
        value /= 1000;
    struct phrase phrase = {"-"};
    int decimals = value >= 99.95 || value == 0 ? 0 : value >= 9.995 ? 1 : 2;
    if (!isnan(value))
        g_snprintf(phrase.text, sizeof phrase.text, "%.*f %s%s", decimals, value, prefixes[step],
                   unit);
    return phrase;
}

struct phrase joules_text(double joules)
{
    return with_prefix(joules, "J");
}

struct phrase watts_text(double watts)
{
    return with_prefix(watts, "W");
}

char *energy_parts_text(uint32_t parts)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (int part = 0; part < ENERGY_PARTS; part++)
        if (parts & 1 << part)
            g_ptr_array_add(words, (char *)part_words[part]);
    return list_text(words);
}

char *energy_brief(const struct energy *energy)
{
    return energy->measured_nodes
               ? g_strdup_printf("%s, at a mean of %s", joules_text(energy->sum.joules).text,
                                 watts_text(energy_watts(&energy->sum)).text)
               : g_strdup("not measured");
}

static void tell_parts(GString *text, const struct energy_sum *sum, uint32_t parts)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (int part = 0; part < ENERGY_PARTS; part++)
        if (parts & 1 << part && !isnan(sum->part_joules[part]))
            g_ptr_array_add(words,
                            g_strdup_printf("%s (%s)",
                                            part == ENERGY_GPUS ? count_of(sum->gpus, "GPU").text
                                                                : part_words[part],
                                            joules_text(sum->part_joules[part]).text));
    g_autofree char *list = list_text(words);
    g_string_append(text, list);
}

static void tell_coverage(GString *text, const struct run *run, const struct energy *energy)
{
    const struct energy_sum *sum = &energy->sum;
    g_string_append(text, " It covers ");
    if (sum->parts == 1 << ENERGY_NODE) {
        g_string_append(text, "the whole of ");
    } else if (energy->is_uneven) {
        g_autofree char *parts = energy_parts_text(sum->parts);
        g_string_append_printf(text, "%s on ", parts);
    } else {
        tell_parts(text, sum, sum->parts);
        g_string_append(text, " on ");
    }
    if (energy->measured_nodes < energy->nodes->len)
        g_string_append_printf(text, "%s of the ", number_text(energy->measured_nodes).text);
    g_string_append_printf(text, "%s%s, with any other jobs there.",
                           count_of(energy->nodes->len, "node").text,
                           run_lacks_ranks(run) ? " with recorded ranks" : "");
    if (energy->is_uneven)
        g_string_append(text, " The nodes differ in what was measured; see --table energy.");
    uint32_t within = 0;
    for (int part = ENERGY_PACKAGES; part <= ENERGY_GPUS; part++)
        within |= (uint32_t)!isnan(sum->part_joules[part]) << part;
    if (sum->parts == 1 << ENERGY_NODE && within) {
        tell_parts(g_string_append(text, " That includes "), sum, within);
        g_string_append_c(text, '.');
    }
    if (!isnan(sum->part_joules[ENERGY_PLATFORM]))
        g_string_append_printf(text, " The platform's counter (psys), which is not added, has %s.",
                               joules_text(sum->part_joules[ENERGY_PLATFORM]).text);
    if (run->gaps.process_flags & PROCESS_PAUSED_ONCE)
        g_string_append(text, " It includes the time for which recording was paused.");
}

static void tell_lacks(GString *text, const struct energy *energy)
{
    static const char *const reasons[LACK_COUNT] = {
        [LACK_PERMISSION] =
            "this user has no permission to read the counters; ask an administrator",
        [LACK_LIBRARY] = "NVIDIA's libnvidia-ml.so.1 was not found",
        [LACK_SUPPORT] = "the device or its driver has no counter that can be used",
        [LACK_READINGS] = "the counters could not be read for most of the run",
        [LACK_TIME] = "the run is too short for the counters",
        [LACK_MOTION] = "the counters did not move",
    };
    for (int lack = 0; lack < LACK_COUNT; lack++) {
        uint32_t parts = 0;
        uint32_t nodes = 0;
        for (int part = 0; part < ENERGY_PARTS; part++) {
            parts |= (uint32_t)(energy->lacks[part][lack] > 0) << part;
            nodes = MAX(nodes, energy->lacks[part][lack]);
        }
        if (!parts)
            continue;
        g_autofree char *words =
            energy_parts_text(parts & 1 << ENERGY_NODE ? 1 << ENERGY_NODE : parts);
        g_string_append_printf(text, " Left out: %s%s",
                               parts == 1 << ENERGY_GPUS && energy->sum.gpus ? "other " : "",
                               words);
        if (energy->nodes->len > 1)
            g_string_append_printf(text, " on %s", count_of(nodes, "node").text);
        g_string_append_printf(text, ", since %s.", reasons[lack]);
    }
}

static void tell_doubts(GString *text, const struct energy *energy)
{
    double unread = 1 - energy->sum.read_share;
    if (energy->faults & ENERGY_RESET)
        g_string_append(text, " A counter was reset, or jumped.");
    if (energy->faults & ENERGY_MAY_HAVE_WRAPPED)
        g_string_append(text, " A counter went unread for so long that it may have wrapped.");
    if (unread >= NOTABLE_DOUBT || energy->faults & (ENERGY_RESET | ENERGY_MAY_HAVE_WRAPPED))
        g_string_append_printf(
            text, " Up to %s of the time has no reading, and is taken at the mean power.",
            percent_text(unread).text);
    if (energy->update_seconds >= NOTABLE_DOUBT * energy->sum.seconds)
        g_string_append_printf(text, " A counter moves only every %s, so it may be off by %s.",
                               seconds_text(energy->update_seconds).text,
                               percent_text(energy->update_seconds / energy->sum.seconds).text);
}

static void tell_waiting(GString *text, const struct run *run, const struct energy_sum *sum)
{
    if (!isnan(sum->waiting_joules))
        g_string_append_printf(text,
                               " An estimated %s (%s) went into waiting in MPI: each node's mean "
                               "power times its mean rank's waiting.",
                               percent_text(sum->waiting_joules / sum->joules).text,
                               joules_text(sum->waiting_joules).text);
    else if (run->uses_mpi)
        g_string_append(text, " The share spent waiting needs a whole trace.");
}

static bool has_counters(const struct run *run)
{
    FOR_EACH_IN (const struct metered_node, node, run->metered_nodes)
        if (node->counters->len)
            return true;
    return false;
}

char *energy_remarks(const struct analysis *analysis, const struct energy *energy)
{
    const struct run *run = analysis->run;
    if (selection_is_part(&run->selection))
        return g_strdup(has_counters(run) ? "It is kept only for the whole run." : "");
    GString *text = g_string_new("");
    if (energy->measured_nodes)
        tell_coverage(text, run, energy);
    tell_lacks(text, energy);
    if (energy->measured_nodes) {
        tell_doubts(text, energy);
        tell_waiting(text, run, &energy->sum);
    }
    return g_strchug(g_string_free(text, false));
}
