#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void kernel(long n, int *to, int *left, int *right, int shift) {
  for (long i = 0; i < n; i++)
  body:
    to[i] = left[i] - right[i] + shift;
}

// The argument is where the results start; the operands start at 4 and at 8.
__attribute__((noinline, optnone)) int main(int count, char **arguments) {
  int cells[] = {0, 0, 0, 0, 10, 20, 30, 40, 1, 2, 3, 4, 0, 0, 0, 0};
  int *to = cells + atoi(arguments[1]);
  kernel(4, to, cells + 4, cells + 8, 100);
  printf("%d %d %d %d\n", to[0], to[1], to[2], to[3]);
}
