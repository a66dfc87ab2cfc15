/*
 * Waitline has its own version of the user macros of Score-P. These are for Fortran, in free and in
 * fixed form. They are empty unless waitline builds the program. Parameters, metrics and topologies
 * are not recorded.
 *
 * A line must not outgrow its limit, so the macros become shorter than they were, and pass no file.
 */
#ifndef WAITLINE_SCOREP_USER_INC
#define WAITLINE_SCOREP_USER_INC

#define SCOREP_USER_REGION_HANDLE integer(8)
#define SCOREP_USER_INVALID_REGION 0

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

#define SCOREP_USER_REGION_DEFINE(h) integer(8)::h=0
#define SCOREP_USER_REGION_INIT(h,n,t) call waitline_d(h,n,t)
#define SCOREP_USER_REGION_BEGIN(h,n,t) call waitline_b(h,n,t)
#define SCOREP_USER_REGION_ENTER(h) call waitline_bh(h)
#define SCOREP_USER_REGION_END(h) call waitline_e(h)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(n,t) call waitline_bn(n,t)
#define SCOREP_USER_REGION_BY_NAME_END(n) call waitline_en(n)
#define SCOREP_USER_FUNC_DEFINE() integer(8)::wl_f=0
#define SCOREP_USER_FUNC_BEGIN(n) call waitline_b(wl_f,n,1)
#define SCOREP_USER_FUNC_END() call waitline_e(wl_f)
#define SCOREP_USER_OA_PHASE_BEGIN(h,n,t) call waitline_b(h,n,8)
#define SCOREP_USER_REWIND_POINT(h,n) call waitline_b(h,n,0)

#define SCOREP_RECORDING_ON() call waitline_resume
#define SCOREP_RECORDING_OFF() call waitline_pause
#define SCOREP_RECORDING_IS_ON(l) call waitline_r(l,kind(l))

/* A statement, since it may follow a logical if. It also keeps the handle from being unused. */
#define WAITLINE_SCOREP_IGNORE(h) h=0

#else

#define SCOREP_USER_REGION_DEFINE(h)
#define SCOREP_USER_REGION_INIT(h,n,t)
#define SCOREP_USER_REGION_BEGIN(h,n,t)
#define SCOREP_USER_REGION_ENTER(h)
#define SCOREP_USER_REGION_END(h)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(n,t)
#define SCOREP_USER_REGION_BY_NAME_END(n)
#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_FUNC_BEGIN(n)
#define SCOREP_USER_FUNC_END()
#define SCOREP_USER_OA_PHASE_BEGIN(h,n,t)
#define SCOREP_USER_REWIND_POINT(h,n)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON(l) l=transfer(0,l)
#define WAITLINE_SCOREP_IGNORE(h)

#endif

#define SCOREP_USER_OA_PHASE_END(h) SCOREP_USER_REGION_END(h)
#define SCOREP_USER_REWIND_DEFINE(h) SCOREP_USER_REGION_DEFINE(h)
#define SCOREP_USER_REWIND_CHECK(h,v) SCOREP_USER_REGION_END(h)

#define SCOREP_USER_PARAMETER_DEFINE(h) SCOREP_USER_REGION_DEFINE(h)
#define SCOREP_USER_PARAMETER_INT64(h,n,v) WAITLINE_SCOREP_IGNORE(h)
#define SCOREP_USER_PARAMETER_UINT64(h,n,v) WAITLINE_SCOREP_IGNORE(h)
#define SCOREP_USER_PARAMETER_STRING(h,n,v) WAITLINE_SCOREP_IGNORE(h)

#define SCOREP_USER_METRIC_LOCAL(h) SCOREP_USER_REGION_DEFINE(h)
#define SCOREP_USER_METRIC_INIT(h,n,u,t,c) WAITLINE_SCOREP_IGNORE(h)
#define SCOREP_USER_METRIC_INT64(h,v) WAITLINE_SCOREP_IGNORE(h)
#define SCOREP_USER_METRIC_UINT64(h,v) WAITLINE_SCOREP_IGNORE(h)
#define SCOREP_USER_METRIC_DOUBLE(h,v) WAITLINE_SCOREP_IGNORE(h)

#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(h) SCOREP_USER_REGION_DEFINE(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(h,n,d) WAITLINE_SCOREP_IGNORE(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(h,s,p,n) WAITLINE_SCOREP_IGNORE(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(h) WAITLINE_SCOREP_IGNORE(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(h,d,c) WAITLINE_SCOREP_IGNORE(h)

#endif
