! Names a region or a phase, and pauses recording. Compile this file with your sources. Built
! without `waitline`, its procedures are empty.
!
! A region ends at its waitline_end, or at the latest when the procedure that began it returns.
module waitline
  implicit none

#ifdef WAITLINE_ENABLED
  interface
    subroutine waitline_begin(name)
      character(len=*), intent(in) :: name
    end subroutine waitline_begin

    subroutine waitline_end(name)
      character(len=*), intent(in) :: name
    end subroutine waitline_end

    subroutine waitline_pause()
    end subroutine waitline_pause

    subroutine waitline_resume()
    end subroutine waitline_resume
  end interface
#else
contains
  subroutine waitline_begin(name)
    character(len=*), intent(in) :: name
    if (len(name) < 0) return
  end subroutine waitline_begin

  subroutine waitline_end(name)
    character(len=*), intent(in) :: name
    if (len(name) < 0) return
  end subroutine waitline_end

  subroutine waitline_pause()
  end subroutine waitline_pause

  subroutine waitline_resume()
  end subroutine waitline_resume
#endif
end module waitline
