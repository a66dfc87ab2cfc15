// Many small calls on C++ streams.
#include <fstream>
#include <iostream>
#include <sstream>

int main()
{
    {
        std::ofstream binary("small.bin");
        std::fstream text("small.txt", std::ios::out);
        std::ostringstream memory;
        for (long count = 0; count < 500000; count++)
            binary.write(reinterpret_cast<const char *>(&count), sizeof count);
        for (int count = 0; count < 1000; count++) {
            text << count + 0.5 << " " << static_cast<float>(count) << "\n";
            memory << count;
        }
        std::ofstream() << 1;
        std::ostream(nullptr) << 1;
    }
    std::ifstream text("small.txt");
    text.exceptions(std::ios::failbit);
    double sum = 0;
    try {
        for (double number; text >> number;)
            sum += number;
    } catch (const std::ios::failure &) {
        std::cout << sum << "\n";
    }
}
