! The textbook matrix product. Column-major order swaps the operands of the C version.
subroutine kernel(n, m, p, b, a, c) bind(c)
  use iso_c_binding
  implicit none
  integer(c_int), value :: n, m, p
  real(c_float), intent(in) :: b(p, n), a(m, p)
  real(c_float), intent(out) :: c(m, n)
  real(c_float) :: total
  integer :: i, j, k

  do j = 1, n
    do i = 1, m
      total = 0
      do k = 1, p
        total = total + a(i, k) * b(k, j)
      end do
      c(i, j) = total
    end do
  end do
end subroutine
