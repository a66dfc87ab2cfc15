/* With -DLIBRARY and -z now, its resolver runs before a library that was loaded earlier is
 * relocated. */
#include <stdlib.h>

int call_chosen(void);

#ifdef LIBRARY
static int plain(void)
{
    return 0;
}

static int (*pick(void))(void)
{
    return getenv("NO_SUCH_VARIABLE") ? NULL : plain;
}

int chosen(void) __attribute__((ifunc("pick")));

int call_chosen(void)
{
    return chosen();
}
#else
int main(void)
{
    return call_chosen();
}
#endif
