! Fortran loops over a wave. Usage: waves KERNEL SIZE
module kernels
  implicit none
contains
  subroutine wave(next, now, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: next(n)
    real(8), intent(in) :: now(n)
    integer :: i
    do i = 2, n - 1
      next(i) = 1.5d0 * now(i) - 0.5d0 * next(i) + 0.25d0 * (now(i - 1) + now(i + 1))
    end do
  end subroutine

  subroutine residual(next, now, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: next(n)
    real(8), intent(in) :: now(n)
    real(8) :: total
    integer :: i
    total = 0
#ifdef CURED
    !$omp simd reduction(+:total)
#endif
    do i = 2, n
      total = total + abs(next(i) - now(i))
    end do
    next(1) = total
  end subroutine

  subroutine filter(next, now, n)
    integer, intent(in) :: n
    real(4), intent(inout) :: next(n)
    real(4), intent(in) :: now(n)
    integer :: i
    do i = 1, n
#ifdef CURED
      next(i) = 0.9 * next(i) + 0.1 * now(i) * now(i)
#else
      next(i) = 0.9d0 * next(i) + 0.1d0 * now(i) * now(i)
#endif
    end do
  end subroutine

  subroutine laplace(next, now, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: next(n, n)
    real(8), intent(in) :: now(n, n)
    integer :: i, j
#ifdef CURED
    do j = 2, n - 1
      do i = 2, n - 1
#else
    do i = 2, n - 1
      do j = 2, n - 1
#endif
        next(i, j) = 0.25d0 * (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1))
      end do
    end do
  end subroutine
end module

program waves
  use kernels
  implicit none
  real(8), allocatable :: next(:), now(:)
  real(4), allocatable :: next4(:), now4(:)
  character(20) :: name, size
  integer(8) :: start, finish, rate, best
  integer :: n, elements, round, repeat, batch

  call get_command_argument(1, name)
  call get_command_argument(2, size)
  read (size, *) n
  elements = merge(n * n, n, name == 'laplace')
  allocate (next(elements), now(elements), source=1.5d0)
  allocate (next4(n), now4(n), source=1.5)
  batch = 1 + 160000 / elements
  best = huge(best)
  do round = 1, merge(20, 1500, name == 'laplace')
    call system_clock(start, rate)
    do repeat = 1, batch
      select case (name(1:1))
      case ('w'); call wave(next, now, n)
      case ('r'); call residual(next, now, n)
      case ('f'); call filter(next4, now4, n)
      case default; call laplace(next, now, n)
      end select
    end do
    call system_clock(finish)
    best = min(best, finish - start)
  end do
  print '(es14.6)', real(best, 8) / rate / batch
end program
