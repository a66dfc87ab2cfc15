/*
 * Waitline's own version of Score-P's user macros, for C and C++, after Score-P's manual. They are
 * empty unless `waitline` builds the program. Parameters, metrics and topologies are not recorded.
 *
 * As in Score-P, a macro brings its own semicolon.
 */
#ifndef WAITLINE_SCOREP_USER_H
#define WAITLINE_SCOREP_USER_H

/* Variadic macros would draw a warning in C89 and C++98. */
#pragma GCC system_header

#include <stddef.h>
#include <stdint.h>

typedef void *SCOREP_User_RegionHandle;
typedef uint32_t SCOREP_User_RegionType;
typedef uint64_t SCOREP_User_ParameterHandle;
typedef uint32_t SCOREP_User_MetricType;
typedef uint32_t SCOREP_SamplingSetHandle;
typedef void *SCOREP_User_CartesianTopologyHandle;

#define SCOREP_USER_INVALID_REGION NULL
#define SCOREP_USER_INVALID_PARAMETER -1
#define SCOREP_USER_INVALID_CARTESIAN_TOPOLOGY NULL
#define SCOREP_INVALID_SAMPLING_SET 0

#define SCOREP_USER_REGION_TYPE_COMMON 0
#define SCOREP_USER_REGION_TYPE_FUNCTION 1
#define SCOREP_USER_REGION_TYPE_LOOP 2
#define SCOREP_USER_REGION_TYPE_DYNAMIC 4
#define SCOREP_USER_REGION_TYPE_PHASE 8

#define SCOREP_USER_METRIC_TYPE_INT64 0
#define SCOREP_USER_METRIC_TYPE_UINT64 1
#define SCOREP_USER_METRIC_TYPE_DOUBLE 2
#define SCOREP_USER_METRIC_CONTEXT_GLOBAL 0
#define SCOREP_USER_METRIC_CONTEXT_CALLPATH 1

#if defined(SCOREP_USER_ENABLE) && defined(WAITLINE_ENABLED)

#ifdef __cplusplus
extern "C" {
#endif
void waitline_range_define(void **handle, const char *name, int type, const char *file, int line);
int waitline_is_recording(void);
void waitline_range_begin(void **handle, const char *name, int type, const char *file, int line);
void waitline_range_end(void *handle, const char *name);
void waitline_set_paused(int paused);
#ifdef __cplusplus
}

class waitline_scorep_scope
{
  public:
    __attribute__((always_inline, no_instrument_function))
    waitline_scorep_scope(const char *name, int type, const char *file, int line)
        : handle()
    {
        waitline_range_begin(&handle, name, type, file, line);
    }

    __attribute__((always_inline, no_instrument_function)) ~waitline_scorep_scope()
    {
        waitline_range_end(handle, "");
    }

  private:
    waitline_scorep_scope(const waitline_scorep_scope &);
    waitline_scorep_scope &operator=(const waitline_scorep_scope &);
    void *handle;
};

#define WAITLINE_SCOREP_JOIN_(first, second) first##second
#define WAITLINE_SCOREP_JOIN(first, second) WAITLINE_SCOREP_JOIN_(first, second)
#define SCOREP_USER_REGION(name, type)                                                           \
    waitline_scorep_scope WAITLINE_SCOREP_JOIN(waitline_scorep_, __LINE__)(name, type, __FILE__, \
                                                                           __LINE__);

/* The bare name would join the methods of different classes. */
#define WAITLINE_SCOREP_FUNCTION __PRETTY_FUNCTION__
#else
#define WAITLINE_SCOREP_FUNCTION __extension__ __func__
#endif

#define SCOREP_USER_REGION_DEFINE(handle) \
    static SCOREP_User_RegionHandle handle __attribute__((unused));
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle) SCOREP_User_RegionHandle handle = NULL;
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle) extern SCOREP_User_RegionHandle handle;
#define SCOREP_USER_REGION_INIT(handle, name, type) \
    waitline_range_define(&(handle), name, type, __FILE__, __LINE__);
#define SCOREP_USER_REGION_BEGIN(handle, name, type) \
    waitline_range_begin(&(handle), name, type, __FILE__, __LINE__);
#define SCOREP_USER_REGION_ENTER(handle) waitline_range_begin(&(handle), "", 0, "", 0);
#define SCOREP_USER_REGION_END(handle) waitline_range_end(handle, "");
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type) \
    waitline_range_begin(NULL, name, type, __FILE__, __LINE__);
