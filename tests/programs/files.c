/* File I/O by every route. A file's name tells the route. */
#include <fcntl.h>
#include <mpi.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

#include "scenario.h"

static char bytes[1 << 20];
static int rank;

static void posix(void)
{
    struct iovec pieces[] = {{bytes, 100}, {bytes, 200}};
    volatile size_t size = 1000;
    int file = openat(AT_FDCWD, "posix.dat", O_RDWR | O_CREAT, 0666);
    EXPECT(write(file, bytes, 1000) + pwrite64(file, bytes, 20, 2000) + writev(file, pieces, 2) +
               pwritev(file, pieces, 1, 0) ==
           1420);
    EXPECT(pread(file, bytes, size, 0) + preadv(file, pieces, 2, 0) + read(file, bytes, size) ==
           2020);
    int other = creat("other.dat", 0666);
    EXPECT(write(other, bytes, 7) == 7 && dup2(file, other) == other &&
           write(other, bytes, 3) == 3);
    EXPECT(write(fcntl(file, F_DUPFD, 100), bytes, 2) == 2);
    close(file);
    int ends[2];
    EXPECT(pipe(ends) == 0 && ends[0] == file && write(ends[1], bytes, 9) == 9 &&
           read(ends[0], bytes, 9) == 9);
}

static void copy(void)
{
    int from = open("from.dat", O_RDWR | O_CREAT, 0666);
    EXPECT(pwrite(from, bytes, 700, 0) == 700);
    EXPECT(sendfile(creat("to.dat", 0666), from, NULL, 1000) == 700);
}

static void streams(void)
{
    FILE *stream = fopen("stdio.txt", "w");
    for (int count = 0; count < 1000; count++) {
        fprintf(stream, "%4d\n", count);
        putc_unlocked('x', stream);
        fputs("y\n", stream);
    }
    fwrite(bytes, 100, 100, stream);
    fclose(stream);
    stream = fopen("stdio.txt", "r");
    EXPECT(fgets(bytes, 10, stream) && getc(stream) == 'x' &&
           fread(bytes, 1, sizeof bytes, stream) == 17994);
    fclose(stream);
    fputs("left open", fopen("unclosed.txt", "w"));
}

static void parallel(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_Offset start = rank * 10000L;
    MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, start, bytes, 1000, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, start + 4000, bytes, 500 + rank, MPI_CHAR, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_seek(file, start, MPI_SEEK_SET);
    MPI_File_read(file, bytes, 100, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void many(void)
{
    int file = creat("tiny.dat", 0666);
    for (int count = 0; count < 200000; count++)
        EXPECT(pwrite(file, bytes, 1, 0) == 1);
    for (int count = 0; count < 6000; count++) {
        snprintf(bytes, 32, "file%d", count);
        file = creat(bytes, 0666);
        EXPECT(write(file, bytes, 10) == 10);
        close(file);
    }
}

KEEP static void checkpoint(void)
{
    int file = creat("checkpoint.dat", 0666);
    for (double end = seconds_of(CLOCK_MONOTONIC) + 0.4; seconds_of(CLOCK_MONOTONIC) < end;)
        EXPECT(pwrite(file, bytes, sizeof bytes, 0) == sizeof bytes);
    close(file);
}

static void slow_writer(void)
{
    if (rank == 1)
        checkpoint();
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_ONE_OF(SCENARIO(posix), SCENARIO(streams), SCENARIO(parallel), SCENARIO(many),
               SCENARIO(slow_writer), SCENARIO(copy));
    MPI_Finalize();
    return 0;
}
