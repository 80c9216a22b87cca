// A loop on data reads an array into which a scalar has been moved. The check must follow that read.
// RUN: %compare %s | FileCheck %s
#include "harness.h"

KERNEL void first_odd_multiple(long n, long tries, long *steps, int *rounds) {
  int round = 1;
  for (long i = 0; i < n; i++) {
    long sum = 2;
    for (long j = 0; j < tries; j++) {
      sum += steps[i];
      if (sum & 1)
        break;
      round = j;
    }
    rounds[i] = round;
    steps[i] = sum;
  }
}

PLAIN int main(void) {
  long *steps = longs(20);
  int *rounds = ints(20);
  // CHECK: all: new code
  CASE("all") EACH(tries, 0, 1, 5) first_odd_multiple(20, tries, steps, rounds), SHOW(steps, 20), SHOW(rounds, 20);
}