#define SCOREP_USER_REGION_BY_NAME_END(name) waitline_range_end(NULL, name);
#define SCOREP_USER_FUNC_BEGIN() \
    SCOREP_USER_REGION_BY_NAME_BEGIN(WAITLINE_SCOREP_FUNCTION, SCOREP_USER_REGION_TYPE_FUNCTION)
#define SCOREP_USER_FUNC_END() SCOREP_USER_REGION_BY_NAME_END(WAITLINE_SCOREP_FUNCTION)

#define SCOREP_RECORDING_ON() waitline_set_paused(0);
#define SCOREP_RECORDING_OFF() waitline_set_paused(1);
#define SCOREP_RECORDING_IS_ON() waitline_is_recording()

/* Score-P evaluates these values, and a variable may have no other use. */
__attribute__((no_instrument_function)) static __inline__ void waitline_scorep_ignore(int first,
                                                                                      ...)
{
    (void)first;
}
#define WAITLINE_SCOREP_IGNORE(...) waitline_scorep_ignore(0, __VA_ARGS__);

#define SCOREP_USER_REWIND_CHECK(handle, value) waitline_range_end(((void)(value), handle), "");

#define SCOREP_USER_METRIC_LOCAL(handle) \
    static SCOREP_SamplingSetHandle handle __attribute__((unused));
#define SCOREP_USER_METRIC_GLOBAL(handle) SCOREP_SamplingSetHandle handle = 0;
#define SCOREP_USER_METRIC_EXTERNAL(handle) extern SCOREP_SamplingSetHandle handle;
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(topology, name, dimensions)        \
    SCOREP_User_CartesianTopologyHandle topology __attribute__((unused)) = NULL; \
    WAITLINE_SCOREP_IGNORE(name, dimensions)

#else

#define SCOREP_USER_REGION(name, type)
#define SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle)
#define SCOREP_USER_REGION_INIT(handle, name, type)
#define SCOREP_USER_REGION_BEGIN(handle, name, type)
#define SCOREP_USER_REGION_ENTER(handle)
#define SCOREP_USER_REGION_END(handle)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type)
#define SCOREP_USER_REGION_BY_NAME_END(name)
#define SCOREP_USER_FUNC_BEGIN()
#define SCOREP_USER_FUNC_END()
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON() 0
#define WAITLINE_SCOREP_IGNORE(...)
#define SCOREP_USER_REWIND_CHECK(handle, value)
#define SCOREP_USER_METRIC_LOCAL(handle)
#define SCOREP_USER_METRIC_GLOBAL(handle)
#define SCOREP_USER_METRIC_EXTERNAL(handle)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(topology, name, dimensions)

#endif

#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_OA_PHASE_BEGIN(handle, name, type) \
    SCOREP_USER_REGION_BEGIN(handle, name, (type) | SCOREP_USER_REGION_TYPE_PHASE)
#define SCOREP_USER_OA_PHASE_END(handle) SCOREP_USER_REGION_END(handle)

/* A rewind region is a plain one: nothing is discarded. */
#define SCOREP_USER_REWIND_DEFINE(handle) SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name) \
    SCOREP_USER_REGION_BEGIN(handle, name, SCOREP_USER_REGION_TYPE_COMMON)

#define SCOREP_USER_PARAMETER_DEFINE(handle)
#define SCOREP_USER_PARAMETER_INT64(name, value) WAITLINE_SCOREP_IGNORE(name, value)
#define SCOREP_USER_PARAMETER_UINT64(name, value) WAITLINE_SCOREP_IGNORE(name, value)
#define SCOREP_USER_PARAMETER_STRING(name, value) WAITLINE_SCOREP_IGNORE(name, value)

#define SCOREP_USER_METRIC_INIT(handle, name, unit, type, context) \
    WAITLINE_SCOREP_IGNORE(name, unit, type, context)
#define SCOREP_USER_METRIC_INT64(handle, value) WAITLINE_SCOREP_IGNORE(value)
#define SCOREP_USER_METRIC_UINT64(handle, value) WAITLINE_SCOREP_IGNORE(value)
#define SCOREP_USER_METRIC_DOUBLE(handle, value) WAITLINE_SCOREP_IGNORE(value)

#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(topology)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(topology, size, periodic, name) \
    WAITLINE_SCOREP_IGNORE(size, periodic, name)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(topology) WAITLINE_SCOREP_IGNORE(0)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(topology, ...) WAITLINE_SCOREP_IGNORE(__VA_ARGS__)

#endif
