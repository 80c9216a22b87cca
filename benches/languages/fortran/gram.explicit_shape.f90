! G = X * X^T, the inner products of all pairs of rows.
subroutine kernel(samples, n, x, g) bind(c)
  use iso_c_binding
  implicit none
  integer(c_int), value :: samples, n
  real(c_double), intent(in) :: x(n, samples)
  real(c_double), intent(out) :: g(n, n)
  real(c_double) :: total
  integer :: i, j, s

  do j = 1, n
    do i = 1, j
      total = 0
      do s = 1, samples
        total = total + x(i, s) * x(j, s)
      end do
      g(i, j) = total
      g(j, i) = total
    end do
  end do
end subroutine
