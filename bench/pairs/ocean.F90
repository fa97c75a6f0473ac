! Fortran loops of an ocean model. Usage: ocean KERNEL SIZE
module kernels
  implicit none
contains
  subroutine density(rho, t, n)
    integer, intent(in) :: n
    real(8), intent(out) :: rho(n)
    real(8), intent(in) :: t(n)
    integer :: i
    do i = 1, n
      rho(i) = 999.8d0 + t(i) * (6.8d-2 + t(i) * (-9.1d-3 + t(i) * (1.0d-4 - 1.1d-6 * t(i))))
    end do
  end subroutine

  subroutine transport(u, h, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: u(n)
    real(8), intent(in) :: h(n)
    real(8) :: total
    integer :: i
    total = 0
#ifdef CURED
    !$omp simd reduction(+:total)
#endif
    do i = 2, n
      total = total + 0.5d0 * (h(i) + h(i - 1)) * u(i)
    end do
    u(1) = total
  end subroutine

  subroutine slope(s, h, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: s(n)
    real(8), intent(in) :: h(n)
    real(8) :: spacing
    integer :: i
    spacing = 2 + h(1)
    do i = 1, n - 1
#ifdef CURED
      s(i) = (h(i + 1) - h(i)) * (1 / spacing)
#else
      s(i) = (h(i + 1) - h(i)) / spacing
#endif
    end do
  end subroutine

  subroutine salt(s, rain, n)
    integer, intent(in) :: n
    real(4), intent(inout) :: s(n)
    real(4), intent(in) :: rain(n)
    integer :: i
    do i = 1, n
#ifdef CURED
      s(i) = s(i) + 0.1 * (35.0 - s(i)) - 0.02 * rain(i)
#else
      s(i) = s(i) + 0.1d0 * (35.0d0 - s(i)) - 0.02d0 * rain(i)
#endif
    end do
  end subroutine

  subroutine columns(p, rho, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: p(n, n)
    real(8), intent(in) :: rho(n, n)
    integer :: i, k
#ifdef CURED
    do k = 1, n
      do i = 1, n
#else
    do i = 1, n
      do k = 1, n
#endif
        p(i, k) = 0.5d0 * p(i, k) + 9.81d0 * rho(i, k)
      end do
    end do
  end subroutine

  subroutine melt(ice, t, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: ice(n)
    real(8), intent(in) :: t(n)
    integer :: i
    do i = 1, n
#ifdef CURED
      ice(i) = merge(0.5d0 * ice(i) + 0.1d0, 0.9d0 * ice(i) + t(i), t(i) > 0.4d0)
#else
      if (t(i) > 0.4d0) then
        ice(i) = 0.5d0 * ice(i) + 0.1d0
      else
        ice(i) = 0.9d0 * ice(i) + t(i)
      end if
#endif
    end do
  end subroutine

  subroutine tracers(c, source, given_kinds, n)
    integer, intent(in) :: given_kinds, n
#ifdef CURED
    integer, parameter :: kinds = 3
#else
#define kinds given_kinds
#endif
    real(8), intent(inout) :: c(kinds, n)
    real(8), intent(in) :: source(kinds, n)
    integer :: i, k
    do i = 1, n
      do k = 1, kinds
        c(k, i) = 0.95d0 * c(k, i) + source(k, i)
      end do
    end do
  end subroutine
end module

program ocean
  use kernels
  implicit none
  real(8), allocatable :: a(:), b(:)
  real(4), allocatable :: a4(:), b4(:)
  character(20) :: name, size
  integer(8) :: start, finish, rate, best
  integer :: n, elements, round, repeat, batch

  call get_command_argument(1, name)
  call get_command_argument(2, size)
  read (size, *) n
  elements = merge(n * n, merge(3 * n, n, name == 'tracers'), name == 'columns')
  allocate (a(elements), b(elements), source=1.5d0)
  allocate (a4(n), b4(n), source=1.5)
  call random_number(b)
  batch = 1 + 160000 / elements
  best = huge(best)
  do round = 1, merge(25, merge(500, 1500, name == 'melt'), name == 'columns')
    call system_clock(start, rate)
    do repeat = 1, batch
      select case (name(3:4))
      case ('ns'); call density(a, b, n)
      case ('an'); call transport(a, b, n)
      case ('op'); call slope(a, b, n)
      case ('lu'); call columns(a, b, n)
      case ('ac'); call tracers(a, b, elements / n, n)
      case default
        if (name(1:1) == 's') call salt(a4, b4, n)
        if (name(1:1) == 'm') call melt(a, b, n)
      end select
    end do
    call system_clock(finish)
    best = min(best, finish - start)
  end do
  print '(es14.6)', real(best, 8) / rate / batch
end program
