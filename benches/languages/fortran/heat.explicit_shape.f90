! Explicit steps of the heat equation, each copied back from a scratch grid.
subroutine kernel(steps, rows, cols, rate, u, next) bind(c)
  use iso_c_binding
  implicit none
  integer(c_int), value :: steps, rows, cols
  real(c_double), value :: rate
  real(c_double), intent(inout) :: u(cols, rows), next(cols, rows)
  integer :: t, i, j

  do t = 1, steps
    do i = 2, rows - 1
      do j = 2, cols - 1
        next(j, i) = u(j, i) + rate * (u(j, i - 1) + u(j, i + 1) + u(j - 1, i) + u(j + 1, i) - 4 * u(j, i))
      end do
    end do
    do i = 2, rows - 1
      do j = 2, cols - 1
        u(j, i) = next(j, i)
      end do
    end do
  end do
end subroutine
