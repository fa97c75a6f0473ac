! Fortran loops with their cures. Usage: fields KERNEL SIDE
module kernels
  implicit none
contains
  subroutine pressure(p, rho, e, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: p(n, n)
    real(8), intent(in) :: rho(n, n), e(n, n)
    integer :: i, j
    do j = 1, n
      do i = 1, n
        p(i, j) = 0.4d0 * rho(i, j) * e(i, j) + 0.1d0 * e(i, j) * e(i, j) + 0.2d0
      end do
    end do
  end subroutine

  subroutine advance(p, rho, e, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: p(n, n)
    real(8), intent(in) :: rho(n, n), e(n, n)
    integer :: i, j
#ifdef CURED
    do j = 1, n
      do i = 1, n
#else
    do i = 1, n
      do j = 1, n
#endif
        p(i, j) = 0.5d0 * p(i, j) + rho(i, j) * e(i, j)
      end do
    end do
  end subroutine

  subroutine energy(p, rho, e, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: p(n * n)
    real(8), intent(in) :: rho(n * n), e(n * n)
    real(8) :: total
    integer :: i
    total = 0
#ifdef CURED
    !$omp simd reduction(+:total)
#endif
    do i = 1, n * n
      total = total + rho(i) * e(i)
    end do
    p(1) = total
  end subroutine

  subroutine velocity(p, rho, e, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: p(n * n)
    real(8), intent(in) :: rho(n * n), e(n * n)
    real(8) :: dx
    integer :: i
    dx = e(5)
    do i = 1, n * n
#ifdef CURED
      p(i) = (rho(i) - e(i)) * (1 / dx)
#else
      p(i) = (rho(i) - e(i)) / dx
#endif
    end do
  end subroutine
end module

program fields
  use kernels
  implicit none
  real(8), allocatable :: p(:, :), rho(:, :), e(:, :)
  character(20) :: name, side
  integer(8) :: start, finish, rate, best
  integer :: n, round, repeat, batch

  call get_command_argument(1, name)
  call get_command_argument(2, side)
  read (side, *) n
  allocate (p(n, n), rho(n, n), e(n, n), source=1.5d0)
  best = huge(best)
  batch = 1 + 160000 / (n * n)
  do round = 1, max(8, 240000000 / (batch * n * n) / merge(6, 1, n > 400))
    call system_clock(start, rate)
    do repeat = 1, batch
      select case (name(1:1))
      case ('p'); call pressure(p, rho, e, n)
      case ('a'); call advance(p, rho, e, n)
      case ('e'); call energy(p, rho, e, n)
      case default; call velocity(p, rho, e, n)
      end select
    end do
    call system_clock(finish)
    best = min(best, finish - start)
  end do
  print '(es14.6)', real(best, 8) / rate / batch
end program
