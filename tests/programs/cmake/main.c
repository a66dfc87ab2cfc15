#include <waitline.h>

#ifdef __cplusplus
extern "C" {
#endif
void part(void);
#ifdef __cplusplus
}
#endif

__attribute__((noinline)) static void first(void)
{
    part();
}

__attribute__((noinline)) static void second(void)
{
    part();
}

int main(void)
{
    WAITLINE_BEGIN("phase");
    first();
    second();
    WAITLINE_END("phase");
    return 0;
}
