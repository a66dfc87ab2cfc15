#include "runtime/attendant/energy_gpus.h"

#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "runtime/attendant/board.h"
#include "runtime/attendant/gpu_meter.h"
#include "runtime/system/clock.h"
#include "runtime/system/sys.h"

enum { GPU_UPDATE_NS = 100000000, MOST_GPU_WATTS = 10000, LAST_ANSWER_MS = 100 };

static _Noreturn void become_meter(char *const *plan, int socket, pid_t monitor)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A copy first: the socket may stand where it is to go, or among the standard three. */
    dup2(fcntl(socket, F_DUPFD_CLOEXEC, MONITOR_DESCRIPTORS), GPU_METER_SOCKET);
    int nothing = fcntl(open("/dev/null", O_RDWR), F_DUPFD_CLOEXEC, MONITOR_DESCRIPTORS);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (dup2(nothing, standard) < 0)
            close(standard);
    char *arguments[PLAN_WORDS + 1] = {0};
    memcpy(arguments, plan, PLAN_WORDS * sizeof *plan);
    arguments[PLAN_TASK] = GPU_METER_ARGUMENT;
    char *variable = plan[PLAN_WRITER_ENVIRONMENT];
    if (getppid() == monitor)
        execve(plan[PLAN_ATTENDANT], arguments, (char *[]){*variable ? variable : NULL, NULL});
    _exit(1);
}

static void blame_all(const struct energy_gpus *gpus, uint32_t faults)
{
    for (unsigned index = 0; index < gpus->count; index++)
        gpus->tallies[index].record->faults |= faults;
}

void energy_gpus_init(struct energy_gpus *gpus, char *const *plan, uint32_t visible_gpus,
                      struct energy_record *const *records, unsigned count)
{
    *gpus = (struct energy_gpus){.count = count, .socket = -1};
    for (unsigned index = 0; index < count; index++) {
        struct energy_record *record = records[index];
        record->part = ENERGY_GPUS;
        record->devices = 1;
        record->visible_gpus = visible_gpus;
        record->update_ns = GPU_UPDATE_NS;
        gpus->tallies[index] = (struct energy_tally){record, MOST_GPU_WATTS};
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        blame_all(gpus, ENERGY_UNREADABLE);
        return;
    }
    pid_t monitor = getpid();
    gpus->meter = fork();
    if (gpus->meter == 0)
        become_meter(plan, ends[1], monitor);
    close(ends[1]);
    gpus->socket = ends[0];
}

static void note_answer(struct energy_gpus *gpus, const struct gpu_answer *answer)
{
    for (unsigned index = 0; index < gpus->count; index++) {
        struct energy_tally *tally = &gpus->tallies[index];
        const struct gpu_reading *gpu = index < answer->count ? &answer->gpus[index] : NULL;
        tally->record->faults |= gpu              ? gpu->faults
                                 : answer->faults ? answer->faults
                                                  : ENERGY_UNREADABLE;
        if (gpu)
            memcpy(tally->record->name, gpu->uuid, sizeof gpu->uuid - 1);
        if (gpu && !gpu->faults)
            energy_tally_add(tally, &(uint64_t){1000 * gpu->millijoules}, gpu->time);
    }
}

static void hang_up(struct energy_gpus *gpus)
{
    close(gpus->socket);
    gpus->socket = -1;
}

static void take_answer(struct energy_gpus *gpus, int patience_ms)
{
    if (gpus->socket < 0 || poll(&(struct pollfd){gpus->socket, POLLIN}, 1, patience_ms) != 1)
        return;
    struct gpu_answer answer;
    if (recv(gpus->socket, &answer, sizeof answer, MSG_DONTWAIT) != sizeof answer) {
        blame_all(gpus, ENERGY_UNREADABLE);
        hang_up(gpus);
        return;
    }
    gpus->is_asked = false;
    gpus->has_answered = true;
    note_answer(gpus, &answer);
    if (!answer.count)
        hang_up(gpus);
}

void energy_gpus_read(struct energy_gpus *gpus)
{
    take_answer(gpus, 0);
    if (gpus->socket >= 0 && !gpus->is_asked)
        gpus->is_asked = send(gpus->socket, &clock_is_counter, sizeof clock_is_counter,
                              MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

void energy_gpus_deinit(struct energy_gpus *gpus)
{
    energy_gpus_read(gpus);
    if (gpus->has_answered)
        take_answer(gpus, LAST_ANSWER_MS);
    if (gpus->socket >= 0)
        hang_up(gpus);
    /* One that hangs in the driver could not be waited for. */
    if (gpus->meter > 0)
        kill(gpus->meter, SIGKILL);
}
