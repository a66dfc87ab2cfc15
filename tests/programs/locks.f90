! Thread 0 waits 150 ms for each of two locks, which thread 1 holds while it dawdles.
program locks
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: plain
  integer(omp_nest_lock_kind) :: nestable

  call omp_init_lock(plain)
  call omp_init_nest_lock(nestable)
  !$omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) then
    call omp_set_lock(plain)
    call omp_set_nest_lock(nestable)
    if (omp_test_nest_lock(nestable) /= 2) stop 3
    call omp_unset_nest_lock(nestable)
  end if
  !$omp barrier
  if (omp_get_thread_num() == 1) then
    call dawdle()
    call omp_unset_lock(plain)
    call dawdle()
  else
    call omp_set_lock(plain)
    call omp_unset_lock(plain)
    call omp_set_nest_lock(nestable)
  end if
  call omp_unset_nest_lock(nestable)
  !$omp end parallel
  if (.not. omp_test_lock(plain)) stop 4
  call omp_unset_lock(plain)
  call omp_destroy_lock(plain)
  call omp_destroy_nest_lock(nestable)
end program

subroutine dawdle()
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import :: c_int
      integer(c_int), value :: microseconds
    end function
  end interface
  if (usleep(150000) /= 0) stop 5
end subroutine
