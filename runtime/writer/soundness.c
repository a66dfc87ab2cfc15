#include "runtime/writer/soundness.h"

#include <string.h>

#include "runtime/format/energy.h"
#include "runtime/format/gpu_records.h"
#include "runtime/format/groups.h"

enum { MAX_ID = 1 << 26 };

#define PLAIN(type, has_id)            \
    {                                  \
        sizeof(struct type), 0, has_id \
    }
#define ENDING(type, member, strings, has_id)          \
    {                                                  \
        offsetof(struct type, member), strings, has_id \
    }

const struct record_layout record_layouts[RECORD_KIND_COUNT] = {
    [RECORD_PROCESS] = PLAIN(process_record, false),
    [RECORD_TEXT] = ENDING(text_record, text, 1, false),
    [RECORD_MODULE] = ENDING(module_record, path, 1, true),
    [RECORD_REGION] = ENDING(region_record, text, 2, true),
    [RECORD_THREAD] = PLAIN(thread_record, true),
    [RECORD_NODE] = PLAIN(node_record, true),
    [RECORD_GROUP] = ENDING(group_record, words, 0, true),
    [RECORD_COMM] = PLAIN(comm_record, true),
    [RECORD_WINDOW] = PLAIN(window_record, true),
    [RECORD_PEER] = PLAIN(peer_record, true),
    [RECORD_REQUEST] = PLAIN(request_record, false),
    [RECORD_FILE] = ENDING(file_record, path, 1, true),
    [RECORD_SAMPLE] = PLAIN(sample_record, true),
    [RECORD_USAGE] = PLAIN(usage_record, false),
    [RECORD_NAME] = ENDING(name_record, text, 3, true),
    [RECORD_TEAM] = ENDING(team_record, threads, 0, true),
    [RECORD_PLACE] = ENDING(place_record, text, 4, false),
    [RECORD_SEAL] = PLAIN(seal_record, false),
    [RECORD_SCHEDULE] = PLAIN(schedule_record, true),
    [RECORD_BUFFERED] = PLAIN(buffered_record, false),
    [RECORD_SITE] = ENDING(place_record, text, 4, true),
    [RECORD_INLINED] = ENDING(place_record, text, 4, false),
    [RECORD_STRETCH] = PLAIN(stretch_record, false),
    [RECORD_GPU] = PLAIN(gpu_record, false),
    [RECORD_GPU_STREAM] = PLAIN(gpu_stream_record, true),
    [RECORD_GPU_WORK] = PLAIN(gpu_work_record, true),
    [RECORD_GPU_LOCATION] = PLAIN(gpu_location_record, false),
    [RECORD_PYTHON] = ENDING(python_record, text, 2, true),
    [RECORD_COUNTS] = PLAIN(counts_record, false),
    [RECORD_ENERGY] = PLAIN(energy_record, false),
};

static bool has_strings(const struct record *record, const struct record_layout *layout)
{
    const char *text = (const char *)record + layout->size;
    const char *end = (const char *)record + record->size;
    for (int index = 0; index < layout->strings; index++, text++)
        if (!(text = memchr(text, '\0', end - text)))
            return false;
    return true;
}

static bool is_sound_process(struct process_record *process)
{
    process->host[sizeof process->host - 1] = '\0';
    process->boot_id[sizeof process->boot_id - 1] = '\0';
    return process->size <= MAX_RANKS && process->rank < process->size && process->latest <= 1 &&
           process->mode <= MODE_PROFILE;
}

static bool is_sound_group(const struct group_record *group, size_t words)
{
    if (group->form >= GROUP_FORMS || group->size > MAX_RANKS ||
        words < group_word_count(group->form, group->size))
        return false;
    const struct lattice *lattice = (const void *)group->words;
    for (int axis = 0; group->form == GROUP_LATTICE && axis < LATTICE_AXES; axis++)
        if (!lattice->axes[axis].count)
            return false;
    return true;
}

static bool is_sound_gpu(struct gpu_record *gpu)
{
    gpu->problem[sizeof gpu->problem - 1] = '\0';
    return gpu->state < GPU_STATES && gpu->latest <= 1;
}

static bool is_sound_stream(struct gpu_stream_record *stream)
{
    stream->name[sizeof stream->name - 1] = '\0';
    stream->identity.uuid[sizeof stream->identity.uuid - 1] = '\0';
    stream->identity.model[sizeof stream->identity.model - 1] = '\0';
    return true;
}

static bool is_sound_energy(struct energy_record *energy)
{
    energy->name[sizeof energy->name - 1] = '\0';
    return energy->part < ENERGY_PARTS && energy->count <= ENERGY_POINTS && energy->latest <= 1;
}

bool record_is_sound(struct record *record)
{
    const struct record_layout *layout = &record_layouts[record->kind];
    if (record->size < layout->size || !has_strings(record, layout) ||
        (layout->has_id && record_id(record) >= MAX_ID))
        return false;
    size_t listed = (record->size - layout->size) / sizeof(uint32_t);
    void *body = record;
    switch (record->kind) {
    case RECORD_PROCESS:
        return is_sound_process(body);
    case RECORD_MODULE:
        return ((struct module_record *)body)->build_id_size <= 32;
    case RECORD_REGION:
        return ((struct region_record *)body)->kind < REGION_KIND_COUNT;
    case RECORD_NODE:
        return ((struct node_record *)body)->parent + 1 <= record_id(record);
    case RECORD_SAMPLE:
        return ((struct sample_record *)body)->parent + 1 <= record_id(record);
    case RECORD_GPU:
        return is_sound_gpu(body);
    case RECORD_GPU_STREAM:
        return is_sound_stream(body);
    case RECORD_GPU_WORK:
        return ((struct gpu_work_record *)body)->kind < GPU_WORK_KINDS;
    case RECORD_GROUP:
        return is_sound_group(body, listed);
    case RECORD_TEAM:
        return ((struct team_record *)body)->size <= listed;
    case RECORD_USAGE:
        return ((struct usage_record *)body)->count <= USAGE_POINTS;
    case RECORD_COUNTS:
        return ((struct counts_record *)body)->count <= USAGE_POINTS;
    case RECORD_ENERGY:
        return is_sound_energy(body);
    case RECORD_BUFFERED:
        return ((struct buffered_record *)body)->direction <= IO_WRITE;
    case RECORD_STRETCH:
        return ((struct stretch_record *)body)->class < STRETCH_CLASSES;
    case RECORD_PYTHON:
        return !(((struct python_record *)body)->flags & ~PLACE_LIBRARY);
    case RECORD_PLACE:
        return ((struct place_record *)body)->instruction < INSTRUCTION_CLASSES;
    default:
        return true;
    }
}
