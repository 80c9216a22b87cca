// Each link of a chain is loaded after the one that leads to it, and only if the original gets there.
// RUN: %to-ssa %s | %model | FileCheck %s
// RUN: %compare-bare %s | FileCheck %s --check-prefix=RUNS
#include "harness.h"

struct list {
  long length;
  struct list *next;
};

// CHECK-LABEL: Function: second
// CHECK: -> MemRef_list[0] }
// CHECK-NEXT: Execution Context: {{.*}} { : n > 0 }
// CHECK: -> MemRef_list[1] }
// CHECK-NEXT: Execution Context: {{.*}} { : n > 0 and p_1 > 0 }
// CHECK: -> MemRef2[1] }
// CHECK-NEXT: Execution Context: {{.*}} { : n > 0 and p_1 > 0 }
// CHECK: -> MemRef3[0] }
// CHECK-NEXT: Execution Context: {{.*}} { : n > 0 and p_1 > 0 }
KERNEL void second(long n, struct list *list, int *out) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < list->length; j++)
      out[j] += list->next->next->length;
}

PLAIN int main(void) {
  struct list third = {7}, middle = {0, &third}, first = {4, &middle};
  int *out = ints(4);
  // RUNS: whole: new code
  CASE("whole") second(2, &first, out), SHOW(out, 4);
  // RUNS: null link: new code
  CASE("null link") second(2, &(struct list){0, 0}, out), SHOW(out, 4);
  // RUNS: guard page: new code
  CASE("guard page") second(2, &(struct list){0, forbidden()}, out), SHOW(out, 4);
  // RUNS: no list: new code
  CASE("no list") second(0, 0, 0);
}
