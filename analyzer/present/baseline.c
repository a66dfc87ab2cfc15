#include "analyzer/present/baseline.h"

#include <math.h>
#include <sys/stat.h>

#include "analyzer/present/json_values.h"

#define FORMAT_NAME "waitline baseline"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    BASELINE_VERSION = 1,
    MOST_BYTES = 32 << 20,
    LINE_STYLE = JSON_REAL_PRECISION(7) | JSON_PRESERVE_ORDER
};

static const double MOST_FIGURE = 1e18;
static const char *const condition_keys[CONDITION_COUNT] = {"program", "arguments", "threads",
                                                            "hosts",   "recording", "window"};
static const char *const type_names[] = {
    [TYPE_USER] = "user", [TYPE_MPI] = "MPI",   [TYPE_OMP] = "OpenMP",
    [TYPE_IO] = "I/O",    [TYPE_TOOL] = "tool", [TYPE_GPU] = "GPU"};

/* Takes the value. One line for each keeps the file short, and its changes easy to read. */
static void append_line(GString *text, const char *before, json_t *value)
{
    g_autofree char *dump = json_dumps(value, LINE_STYLE);
    json_decref(value);
    g_string_append_printf(text, "%s%s", before, dump);
}

static json_t *facts_json(const struct digest *digest)
{
    json_t *segments = json_array();
    for (unsigned index = 0; index < digest->segment_count; index++)
        json_array_append_new(segments, json_figure(digest->segments[index]));
    json_t *facts = json_pack(
        "{si sf sf so sb sb sb so so so so}", "ranks", digest->ranks, "seconds", digest->seconds,
        "useful_seconds", digest->useful_seconds, "promised_seconds",
        json_figure(digest->promised_seconds), "has_critical_path", digest->has_critical_path,
        "has_estimates", digest->has_estimates, "is_pruned", digest->is_pruned, "steps",
        json_count(digest->steps), "segments", segments, "loop_seconds",
        json_figure(digest->loop_seconds), "awake_share", json_figure(digest->awake_share));
    for (int condition = 0; condition < CONDITION_COUNT; condition++)
        json_object_set_new(facts, condition_keys[condition],
                            json_string(digest->conditions[condition]));
#define X(member, words) \
    json_object_set_new(facts, #member, json_figure(digest->efficiency.member));
    DIGEST_EFFICIENCIES(X)
#undef X
    const struct energy_use *energy = &digest->energy;
    if (energy->parts)
        json_object_set_new(facts, "energy",
                            json_pack("{si sb si si sf sf}", "parts", energy->parts, "is_whole",
                                      energy->is_whole, "nodes", energy->nodes, "gpus",
                                      energy->gpus, "joules", energy->joules, "seconds",
                                      energy->seconds));
    return facts;
}

static json_t *function_json(const struct digest_function *function)
{
    json_t *callers = json_array();
    for (int index = 0; index < DIGEST_CALLERS && function->callers[index].share > 0; index++)
        json_array_append_new(callers, json_pack("[i f]", function->callers[index].function,
                                                 function->callers[index].share));
    const struct figures *own = &function->figures;
    return json_pack("[s s s s i s b b f f f f f f i o]", function->name,
                     g_str_equal(function->stem, function->name) ? "" : function->stem,
                     g_str_equal(function->full_name, function->name) ? "" : function->full_name,
                     function->file, function->line, type_names[function->type], function->can_wait,
                     function->is_throttled, own->visits, own->mean, own->least, own->busy_mean,
                     own->busy_most, own->critical, own->busiest_rank, callers);
}

GString *baseline_text(const GPtrArray *digests)
{
    GString *text = g_string_new("");
    g_string_printf(text, "{\"format\": \"" FORMAT_NAME "\", \"format_version\": %d, \"runs\": [",
                    BASELINE_VERSION);
    FOR_EACH (const struct digest, digest, digests) {
        append_line(text, digest == digests->pdata[0] ? "\n{\"facts\": " : ",\n{\"facts\": ",
                    facts_json(digest));
        g_string_append(text, ",\n \"findings\": [");
        FOR_EACH_IN (const struct digest_finding, finding, digest->findings)
            append_line(text, (const char *)finding == digest->findings->data ? "\n  " : ",\n  ",
                        json_pack("[s s o o]", finding->kind, finding->headline,
                                  json_strings(finding->functions),
                                  json_figure(finding->gain_seconds)));
        g_string_append(text, "],\n \"functions\": [");
        FOR_EACH_IN (const struct digest_function, function, digest->functions)
            append_line(text, function == digest_function(digest, 0) ? "\n  " : ",\n  ",
                        function_json(function));
        g_string_append(text, "]}");
    }
    return g_string_append(text, "]}\n");
}

static double figure_of(const json_t *value)
{
    return json_is_number(value) && fabs(json_number_value(value)) < MOST_FIGURE
               ? json_number_value(value)
               : NAN;
}

static bool are_sound(const double *figures, size_t count)
{
    bool is_sound = true;
    for (size_t index = 0; index < count; index++)
        is_sound &= figures[index] >= 0 && figures[index] < MOST_FIGURE;
    return is_sound;
}

static bool read_energy(struct energy_use *energy, json_t *json)
{
    int is_whole;
    if (!json)
        return true;
    if (json_unpack(json, "{si sb si si sF sF}", "parts", &energy->parts, "is_whole", &is_whole,
                    "nodes", &energy->nodes, "gpus", &energy->gpus, "joules", &energy->joules,
                    "seconds", &energy->seconds))
        return false;
    energy->is_whole = is_whole;
    return energy->parts && energy->parts < 1 << ENERGY_PARTS && energy->joules >= 1e-9 &&
           energy->seconds >= 1e-9 && are_sound((double[]){energy->joules, energy->seconds}, 2);
}

static bool read_facts(struct digest *digest, json_t *facts)
{
    int ranks, has_critical_path, has_estimates, is_pruned;
    json_int_t steps;
    if (json_unpack(facts, "{si sF sF sb sb sb sI}", "ranks", &ranks, "seconds", &digest->seconds,
                    "useful_seconds", &digest->useful_seconds, "has_critical_path",
                    &has_critical_path, "has_estimates", &has_estimates, "is_pruned", &is_pruned,
                    "steps", &steps))
        return false;
    digest->ranks = ranks;
    digest->steps = steps;
    digest->has_critical_path = has_critical_path;
    digest->has_estimates = has_estimates;
    digest->is_pruned = is_pruned;
    digest->promised_seconds = figure_of(json_object_get(facts, "promised_seconds"));
    digest->loop_seconds = figure_of(json_object_get(facts, "loop_seconds"));
    digest->awake_share = figure_of(json_object_get(facts, "awake_share"));
    const json_t *segments = json_object_get(facts, "segments");
    digest->segment_count = MIN(json_array_size(segments), DIGEST_SEGMENTS);
    for (unsigned index = 0; index < digest->segment_count; index++)
        digest->segments[index] = figure_of(json_array_get(segments, index));
#define X(member, words) digest->efficiency.member = figure_of(json_object_get(facts, #member));
    DIGEST_EFFICIENCIES(X)
#undef X
    for (int condition = 0; condition < CONDITION_COUNT; condition++)
        if (!(digest->conditions[condition] =
                  g_strdup(json_string_value(json_object_get(facts, condition_keys[condition])))))
            return false;
    return ranks > 0 && ranks <= MAX_RANKS && steps >= 0 && digest->seconds >= 1e-9 &&
           are_sound((double[]){digest->seconds, digest->useful_seconds}, 2) &&
           read_energy(&digest->energy, json_object_get(facts, "energy"));
}

static bool read_function(struct digest *digest, json_t *row, size_t count)
{
    struct digest_function function = {0};
    struct figures *own = &function.figures;
    const char *name, *stem, *full_name, *file, *type;
    int can_wait, is_throttled;
    json_t *callers;
    if (json_unpack(row, "[s s s s i s b b F F F F F F i o]", &name, &stem, &full_name, &file,
                    &function.line, &type, &can_wait, &is_throttled, &own->visits, &own->mean,
                    &own->least, &own->busy_mean, &own->busy_most, &own->critical,
                    &own->busiest_rank, &callers))
        return false;
    for (size_t index = 0; index < MIN(json_array_size(callers), DIGEST_CALLERS); index++) {
        struct digest_caller *caller = &function.callers[index];
        if (json_unpack(json_array_get(callers, index), "[i F]", &caller->function,
                        &caller->share) ||
            caller->function >= count || !are_sound(&caller->share, 1))
            return false;
    }
    while (function.type < TYPE_TOOL && !g_str_equal(type, type_names[function.type]))
        function.type++;
    function.name = g_strdup(name);
    function.stem = g_strdup(*stem ? stem : name);
    function.full_name = g_strdup(*full_name ? full_name : name);
    function.file = g_strdup(file);
    function.can_wait = can_wait;
    function.is_throttled = is_throttled;
    g_array_append_val(digest->functions, function);
    return g_str_equal(type, type_names[function.type]) &&
           are_sound((double[]){own->visits, own->mean, own->least, own->busy_mean, own->busy_most,
                                own->critical},
                     6);
}

static bool read_finding(struct digest *digest, json_t *row)
{
    const char *kind, *headline;
    json_t *names, *gain;
    if (json_unpack(row, "[s s o o]", &kind, &headline, &names, &gain))
        return false;
    struct digest_finding finding = {g_strdup(kind), g_strdup(headline),
                                     g_ptr_array_new_with_free_func(g_free), figure_of(gain)};
    for (size_t index = 0; index < json_array_size(names); index++)
        if (json_is_string(json_array_get(names, index)))
            g_ptr_array_add(finding.functions,
                            g_strdup(json_string_value(json_array_get(names, index))));
    g_array_append_val(digest->findings, finding);
    return true;
}

static bool read_run(struct digest *digest, json_t *run)
{
    json_t *functions = json_object_get(run, "functions");
    json_t *findings = json_object_get(run, "findings");
    bool is_sound = read_facts(digest, json_object_get(run, "facts")) &&
                    json_array_size(functions) &&
                    json_array_size(functions) <= MOST_BASELINE_FUNCTIONS * MOST_DEPTH &&
                    json_is_array(findings);
    for (size_t index = 0; is_sound && index < json_array_size(functions); index++)
        is_sound =
            read_function(digest, json_array_get(functions, index), json_array_size(functions));
    for (size_t index = 0; is_sound && index < json_array_size(findings); index++)
        is_sound = read_finding(digest, json_array_get(findings, index));
    return is_sound;
}

static bool read_runs(const char *path, json_t *root, GPtrArray *digests, GError **error)
{
    if (g_strcmp0(json_string_value(json_object_get(root, "format")), FORMAT_NAME))
        return fail(
            error, "%s is no experiment, and no baseline; `waitline diff --save` writes one", path);
    json_int_t version = json_integer_value(json_object_get(root, "format_version"));
    if (version != BASELINE_VERSION)
        return fail(error, "%s is a baseline of version %lld, and this Waitline reads version %d",
                    path, (long long)version, BASELINE_VERSION);
    json_t *runs = json_object_get(root, "runs");
    if (!json_array_size(runs) || json_array_size(runs) > MOST_RUNS)
        return fail(error, "the baseline %s must hold from 1 to %d runs", path, MOST_RUNS);
    for (size_t index = 0; index < json_array_size(runs); index++) {
        g_autoptr(Digest) digest = digest_create(path);
        if (!read_run(digest, json_array_get(runs, index)))
            return fail(error, "the baseline %s is damaged in its run %zu; save it again", path,
                        index + 1);
        g_ptr_array_add(digests, g_steal_pointer(&digest));
    }
    return true;
}

bool baseline_read(const char *path, GPtrArray *digests, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > MOST_BYTES)
        return fail(error, "%s is no experiment, and too large for a baseline", path);
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return false;
    size_t start = g_str_has_prefix(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t cause;
    json_t *root = json_loadb(bytes + start, size - start, 0, &cause);
    if (!root && strstr(bytes, FORMAT_NAME))
        return fail(error, "the baseline %s is damaged in line %d: %s", path, cause.line,
                    cause.text);
    bool is_read = read_runs(path, root, digests, error);
    json_decref(root);
    return is_read;
}
