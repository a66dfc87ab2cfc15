/*
 * Names a region or a phase, and pauses recording. Built without `waitline`, all of this compiles
 * to nothing, so a copy of this file can live in your sources.
 *
 * A region ends at its WAITLINE_END, or at the latest when the function that began it returns.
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
#ifdef __cplusplus
}
#endif

#define WAITLINE_BEGIN(name) waitline_region_begin(name, __FILE__, __LINE__)
#define WAITLINE_END(name) waitline_region_end(name)
#define WAITLINE_PAUSE() waitline_set_paused(1)
#define WAITLINE_RESUME() waitline_set_paused(0)

#else

#define WAITLINE_BEGIN(name) ((void)sizeof(name))
#define WAITLINE_END(name) ((void)sizeof(name))
#define WAITLINE_PAUSE() ((void)0)
#define WAITLINE_RESUME() ((void)0)

#endif
#endif
