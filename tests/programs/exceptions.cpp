// Exceptions through three frames, std::thread, templates, operators and std::string.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#define KEEP __attribute__((noinline))

static volatile int sink;

namespace shapes
{
template <typename Number> struct Grid {
    Number cells[4];
    KEEP Number &operator[](int index)
    {
        sink = index;
        return cells[index];
    }
    KEEP Number operator*(Number factor) const
    {
        sink = 1;
        return cells[0] * factor;
    }
};
} // namespace shapes

KEEP void third(int value)
{
    if (value >= 0)
        throw std::runtime_error("thrown");
}

KEEP void second(int value)
{
    std::string text(100, 'x');
    third(value + static_cast<int>(text.size()));
}

KEEP void first(int value)
{
    second(value);
    sink = 2;
}

KEEP void afterwards()
{
    volatile char large[4096];
    large[0] = 1;
    sink = large[0];
}

int main()
{
    for (int round = 0; round < 3; round++) {
        try {
            first(round);
        } catch (const std::exception &error) {
            std::puts(error.what());
        }
        afterwards();
    }
    std::thread(afterwards).join();
    shapes::Grid<double> grid{};
    for (int round = 0; round < 1000; round++)
        grid[round % 4] += grid * 0.5;
    return 0;
}
