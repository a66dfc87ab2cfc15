// Keeps the loader, the allocator and the unwinder busy on two threads, and writes through a
// stream.
#include <ctime>
#include <dlfcn.h>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static void churn()
{
    while (std::clock() < CLOCKS_PER_SEC) {
        void *library = dlopen("./libfirst.so", RTLD_NOW);
        reinterpret_cast<void (*)()>(dlsym(library, "first"))();
        dlclose(library);
        try {
            std::vector<std::string> texts(50, std::string(3000, 'x'));
            throw std::runtime_error(texts[0]);
        } catch (const std::exception &) {
        }
    }
}

int main()
{
    std::thread other(churn);
    churn();
    other.join();
    std::ofstream("stream.txt") << std::string(100000, 'x') << 42 << '\n';
    std::string line;
    std::ifstream in("stream.txt");
    std::getline(in, line);
    std::cout << line.size() << '\n';
    return 0;
}
