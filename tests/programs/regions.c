/* User regions, with names that every output must keep as text. */
#include <waitline.h>

#include "scenario.h"

KEEP static void work(void)
{
    nap(10);
}

KEEP static void forgetful(void)
{
    WAITLINE_BEGIN("never ended");
    work();
}

int main(int argc, char **argv)
{
    WAITLINE_BEGIN("phase");
    work();
    WAITLINE_PAUSE();
    work();
    nap(300);
    WAITLINE_RESUME();
    forgetful();
    WAITLINE_END("unknown");
    WAITLINE_END("phase");
    for (int index = 1; index < argc; index++) {
        WAITLINE_BEGIN(argv[index]);
        nap(20);
        WAITLINE_END(argv[index]);
    }
    return 0;
}
