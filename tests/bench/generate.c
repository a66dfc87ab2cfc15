/*
 * Writes a synthetic trace of a halo exchange in a ring, with uneven work and a reduction.
 *
 * Usage: generate DIRECTORY RANKS EVENTS_PER_RANK [HOT_RANK]
 */
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>

enum region { MAIN, COMPUTE, EXCHANGE, INIT, FINALIZE, SENDRECV, ALLREDUCE, REGIONS };
enum { FILE_STRING = REGIONS, MPI_STRING, EMPTY_STRING, STRINGS };
enum { STEP_NS = 100000, WORK_NS = 20000, JITTER_NS = 2000, CALL_NS = 1000 };
enum { STEPS_PER_REDUCTION = 4, EVENTS_PER_STEP = 13, HALO_BYTES = 2048 };

static const char *const strings[STRINGS] = {
    "main",         "compute",       "exchange", "MPI_Init", "MPI_Finalize",
    "MPI_Sendrecv", "MPI_Allreduce", "model.c",  "MPI",      ""};

struct model {
    uint32_t ranks;
    uint64_t steps;
    uint32_t hot_rank;
};

static uint64_t later(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

static uint64_t work_end(const struct model *model, uint32_t rank, uint64_t step)
{
    uint64_t dice = (step * model->ranks + rank + 1) * 0x9e3779b97f4a7c15;
    dice = (dice ^ dice >> 29) * 0xd6e8feb86659fd93 >> 40;
    return (step + 1) * STEP_NS + (rank == model->hot_rank ? 4 : 1) * WORK_NS + dice % JITTER_NS;
}

static uint64_t first_exchange_end(const struct model *model, uint32_t rank, uint64_t step)
{
    return later(work_end(model, rank, step),
                 work_end(model, (rank + model->ranks - 1) % model->ranks, step)) +
           CALL_NS;
}

static void write_sendrecv(OTF2_EvtWriter *writer, uint64_t enter, uint64_t leave, uint32_t target,
                           uint32_t source, uint32_t tag)
{
    OTF2_EvtWriter_Enter(writer, NULL, enter, SENDRECV);
    OTF2_EvtWriter_MpiSend(writer, NULL, enter, target, 0, tag, HALO_BYTES);
    OTF2_EvtWriter_MpiRecv(writer, NULL, leave, source, 0, tag, HALO_BYTES);
    OTF2_EvtWriter_Leave(writer, NULL, leave, SENDRECV);
}

static void write_step(OTF2_EvtWriter *writer, const struct model *model, uint32_t rank,
                       uint64_t step)
{
    uint32_t left = (rank + model->ranks - 1) % model->ranks;
    uint32_t right = (rank + 1) % model->ranks;
    uint64_t worked = work_end(model, rank, step);
    uint64_t half = first_exchange_end(model, rank, step);
    uint64_t exchanged = later(half, first_exchange_end(model, right, step)) + CALL_NS;
    OTF2_EvtWriter_Enter(writer, NULL, (step + 1) * STEP_NS, COMPUTE);
    OTF2_EvtWriter_Leave(writer, NULL, worked, COMPUTE);
    OTF2_EvtWriter_Enter(writer, NULL, worked, EXCHANGE);
    write_sendrecv(writer, worked, half, right, left, 0);
    write_sendrecv(writer, half, exchanged, left, right, 1);
    OTF2_EvtWriter_Leave(writer, NULL, exchanged, EXCHANGE);
    if (step % STEPS_PER_REDUCTION)
        return;
    uint64_t end = (step + 2) * STEP_NS - CALL_NS;
    OTF2_EvtWriter_Enter(writer, NULL, exchanged, ALLREDUCE);
    OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, exchanged);
    OTF2_EvtWriter_MpiCollectiveEnd(writer, NULL, end, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                    OTF2_COLLECTIVE_ROOT_NONE, 8, 8);
    OTF2_EvtWriter_Leave(writer, NULL, end, ALLREDUCE);
}

/* Returns the number of events. */
static uint64_t write_rank(OTF2_Archive *archive, const struct model *model, uint32_t rank)
{
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, rank);
    uint64_t end = (model->steps + 1) * STEP_NS;
    OTF2_EvtWriter_Enter(writer, NULL, 0, MAIN);
    OTF2_EvtWriter_Enter(writer, NULL, 0, INIT);
    OTF2_EvtWriter_Leave(writer, NULL, STEP_NS, INIT);
    for (uint64_t step = 0; step < model->steps; step++)
        write_step(writer, model, rank, step);
    OTF2_EvtWriter_Enter(writer, NULL, end, FINALIZE);
    OTF2_EvtWriter_Leave(writer, NULL, end + CALL_NS, FINALIZE);
    OTF2_EvtWriter_Leave(writer, NULL, end + CALL_NS, MAIN);
    uint64_t events;
    OTF2_EvtWriter_GetNumberOfEvents(writer, &events);
    OTF2_Archive_CloseEvtWriter(archive, writer);
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
    return events;
}

static void write_definitions(OTF2_Archive *archive, const struct model *model, uint64_t events)
{
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, (model->steps + 2) * STEP_NS,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t id = 0; id < STRINGS; id++)
        OTF2_GlobalDefWriter_WriteString(writer, id, strings[id]);
    for (uint32_t id = 0; id < REGIONS; id++)
        OTF2_GlobalDefWriter_WriteRegion(
            writer, id, id, id, EMPTY_STRING, OTF2_REGION_ROLE_FUNCTION,
            id < INIT ? OTF2_PARADIGM_COMPILER : OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE,
            id < INIT ? FILE_STRING : MPI_STRING, id < INIT ? 10 * id : 0, 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, EMPTY_STRING, EMPTY_STRING,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    uint64_t *members = calloc(model->ranks, sizeof *members);
    for (uint32_t rank = 0; rank < model->ranks; rank++)
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, EMPTY_STRING,
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    for (uint32_t rank = 0; rank < model->ranks; rank++) {
        members[rank] = rank;
        OTF2_GlobalDefWriter_WriteLocation(writer, rank, EMPTY_STRING,
                                           OTF2_LOCATION_TYPE_CPU_THREAD, events, rank);
    }
    for (uint32_t id = 0; id < 2; id++)
        OTF2_GlobalDefWriter_WriteGroup(
            writer, id, EMPTY_STRING,
            id ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
            OTF2_GROUP_FLAG_NONE, model->ranks, members);
    OTF2_GlobalDefWriter_WriteComm(writer, 0, EMPTY_STRING, 1, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    free(members);
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
    struct model model = {0};
    if (argc >= 4)
        model = (struct model){strtoul(argv[2], NULL, 10),
                               strtoull(argv[3], NULL, 10) / EVENTS_PER_STEP,
                               argc > 4 ? strtoul(argv[4], NULL, 10) : UINT32_MAX};
    if (!model.ranks) {
        fputs("usage: generate DIRECTORY RANKS EVENTS_PER_RANK [HOT_RANK]\n", stderr);
        return 2;
    }
    OTF2_Archive *archive = OTF2_Archive_Open(
        argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
        later(OTF2_CHUNK_SIZE_MIN, 16 * model.ranks), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    static const OTF2_FlushCallbacks flush_callbacks = {always_flush, NULL};
    OTF2_Archive_SetFlushCallbacks(archive, &flush_callbacks, NULL);
    if (OTF2_Archive_SetSerialCollectiveCallbacks(archive) != OTF2_SUCCESS)
        return 1;
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    uint64_t events = 0;
    for (uint32_t rank = 0; rank < model.ranks; rank++)
        events = write_rank(archive, &model, rank);
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    write_definitions(archive, &model, events);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
