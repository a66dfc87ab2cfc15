/*
 * Steps through the hooks, the shims and the wrappers, and at each instruction does what a signal
 * might: unwinds the stack, takes a sample, or jumps away.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>
#include <waitline.h>

#include "scenario.h"

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

enum { MARK = 0x1000 };

/* Calls the function step by step, with MARK plus its number in each kept register. */
void step_through(void (*function)(void));
extern char stepped_return[];

UNSEEN static void *module_of(const void *address);
UNSEEN static void on_step(ucontext_t *context);
static void *runtime;

#ifdef __aarch64__
#include "stepper_aarch64.h"
#else
#include "stepper_x86_64.h"
#endif

static void (*at_each_step)(ucontext_t *context);
static long steps;
static volatile long sink;
static int file;

/* The stack pointers at which the runtime was entered, and at which it called another library. */
static uintptr_t runtime_position;
static uintptr_t library_position;
static uintptr_t most_bytes[2]; /* that a hook, and a wrapper, has used */
static int is_in_wrappers;

/* A step must not take the loader's lock, so the objects are listed beforehand. */
static struct module {
    uintptr_t start, end;
} modules[256];
static int module_count;

UNSEEN static int list_module(struct dl_phdr_info *object, size_t size, void *unused)
{
    struct module *module = &modules[module_count++];
    for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++)
        if (at->p_type == PT_LOAD) {
            module->start = module->end ? module->start : object->dlpi_addr + at->p_vaddr;
            module->end = object->dlpi_addr + at->p_vaddr + at->p_memsz;
        }
    return module_count == LENGTH(modules);
}

UNSEEN static void *module_of(const void *address)
{
    for (int index = 0; index < module_count; index++)
        if (modules[index].start <= (uintptr_t)address && (uintptr_t)address < modules[index].end)
            return &modules[index];
    return NULL;
}

UNSEEN static void follow_depth(const ucontext_t *context)
{
    enum { OTHER_STACK = 1 << 16 };
    uintptr_t position = position_in(context);
    void *module = module_of(address_in(context));
    if (runtime_position && runtime_position - position + CALL_PUSH_BYTES > OTHER_STACK &&
        module != module_of(&steps))
        return;
    library_position = position > library_position ? 0 : library_position;
    if (module == module_of(&steps))
        runtime_position = library_position = 0;
    else if (module != runtime && !library_position)
        library_position = position;
    else if (!library_position && !runtime_position)
        runtime_position = position + CALL_PUSH_BYTES;
    if (runtime_position && !library_position &&
        runtime_position - position > most_bytes[is_in_wrappers])
        most_bytes[is_in_wrappers] = runtime_position - position;
}

UNSEEN static void on_step(ucontext_t *context)
{
    follow_depth(context);
    at_each_step(context);
}

APART int leaf(int value)
{
    return value + 1;
}

/* It uses the registers that its caller counts on. */
APART int mix(int a, int b, int c, int d, int e, int f)
{
    int first = leaf(a);
    return first + a * b + c * d + e * f + leaf(first);
}

APART void hooks(void)
{
    sink += mix((int)sink % 16, 2, 3, 4, 5, 6);
}

