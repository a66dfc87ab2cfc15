// A C++20 coroutine works 100 ms in ten turns, and its caller 10 ms between them.
#include <coroutine>
#include <ctime>

#define BURN(milliseconds)                                            \
    for (clock_t end = clock() + (milliseconds)*1000; clock() < end;) \
    continue

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<promise_type> handle;
};

__attribute__((noinline)) Task heavy()
{
    for (;;) {
        BURN(10);
        co_await std::suspend_always{};
    }
}

__attribute__((noinline)) void light()
{
    BURN(1);
}

int main()
{
    volatile auto make = heavy;
    Task task = make();
    for (int turn = 0; turn < 10; turn++) {
        task.handle.resume();
        light();
    }
    task.handle.destroy();
}
