// A C++ workload with the traits of a hydrodynamics code: accessors, templates and a sort.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

template <typename Number> class Field
{
  public:
    explicit Field(std::size_t size) : values(size, 1)
    {
    }
    Number &operator()(std::size_t index)
    {
        return values[index];
    }
    std::size_t size() const
    {
        return values.size();
    }

  private:
    std::vector<Number> values;
};

template <typename Number> __attribute__((noinline)) Number volume(Number width, Number height)
{
    return std::sqrt(width * width + height * height) / (1 + width);
}

template <typename Number> void advance(Field<Number> &pressure, Field<Number> &energy)
{
    for (std::size_t cell = 1; cell + 1 < pressure.size(); cell++)
        energy(cell) =
            (pressure(cell - 1) + pressure(cell + 1)) / 2 + static_cast<Number>(cell % 7);
    for (std::size_t cell = 0; cell < pressure.size(); cell++)
        pressure(cell) = volume(pressure(cell), energy(cell));
}

int main()
{
    const std::size_t cells = 200000;
    Field<double> pressure(cells);
    Field<double> energy(cells);
    std::vector<std::size_t> order(cells / 100);
    for (int step = 0; step < 2200; step++) {
        advance(pressure, energy);
        std::iota(order.begin(), order.end(), 0);
        std::sort(order.begin(), order.end(), [&](std::size_t left, std::size_t right) {
            return energy(left) < energy(right);
        });
    }
    std::printf("%g\n", pressure(order[0]));
    return 0;
}
