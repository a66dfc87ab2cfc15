/* Many small calls of stdio. */
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#include "scenario.h"

static int rank;

static void tiny(void)
{
    if (rank == 0) {
        FILE *stream = fopen("out.txt", "w");
        for (long count = 0; count < 5000000; count++)
            fwrite(&count, sizeof count, 1, stream);
        fclose(stream);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void text(void)
{
    char line[64];
    char *whole = NULL;
    size_t room = 0;
    FILE *stream = fopen("text.txt", "w");
    FILE *memory = open_memstream(&whole, &room);
    for (int count = 0; count < 1000; count++) {
        errno = EDOM;
        EXPECT(fprintf(stream, "%d %.2f %.1Lf", count, count + 0.25, 1.5L) > 0 && errno == EDOM);
        EXPECT(fputc('\n', stream) == '\n' && fputs("a line\n", stream) >= 0);
        fprintf(memory, "%d", count % 10);
    }
    fclose(stream);
    fclose(memory);
    EXPECT(room == 1000);
    free(whole);
    stream = fopen("text.txt", "r");
    for (int count = 0; count < 1000; count++) {
        double real = 0;
        // NOLINTNEXTLINE(cert-err34-c): the call itself is what is tested
        EXPECT(fscanf(stream, "%*d %lf 1.5", &real) == 1 && real == count + 0.25);
        EXPECT(getc(stream) == '\n' && fgets(line, sizeof line, stream) && *line == 'a');
    }
    fclose(stream);
    printf("%.1f\n", 2.5);
}

/* Bursts of writes, with no event to part them from the work. */
static void bursts(void)
{
    FILE *stream = fopen("bursts.dat", "w");
    for (int step = 0; step < 100; step++) {
        for (long count = 0; count < 300; count++)
            fwrite(&count, sizeof count, 1, stream);
        FOR_CPU_SECONDS (0.002)
            continue;
    }
    fclose(stream);
}

static void *write_in_turn(void *streams)
{
    for (long count = 0; count < 20000; count++)
        fwrite(&count, sizeof count, 1, ((FILE **)streams)[count % 20]);
    return NULL;
}

static void shared(void)
{
    FILE *streams[20];
    pthread_t threads[3];
    for (int index = 0; index < LENGTH(streams); index++) {
        char name[16];
        snprintf(name, sizeof name, "part%d", index);
        streams[index] = fopen(name, "w");
    }
    for (int index = 0; index < LENGTH(threads); index++)
        pthread_create(&threads[index], NULL, write_in_turn, streams);
    for (int index = 0; index < LENGTH(threads); index++)
        pthread_join(threads[index], NULL);
    MPI_Pcontrol(0);
    write_in_turn(streams);
    MPI_Pcontrol(1);
}

/* As on a rank that has no data, and so has never set its variable. */
static void nothing(void)
{
    FILE *volatile unset = (FILE *)8;
    volatile size_t count = 0;
    double item = 0;
    if (fwrite(&item, sizeof item, count, unset) || fread(&item, sizeof item, count, unset))
        abort();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_ONE_OF(SCENARIO(tiny), SCENARIO(text), SCENARIO(bursts), SCENARIO(shared),
               SCENARIO(nothing));
    MPI_Finalize();
    return 0;
}
