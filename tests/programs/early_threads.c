/* A library whose constructor starts threads, which call the program while Waitline is set up. */
#include <pthread.h>

void busy(void);
int go_on(void);

static pthread_t threads[4];

static void *spin(void *unused)
{
    while (go_on())
        busy();
    return NULL;
}

__attribute__((constructor)) static void start_threads(void)
{
    for (int index = 0; index < 4; index++)
        pthread_create(&threads[index], NULL, spin, NULL);
}

void join_threads(void)
{
    for (int index = 0; index < 4; index++)
        pthread_join(threads[index], NULL);
}
