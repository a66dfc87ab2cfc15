#include "runtime/writer/hosts.h"

static struct host *find(const GPtrArray *hosts, const struct process_record *process)
{
    /* Ranks come host by host as a rule, so the search starts at the end. */
    for (unsigned index = hosts->len; index-- > 0;) {
        struct host *host = hosts->pdata[index];
        if (*process->boot_id ? g_str_equal(host->boot_id, process->boot_id)
                              : g_str_equal(host->name, process->host))
            return host;
    }
    return NULL;
}

struct host *hosts_note(GPtrArray *hosts, const struct summary *summary)
{
    const struct process_record *process = summary->process;
    struct host *host = find(hosts, process);
    if (!host) {
        host = g_new(struct host, 1);
        *host = (struct host){hosts->len,     g_strdup(process->host), g_strdup(process->boot_id),
                              process->start, process->start,          0};
        g_ptr_array_add(hosts, host);
    }
    if (process->start.ticks < host->first.ticks)
        host->first = process->start;
    if (process->readings[process->latest].ticks > host->last.ticks)
        host->last = process->readings[process->latest];
    host->end_ticks = MAX(host->end_ticks, summary_end_ticks(summary));
    return host;
}

void host_destroy(void *host)
{
    g_free(((struct host *)host)->name);
    g_free(((struct host *)host)->boot_id);
    g_free(host);
}

int64_t host_offset(const GPtrArray *hosts, const struct host *host, uint64_t ticks)
{
    const struct host *reference = hosts->pdata[0];
    if (host == reference)
        return 0;
    double seconds =
        (double)(int64_t)(host->first.wall_ns - reference->first.wall_ns) / 1e9 +
        (double)(ticks - host->first.ticks) / ticks_per_second(host->first, host->last);
    double reference_ticks = seconds * ticks_per_second(reference->first, reference->last);
    return (int64_t)(reference->first.ticks + (int64_t)CLAMP(reference_ticks, -1e18, 1e18) - ticks);
}
