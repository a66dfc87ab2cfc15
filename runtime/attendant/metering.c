#include "runtime/attendant/metering.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "runtime/attendant/energy_files.h"
#include "runtime/attendant/energy_gpus.h"
#include "runtime/system/clock.h"
#include "runtime/system/sys.h"

/*
 * The duty to read some counters goes with the name of an abstract socket, which the node's kernel
 * frees when its holder dies. Nothing can connect to it, and it costs the file system nothing.
 */
struct duty {
    enum { DUTY_NONE, DUTY_WANTED, DUTY_HELD } standing;
    int socket;
    struct sockaddr_un name;
    struct energy_record *records[MOST_GPUS];
    unsigned count;
};

static bool has_begun;
static struct duty file_duty;
static struct duty gpu_duty;
static struct energy_files files;
static struct energy_gpus gpus;

static bool map_records(struct duty *duty, const uint64_t *offsets, unsigned most)
{
    while (duty->count < most && offsets[duty->count])
        duty->count++;
    char *state = duty->count ? mmap(NULL, offsets[duty->count - 1] + sizeof(struct energy_record),
                                     PROT_READ | PROT_WRITE, MAP_SHARED, MONITOR_STATE, 0)
                              : MAP_FAILED;
    if (state == MAP_FAILED)
        return false;
    for (unsigned index = 0; index < duty->count; index++)
        duty->records[index] = (void *)(state + offsets[index]);
    return true;
}

static void apply_for(struct duty *duty, char *const *plan, uint32_t visible_gpus)
{
    duty->name.sun_family = AF_UNIX;
    snprintf(duty->name.sun_path + 1, sizeof duty->name.sun_path - 1,
             "waitline-meter-%016" PRIx64 "-%x",
             hash_text(hash_text(0, plan[PLAN_EXPERIMENT]), plan[PLAN_NODE]), visible_gpus);
    duty->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    duty->standing = DUTY_WANTED;
}

static void give_up(struct duty *duty)
{
    if (duty->standing != DUTY_NONE && duty->socket >= 0)
        close(duty->socket);
    duty->standing = DUTY_NONE;
}

/* Where sockets are forbidden all monitors read, and the analyzer counts each counter once. */
static bool wins(struct duty *duty)
{
    if (duty->standing != DUTY_WANTED ||
        (bind(duty->socket, (struct sockaddr *)&duty->name, sizeof duty->name) != 0 &&
         errno == EADDRINUSE))
        return false;
    duty->standing = DUTY_HELD;
    return true;
}

static void publish(const struct duty *duty, unsigned count)
{
    for (unsigned index = 0; index < count; index++)
        STORE(duty->records[index]->header.kind, RECORD_ENERGY);
}

static void begin(char *const *plan, const struct energy_plan *energy)
{
    has_begun = true;
    if (map_records(&file_duty, energy->file_offsets, MOST_FILE_COUNTERS) &&
        file_duty.count == MOST_FILE_COUNTERS)
        apply_for(&file_duty, plan, 0);
    if (map_records(&gpu_duty, energy->gpu_offsets, MOST_GPUS))
        apply_for(&gpu_duty, plan, energy->visible_gpus);
}

void metering_read(char *const *plan, const struct board *board)
{
    if (!has_begun)
        begin(plan, &board->energy);
    if (wins(&file_duty)) {
        energy_files_init(&files, board->energy.root, file_duty.records);
        publish(&file_duty, files.count);
    }
    if (file_duty.standing == DUTY_HELD)
        energy_files_read(&files, clock_read_all());
    if (wins(&gpu_duty)) {
        energy_gpus_init(&gpus, plan, board->energy.visible_gpus, gpu_duty.records, gpu_duty.count);
        publish(&gpu_duty, gpu_duty.count);
    }
    if (gpu_duty.standing == DUTY_HELD)
        energy_gpus_read(&gpus);
}

void metering_end(void)
{
    if (file_duty.standing == DUTY_HELD) {
        energy_files_read(&files, clock_read_all());
        energy_files_deinit(&files);
    }
    give_up(&file_duty);
    if (gpu_duty.standing == DUTY_HELD)
        energy_gpus_deinit(&gpus);
    give_up(&gpu_duty);
}
