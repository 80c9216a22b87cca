! The mean and the variance of each feature, across samples stored one after another.
module routines
  use iso_c_binding
  implicit none
contains
  subroutine feature_stats(table, mean, variance)
    real(c_double), intent(in) :: table(:, :)
    real(c_double), intent(out) :: mean(:), variance(:)
    real(c_double) :: total, squares
    integer :: f, s

    do f = 1, size(table, 1)
      total = 0
      do s = 1, size(table, 2)
        total = total + table(f, s)
      end do
      mean(f) = total / size(table, 2)
      squares = 0
      do s = 1, size(table, 2)
        squares = squares + (table(f, s) - mean(f))**2
      end do
      variance(f) = squares / size(table, 2)
    end do
  end subroutine
end module

subroutine kernel(samples, features, table, mean, variance) bind(c)
  use iso_c_binding
  use routines
  implicit none
  integer(c_int), value :: samples, features
  real(c_double), intent(in) :: table(features, samples)
  real(c_double), intent(out) :: mean(features), variance(features)

  ! Inlining would reveal the strides that the descriptors hide.
  !dir$ noinline
  call feature_stats(table, mean, variance)
end subroutine
