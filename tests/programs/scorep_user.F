! Score-P's user macros, valid in fixed and in free form.
#include "scorep/SCOREP_User.inc"
      subroutine annotated()
      implicit none
      SCOREP_USER_FUNC_DEFINE()
      SCOREP_USER_PARAMETER_DEFINE(size)
      SCOREP_USER_FUNC_BEGIN("whole")
      SCOREP_USER_PARAMETER_INT64(size, "size", 1)
      SCOREP_USER_PARAMETER_UINT64(size, "size", 1)
      SCOREP_USER_PARAMETER_STRING(size, "size", "a")
      SCOREP_USER_FUNC_END()
      end

      program main
      implicit none
      integer round, before, after
      character(len=20) padded
      SCOREP_USER_REGION_DEFINE(h)
      SCOREP_USER_REGION_DEFINE(later)
      SCOREP_USER_REGION_DEFINE(o)
      SCOREP_USER_REWIND_DEFINE(attempt)
      SCOREP_USER_METRIC_LOCAL(m)
      SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(grid)
      SCOREP_USER_METRIC_INIT(m, "m", "s", 0, 0)
      SCOREP_USER_METRIC_INT64(m, 1)
      SCOREP_USER_METRIC_UINT64(m, 1)
      SCOREP_USER_METRIC_DOUBLE(m, 1.0)
      SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 1)
      SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 4, 0, "x")
      SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
      SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 1, round)
      SCOREP_USER_REGION_INIT(later, "later", 0)
      padded = "named"
      do round = 1, 3
      SCOREP_USER_REGION_BEGIN(h, "cycle",SCOREP_USER_REGION_TYPE_PHASE)
        SCOREP_USER_REGION_BY_NAME_BEGIN(padded, 0)
        SCOREP_USER_REGION_ENTER(later)
        call annotated()
        SCOREP_USER_REGION_END(later)
        SCOREP_USER_REGION_BY_NAME_END("named")
                                               SCOREP_USER_REGION_END(h)
      end do
      SCOREP_USER_OA_PHASE_BEGIN(o, "a name that fills all its line", 0)
      SCOREP_USER_REWIND_POINT(attempt, "attempt")
      SCOREP_USER_REWIND_CHECK(attempt, .true.)
      SCOREP_USER_OA_PHASE_END(o)
      SCOREP_RECORDING_IS_ON(before)
      SCOREP_RECORDING_OFF()
      SCOREP_RECORDING_IS_ON(after)
      call annotated()
      SCOREP_RECORDING_ON()
      print '(2i1)', before, after
      end
