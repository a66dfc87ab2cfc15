/* MPI calls and file accesses whose lines and callers matter. Tests find lines by their marks. */
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include "scenario.h"

#define SWAP(tag)                                                                        \
    EXPECT(MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, tag, 1 - rank, tag, WORLD, \
                                MPI_STATUS_IGNORE) == MPI_SUCCESS)
#define WORLD MPI_COMM_WORLD

static int rank;
static int value;

KEEP static void dawdle(long milliseconds)
{
    nap(milliseconds);
    value++;
}

KEEP static void two_lines(void)
{
    for (int step = 0; step < 3; step++) {
        dawdle(rank ? 20 : 0);
        SWAP(0); /* first swap */
        dawdle(rank ? 80 : 0);
        SWAP(1); /* second swap */
    }
}

KEEP static void wrap(void)
{
    SWAP(0); /* wrapped swap */
}

KEEP static void relay(void)
{
    wrap();
    value++;
}

KEEP static void exchange(void)
{
    relay();
    value++;
}

KEEP static void momentum(void)
{
    nap(rank ? 10 : 70);
    exchange();
    value++;
}

KEEP static void energy(void)
{
    nap(rank ? 50 : 10);
    exchange();
    value++;
}

KEEP static void namesakes(void)
{
    for (int step = 0; step < 5; step++) {
        momentum();
        energy();
    }
}

KEEP static void polls(void)
{
    MPI_Request requests[2];
    int inbox[2];
    int is_done[2] = {0, 0};
    for (int tag = 0; tag < 2; tag++)
        if (rank == 0) {
            MPI_Irecv(&inbox[tag], 1, MPI_INT, 1, tag, WORLD, &requests[tag]);
        } else {
            dawdle(150);
            MPI_Send(&value, 1, MPI_INT, 0, tag, WORLD);
        }
    while (rank == 0 && !(is_done[0] && is_done[1])) {
        if (!is_done[1])
            MPI_Test(&requests[1], &is_done[1], MPI_STATUS_IGNORE);
        if (!is_done[0])
            EXPECT(MPI_Test(&requests[0], &is_done[0], MPI_STATUS_IGNORE) == MPI_SUCCESS);
    }
}

KEEP static void save(void)
{
    static char block[1 << 20];
    int file = open("state.dat", O_WRONLY | O_CREAT, 0666);
    EXPECT(write(file, block, sizeof block) == sizeof block && close(file) == 0);
}

KEEP static void saving(void)
{
    exchange();
    save();
    exchange();
    value++;
}

KEEP static void shared_file(void)
{
    enum { BYTES = 1000000, ROUNDS = 25 };
    static char block[BYTES];
    MPI_File file;
    MPI_File_open(WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    for (long round = 0; round < ROUNDS; round++) {
        MPI_Offset offset = (round + (long)rank * ROUNDS) * BYTES;
        MPI_File_write_at_all(file, offset, block, BYTES, MPI_CHAR, MPI_STATUS_IGNORE); /* write */
    }
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    RUN_ONE_OF(SCENARIO(two_lines), SCENARIO(namesakes), SCENARIO(polls), SCENARIO(saving),
               SCENARIO(shared_file));
    return MPI_Finalize();
}
