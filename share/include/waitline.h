/*
 * Names a region or a phase, and pauses recording. Built without `waitline`, all of this compiles
 * to nothing, so a copy of this file can live in your sources.
 *
 * A region ends at its WAITLINE_END, or at the latest when the function that began it returns.
 * In C++, WAITLINE_SCOPE names the rest of its block.
 */
#ifndef WAITLINE_H
#define WAITLINE_H

#ifdef WAITLINE_ENABLED

#ifdef __cplusplus
extern "C" {
#endif
void waitline_region_begin(const char *name, const char *file, int line);
void waitline_region_end(const char *name);
void waitline_set_paused(int paused);
void waitline_range_begin(void **handle, const char *name, int type, const char *file, int line);
void waitline_range_end(void *handle, const char *name);
#ifdef __cplusplus
}

class waitline_scope
{
  public:
    __attribute__((always_inline, no_instrument_function))
    waitline_scope(const char *name, const char *file, int line)
        : handle()
    {
        waitline_range_begin(&handle, name, 0, file, line);
    }

    __attribute__((always_inline, no_instrument_function)) ~waitline_scope()
    {
        waitline_range_end(handle, "");
    }

  private:
    waitline_scope(const waitline_scope &);
    waitline_scope &operator=(const waitline_scope &);
    void *handle;
};

#define WAITLINE_JOIN_(first, second) first##second
#define WAITLINE_JOIN(first, second) WAITLINE_JOIN_(first, second)
#define WAITLINE_SCOPE(name) \
    waitline_scope WAITLINE_JOIN(waitline_scope_, __LINE__)(name, __FILE__, __LINE__)
#endif

#define WAITLINE_BEGIN(name) waitline_region_begin(name, __FILE__, __LINE__)
#define WAITLINE_END(name) waitline_region_end(name)
#define WAITLINE_PAUSE() waitline_set_paused(1)
#define WAITLINE_RESUME() waitline_set_paused(0)

#else

#define WAITLINE_BEGIN(name) ((void)sizeof(name))
#define WAITLINE_END(name) ((void)sizeof(name))
#define WAITLINE_SCOPE(name) ((void)sizeof(name))
#define WAITLINE_PAUSE() ((void)0)
#define WAITLINE_RESUME() ((void)0)

#endif
#endif
