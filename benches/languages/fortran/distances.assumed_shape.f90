! Euclidean distances between two sets of points, with an array expression.
module routines
  use iso_c_binding
  implicit none
contains
  subroutine distances(x, y, distance)
    real(c_float), intent(in) :: x(:, :), y(:, :)
    real(c_float), intent(out) :: distance(:, :)
    integer :: i, j

    do i = 1, size(x, 2)
      do j = 1, size(y, 2)
        distance(j, i) = sqrt(sum((x(:, i) - y(:, j))**2))
      end do
    end do
  end subroutine
end module

subroutine kernel(m, n, dims, x, y, distance) bind(c)
  use iso_c_binding
  use routines
  implicit none
  integer(c_int), value :: m, n, dims
  real(c_float), intent(in) :: x(dims, m), y(dims, n)
  real(c_float), intent(out) :: distance(n, m)

  ! Inlining would reveal the strides that the descriptors hide.
  !dir$ noinline
  call distances(x, y, distance)
end subroutine
