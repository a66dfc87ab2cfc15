/* A C workload with the traits of molecular dynamics: a table look-up for each pair, and qsort. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 4000, NEIGHBOURS = 200, TABLE = 512, STEPS = 400 };

struct particle {
    double place[3];
    double force;
};

static struct particle particles[PARTICLES];
static double table[TABLE + 2];

static inline double coordinate(int index, int axis)
{
    return particles[index].place[axis];
}

static inline double interpolate(double distance)
{
    double position = fmin(distance, 1) * TABLE;
    int cell = (int)position;
    return table[cell] + (position - cell) * (table[cell + 1] - table[cell]);
}

static int compare_depths(const void *left, const void *right)
{
    double difference =
        ((const struct particle *)left)->place[2] - ((const struct particle *)right)->place[2];
    return (difference > 0) - (difference < 0);
}

static void compute_forces(void)
{
    for (int index = 0; index < PARTICLES; index++)
        for (int other = index + 1; other < index + NEIGHBOURS && other < PARTICLES; other++) {
            double squared = 0;
            for (int axis = 0; axis < 3; axis++)
                squared += pow(coordinate(index, axis) - coordinate(other, axis), 2);
            double force = interpolate(sqrt(squared));
            particles[index].force += force;
            particles[other].force -= force;
        }
}

int main(void)
{
    for (int cell = 0; cell < TABLE + 2; cell++)
        table[cell] = exp(-4.0 * cell / TABLE);
    for (int index = 0; index < 3 * PARTICLES; index++)
        particles[index / 3].place[index % 3] = drand48();
    for (int step = 0; step < STEPS; step++) {
        qsort(particles, PARTICLES, sizeof *particles, compare_depths);
        compute_forces();
        for (int index = 0; index < PARTICLES; index++)
            particles[index].place[2] += 1e-7 * particles[index].force;
    }
    printf("%g\n", particles[0].force);
    return 0;
}
