! The min-plus product. Column-major order swaps the operands of the C version.
subroutine kernel(n, b, a, c) bind(c)
  use iso_c_binding
  implicit none
  integer(c_int), value :: n
  real(c_float), intent(in) :: b(n, n), a(n, n)
  real(c_float), intent(out) :: c(n, n)
  real(c_float) :: best
  integer :: i, j, k

  do j = 1, n
    do i = 1, n
      best = huge(best)
      do k = 1, n
        best = min(best, a(i, k) + b(k, j))
      end do
      c(i, j) = best
    end do
  end do
end subroutine
