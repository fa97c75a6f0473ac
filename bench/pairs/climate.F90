! Loops of an atmosphere model. Usage: climate KERNEL SIZE
module kernels
  implicit none
contains
  subroutine humidity(q, t, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: q(n)
    real(8), intent(in) :: t(n)
    integer :: i
    do i = 1, n
      q(i) = 6.1d0 + t(i) * (0.44d0 + t(i) * (0.014d0 + t(i) * 2.6d-4))
    end do
  end subroutine

  subroutine mass(q, t, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: q(n)
    real(8), intent(in) :: t(n)
    real(8) :: total
    integer :: i
    total = 0
#ifdef CURED
    !$omp simd reduction(+:total)
#endif
    do i = 2, n
      total = total + t(i) * (1 + 0.61d0 * q(i))
    end do
    q(1) = total
  end subroutine

  subroutine tendency(q, t, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: q(n)
    real(8), intent(in) :: t(n)
    real(8) :: step
    integer :: i
    step = 2 + t(2)
    do i = 1, n
#ifdef CURED
      q(i) = (t(i) + q(i)) * (1 / step)
#else
      q(i) = (t(i) + q(i)) / step
#endif
    end do
  end subroutine

  subroutine albedo(q, t, n)
    integer, intent(in) :: n
    real(4), intent(inout) :: q(n)
    real(4), intent(in) :: t(n)
    integer :: i
    do i = 1, n
#ifdef CURED
      q(i) = 0.3 + 0.2 * t(i) * t(i) + 0.1 * q(i)
#else
      q(i) = 0.3d0 + 0.2d0 * t(i) * t(i) + 0.1d0 * q(i)
#endif
    end do
  end subroutine

  subroutine nudge(q, t, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: q(n, n)
    real(8), intent(in) :: t(n, n)
    integer :: i, j
#ifdef CURED
    do j = 1, n
      do i = 1, n
#else
    do i = 1, n
      do j = 1, n
#endif
        q(i, j) = q(i, j) + 0.05d0 * (t(i, j) - q(i, j))
      end do
    end do
  end subroutine

  subroutine rain(q, t, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: q(n)
    real(8), intent(in) :: t(n)
    real(8) :: wet, dry
    integer :: i
    do i = 1, n
#ifdef CURED
      wet = 0.7d0 * (t(i) - 0.55d0)
      dry = 0.02d0 * t(i)
      q(i) = merge(wet, dry, t(i) > 0.55d0)
#else
      if (t(i) > 0.55d0) then
        q(i) = 0.7d0 * (t(i) - 0.55d0)
      else
        q(i) = 0.02d0 * t(i)
      end if
#endif
    end do
  end subroutine

  subroutine bands(q, t, given_count, n)
    integer, intent(in) :: given_count, n
#ifdef CURED
    integer, parameter :: count = 2
#else
#define count given_count
#endif
    real(8), intent(inout) :: q(count, n)
    real(8), intent(in) :: t(count, n)
    integer :: i, band
    do i = 1, n
      do band = 1, count
        q(band, i) = 0.6d0 * t(band, i) + 0.3d0 * q(band, i)
      end do
    end do
  end subroutine
end module

program climate
  use kernels
  implicit none
  real(8), allocatable :: q(:), t(:)
  real(4), allocatable :: q4(:), t4(:)
  character(20) :: name, size
  integer(8) :: start, finish, rate, best
  integer :: n, elements, round, repeat, batch

  call get_command_argument(1, name)
  call get_command_argument(2, size)
  read (size, *) n
  elements = merge(n * n, merge(2 * n, n, name == 'bands'), name == 'nudge')
  allocate (q(elements), t(elements), source=1.5d0)
  allocate (q4(n), t4(n), source=0.5)
  call random_number(t)
  batch = 1 + 160000 / elements
  best = huge(best)
  do round = 1, merge(10 + 30000000 / elements, merge(500, 2000, name == 'rain'), name == 'nudge')
    call system_clock(start, rate)
    do repeat = 1, batch
      select case (name(1:1))
      case ('h'); call humidity(q, t, n)
      case ('m'); call mass(q, t, n)
      case ('t'); call tendency(q, t, n)
      case ('a'); call albedo(q4, t4, n)
      case ('n'); call nudge(q, t, n)
      case ('r'); call rain(q, t, n)
      case default; call bands(q, t, elements / n, n)
      end select
    end do
    call system_clock(finish)
    best = min(best, finish - start)
  end do
  print '(es14.6)', real(best, 8) / rate / batch
end program
