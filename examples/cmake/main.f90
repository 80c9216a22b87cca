! Times one matrix product, and prints a checksum of its bits. The argument is the size.
program main
  use iso_fortran_env, only: int32, int64
  use products
  implicit none
  real, allocatable :: a(:), b(:), c(:)
  character(16) :: argument
  integer :: n, i
  integer(int64) :: start, finish, rate, checksum

  argument = '900'
  if (command_argument_count() > 0) call get_command_argument(1, argument)
  read (argument, *) n
  allocate (a(n * n), b(n * n), c(n * n))
  do i = 1, n * n
    a(i) = real(mod(i, 101)) / 97
    b(i) = real(mod(i, 103)) / 89
  end do

  call system_clock(start, rate)
  call multiply(n, a, b, c)
  call system_clock(finish)

  checksum = 0
  do i = 1, n * n
    checksum = modulo(checksum * 31 + transfer(c(i), 0_int32), 2_int64**32)
  end do
  print '(f0.4, a, z8.8)', real(finish - start) / real(rate), ' s, checksum ', checksum
end program
