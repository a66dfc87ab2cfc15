/* It passes for the Python of HEX_VERSION, and has nothing but nonsense where its state should be.
 */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#ifndef HEX_VERSION
#define HEX_VERSION 0x036300f0
#define CODE_SIZE 0
#endif

#define NONSENSE 0x5a5a5a5a5a58

const unsigned long Py_Version = HEX_VERSION;
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
uint64_t _PyRuntime[512] = {[0 ... 511] = NONSENSE};
uint64_t PyCode_Type[8] = {[4] = CODE_SIZE};

__attribute__((noinline)) void _PyEval_EvalFrameDefault(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        for (volatile int count = 0; count < 100000; count++)
            ;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int main(void)
{
    _PyEval_EvalFrameDefault();
    puts("done");
}
