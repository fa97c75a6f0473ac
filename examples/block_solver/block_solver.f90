! Five coupled species diffusing along a line. Each implicit step solves a block-tridiagonal system.
! Usage: block_solver [POINTS] [STEPS]

module block_tridiagonal
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  private
  public :: dp, species, solve

  integer, parameter :: dp = real64
  integer, parameter :: species = 5

contains

  ! c = c - a b
  subroutine subtract_product(columns, a, b, c)
    integer, intent(in) :: columns
    real(dp), intent(in) :: a(species, species), b(species, columns)
    real(dp), intent(inout) :: c(species, columns)
    integer :: i, j, k

    do j = 1, columns
      do i = 1, species
        do k = 1, species
          c(i, j) = c(i, j) - a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine subtract_product

  ! Multiplies upper and rhs by the inverse of diagonal, which is dominant and so needs no pivoting.
  subroutine eliminate(diagonal, upper, rhs)
    real(dp), intent(inout) :: diagonal(species, species), upper(species, species), rhs(species)
    real(dp) :: pivot, factor
    integer :: i, k

    do k = 1, species
      pivot = diagonal(k, k)
      diagonal(k, :) = diagonal(k, :) / pivot
      upper(k, :) = upper(k, :) / pivot
      rhs(k) = rhs(k) / pivot
      do i = 1, species
        if (i == k) cycle
        factor = diagonal(i, k)
        diagonal(i, :) = diagonal(i, :) - factor * diagonal(k, :)
        upper(i, :) = upper(i, :) - factor * upper(k, :)
        rhs(i) = rhs(i) - factor * rhs(k)
      end do
    end do
  end subroutine eliminate

  ! The Thomas algorithm on blocks. The solution replaces rhs; diagonal and upper are used up.
  subroutine solve(points, lower, diagonal, upper, rhs)
    integer, intent(in) :: points
    real(dp), intent(in) :: lower(species, species, points)
    real(dp), intent(inout) :: diagonal(species, species, points), upper(species, species, points)
    real(dp), intent(inout) :: rhs(species, points)
    integer :: p

    call eliminate(diagonal(:, :, 1), upper(:, :, 1), rhs(:, 1))
    do p = 2, points
      call subtract_product(species, lower(:, :, p), upper(:, :, p - 1), diagonal(:, :, p))
      call subtract_product(1, lower(:, :, p), rhs(:, p - 1), rhs(:, p))
      call eliminate(diagonal(:, :, p), upper(:, :, p), rhs(:, p))
    end do
    do p = points - 1, 1, -1
      call subtract_product(1, upper(:, :, p), rhs(:, p + 1), rhs(:, p))
    end do
  end subroutine solve

end module block_tridiagonal

program block_solver
  use block_tridiagonal
  implicit none

  real(dp), allocatable :: lower(:, :, :), diagonal(:, :, :), upper(:, :, :), amount(:, :)
  real(dp) :: diffusion(species, species), first_total, drift
  integer :: points, steps, step, p, s

  points = argument(1, 2000)
  steps = argument(2, 2500)
  allocate (lower(species, species, points), diagonal(species, species, points))
  allocate (upper(species, species, points), amount(species, points))

  diffusion = 0.05_dp
  do s = 1, species
    diffusion(s, s) = s
    amount(s, :) = [(2 + sin(0.01_dp * s * p), p = 1, points)]
  end do
  first_total = sum(amount)

  do step = 1, steps
    call build_system()
    call solve(points, lower, diagonal, upper, amount)
  end do

  drift = abs(sum(amount) / first_total - 1)
  print '(a, es7.1, a, i0, a)', 'block_solver: the total drifted by ', drift, ' in ', steps, ' steps'
  if (.not. drift < 1e-8_dp) error stop 1

contains

  ! Nothing flows through the ends, so the total is conserved.
  subroutine build_system()
    integer :: p, s

    do p = 1, points
      lower(:, :, p) = merge(-diffusion, 0.0_dp, p > 1)
      upper(:, :, p) = merge(-diffusion, 0.0_dp, p < points)
      diagonal(:, :, p) = -lower(:, :, p) - upper(:, :, p)
      do s = 1, species
        diagonal(s, s, p) = diagonal(s, s, p) + 1
      end do
    end do
  end subroutine build_system

  integer function argument(position, default)
    integer, intent(in) :: position, default
    character(32) :: text
    integer :: status

    argument = default
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read (text, *, iostat=status) argument
    if (status /= 0 .or. argument < 1) error stop 'usage: block_solver [POINTS] [STEPS]'
  end function argument

end program block_solver
