! Explicit steps of the heat equation in one assignment, for which the compiler allocates a temporary.
subroutine kernel(steps, rows, cols, rate, u, next) bind(c)
  use iso_c_binding
  implicit none
  integer(c_int), value :: steps, rows, cols
  real(c_double), value :: rate
  real(c_double), intent(inout) :: u(cols, rows), next(cols, rows)
  integer :: t, m, n

  m = cols - 1
  n = rows - 1
  do t = 1, steps
    u(2:m, 2:n) = u(2:m, 2:n) + rate * (u(2:m, 1:n - 1) + u(2:m, 3:n + 1) &
                                      + u(1:m - 1, 2:n) + u(3:m + 1, 2:n) - 4 * u(2:m, 2:n))
  end do
end subroutine