/* One at a time, since to jump at a step takes all the steps before it. */
UNSEEN static void exchange(void)
{
    int data[2] = {0};
    MPI_Sendrecv(data, 1, MPI_INT, 0, 0, data + 1, 1, MPI_INT, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
}

UNSEEN static void poll_in_vain(void)
{
    MPI_Iprobe(0, 1, MPI_COMM_SELF, &(int){0}, MPI_STATUS_IGNORE);
}

UNSEEN static void write_file(void)
{
    sink += pwrite(file, "x", 1, 0);
}

APART void work(void)
{
    is_in_wrappers = 0;
    hooks();
    is_in_wrappers = 1;
    jmp_buf unused;
    sink += setjmp(unused);
    WAITLINE_BEGIN("region");
    exchange();
    poll_in_vain();
    write_file();
    WAITLINE_END("region");
}

APART void after(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

UNSEEN static _Unwind_Reason_Code check_frame(struct _Unwind_Context *frame, void *is_right)
{
    if (_Unwind_GetIP(frame) != (uintptr_t)stepped_return)
        return _URC_NO_REASON;
    *(bool *)is_right = true;
    for (int index = 0; index < LENGTH(kept); index++)
        *(bool *)is_right &= _Unwind_GetGR(frame, kept[index]) == (uintptr_t)MARK + kept[index];
    return _URC_NORMAL_STOP;
}

/* The program's own unwinder, which exceptions and cancellation use, is the judge. */
UNSEEN static void unwind(ucontext_t *context)
{
    void *address = address_in(context);
    if (library_position || is_left_bare_by_linker(address))
        return;
#if !__GLIBC_PREREQ(2, 34)
    /* There the judge takes the loader's lock, which a step in libpthread may have half taken. */
    if (module_of(address) == module_of((void *)pthread_mutex_lock))
        return;
#endif
    bool is_right = false;
    _Unwind_Backtrace(check_frame, &is_right);
    Dl_info place;
    if (!is_right && dladdr(address, &place))
        fprintf(stderr, "wrong at %s+%#tx\n", place.dli_fname,
                (char *)address - (char *)place.dli_fbase);
    steps++;
}

/* The first round takes every slow path, and the third the fast ones. */
static void step_rounds(void (*action)(ucontext_t *context))
{
    at_each_step = action;
    for (int round = 0; round < 3; round++)
        step_through(work);
    printf("%ld %zu %zu\n", steps, most_bytes[0], most_bytes[1]);
}

static void unwinds(void)
{
    step_rounds(unwind);
}

/* A signal as the kernel sends it for a perf event. */
UNSEEN static void sample(ucontext_t *context)
{
    siginfo_t details = {.si_signo = SIGURG, .si_code = POLL_IN};
    if (library_position || sigismember(&context->uc_sigmask, SIGALRM))
        return;
    send_signal(&details, context);
    steps++;
}

static void samples(void)
{
    step_rounds(sample);
}

static sigjmp_buf back;
static void *unseen_back[UNSEEN_WORDS];
static long goal;

/* Never out of MPI itself, which would not survive it; nor where the signal could not come. */
UNSEEN static void jump(ucontext_t *context)
{
    if (library_position) {
        step_over_call(context);
        library_position = 0;
        return;
    }
    if (sigismember(&context->uc_sigmask, SIGALRM) || ++steps < goal)
        return;
    if (number)
        JUMP_UNSEEN(unseen_back);
    siglongjmp(back, 1);
}

APART static void interrupt(void (*part)(void))
{
    steps = runtime_position = 0;
    if (number ? !SAVE_UNSEEN(unseen_back) : !sigsetjmp(back, 1))
        step_through(part);
}

/* With a number, by a jump that no wrapper sees. */
APART static void jump_from(void (*part)(void))
{
    at_each_step = jump;
    part();
    goal = 0;
    do {
        goal++;
        interrupt(part);
        after();
    } while (steps >= goal);
    printf("%ld\n", goal);
}

static void jumps_from_hooks(void)
{
    jump_from(hooks);
}

static void jumps_from_wrappers(void)
{
    jump_from(exchange);
    jump_from(poll_in_vain);
    jump_from(write_file);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    dl_iterate_phdr(list_module, NULL);
    runtime = module_of(dlsym(RTLD_DEFAULT, "waitline_enter"));
    file = open("data", O_WRONLY | O_CREAT, 0666);
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_NODEFER},
              NULL);
    RUN_ONE_OF(SCENARIO(unwinds), SCENARIO(samples), SCENARIO(jumps_from_hooks),
               SCENARIO(jumps_from_wrappers));
    MPI_Finalize();
    return 0;
}
