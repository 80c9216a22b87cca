! Each kind of Fortran array. Assumed shapes have new code for unit stride only.
! REQUIRES: flang, llvm22
! Inlined into the main program, a kernel would not be optimized.
! RUN: %compare %s -mllvm -inline-threshold=-99999 --options='force;only-func=kernels' \
! RUN:   --cases=explicit,bounds,assumed,block,strided,reversed,allocatable,expressions | FileCheck %s

module kernels
  implicit none
contains
  subroutine explicit(n, c, a, b)
    integer :: n, i, j, k
    real(8) :: c(n, n), a(n, n), b(n, n)
    ! CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
    do i = 1, n
      do j = 1, n
        do k = 1, n
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end

  subroutine bounds(low, high, c, a, b)
    integer :: low, high, i, j, k
    real(8) :: c(low:high, low:high), a(low:high, 0:high - low), b(-2:high - low - 2, low:high)
    ! CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
    do j = low, high
      do k = 0, high - low
        do i = low, high
          c(i, j) = c(i, j) + a(i, k) * b(k - 2, j)
        end do
      end do
    end do
  end

  subroutine assumed(c, a, b)
    integer :: i, j, k
    real(8) :: c(:, :), a(:, :), b(:, :)
    ! CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end

  subroutine allocated_arrays(c, a, b)
    integer :: i, j, k
    real(8), allocatable :: c(:, :), a(:, :), b(:, :)
    ! CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
    do j = lbound(c, 2), ubound(c, 2)
      do i = lbound(c, 1), ubound(c, 1)
        do k = lbound(a, 2), ubound(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end

  subroutine expressions(n, c, a, b)
    integer :: n, j, k
    real(8) :: c(n, n), a(n, n), b(n, n)
    ! CHECK: :[[#@LINE+1]]:{{.*}} optimized: packed operands
    do j = 1, n
      c(:, j) = 0
      do k = 1, n
        c(:, j) = c(:, j) + a(:, k) * b(k, j)
      end do
    end do
  end
end

program main
  use kernels
  implicit none
  integer, parameter :: sizes(*) = [0, 1, 2, 9, 26]
  real(8), allocatable :: c(:, :), a(:, :), b(:, :)
  character(16) :: name
  integer :: index, n

  call get_command_argument(1, name)
  call random_init(repeatable=.true., image_distinct=.false.)
  do index = 1, size(sizes)
    n = sizes(index)
    allocate (c(-3:n - 4, -3:n - 4), a(-3:n - 4, -3:n - 4), b(-3:n - 4, -3:n - 4))
    call random_number(c); call random_number(a); call random_number(b)
    select case (name)
    ! CHECK: explicit: new code
    case ('explicit'); call explicit(n, c, a, b)
    ! CHECK: bounds: new code
    case ('bounds'); call bounds(-5, n - 6, c, a, b)
    ! CHECK: assumed: new code
    case ('assumed'); call assumed(c, a, b)
    ! CHECK: block: new code
    case ('block'); call assumed(c(-2:, ::2), a(-2:, :), b(:, ::2))
    ! CHECK: strided: fallback
    case ('strided'); call assumed(c(::2, :), a(::2, :), b)
    ! CHECK: reversed: fallback
    case ('reversed'); call assumed(c, a(n - 4:-3:-1, :), b)
    ! CHECK: allocatable: new code
    case ('allocatable'); call allocated_arrays(c, a, b)
    ! CHECK: expressions: new code
    case ('expressions'); call expressions(n, c, a, b)
    case default; error stop
    end select
    print '(*(z17))', c
    deallocate (c, a, b)
  end do
end
