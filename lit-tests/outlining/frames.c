// What asks about its own frame stays in it, even where threads are allowed.
// REQUIRES: libgomp
// RUN: env POLLY_RS_OPTIONS='force;parallel' %clang -O2 %s -lgomp -o %t && %t | FileCheck %s
#include "harness.h"

enum { SIZE = 24 };
void *answers[SIZE][SIZE];

#define ASK(name, question)                                                                        \
  KERNEL int name(int n, int from) {                                                               \
    for (int i = 0; i < n; i++)                                                                    \
      for (int j = 0; j < n; j++)                                                                  \
        if (i + j > from)                                                                          \
          answers[j][i] = question;                                                                \
    return answers[9][9] == question;                                                              \
  }
ASK(caller, __builtin_return_address(0))
ASK(frame, __builtin_frame_address(0))

PLAIN int main(void) {
  // CHECK: 1 1
  printf("%d %d\n", caller(SIZE, 3), frame(SIZE, 3));
}
