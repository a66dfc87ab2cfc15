/* Scoped regions, left in each way that a block can be left. */
#include <string>
#include <waitline.h>

#include "scenario.h"

KEEP static void work()
{
    nap(1);
}

int main()
{
    for (int round = 0; round < 3; round++) {
        try {
            WAITLINE_SCOPE("outer");
            WAITLINE_SCOPE(("round " + std::to_string(round)).c_str());
            if (round == 0)
                continue;
            if (round == 1)
                throw round;
        } catch (int) {
        }
        work();
    }
}
