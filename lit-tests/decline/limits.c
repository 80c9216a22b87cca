// Past a limit, the refusal names it, and the parts that fit are still taken.
// RUN: %to-ssa %s > %t.ll
// RUN: %regenerate %remarks %t.ll 2>&1 > /dev/null | FileCheck %s
// RUN: %regenerate %remarks -polly-rs=max-operations=50 < %t.ll 2> %t.remarks | diff - %t.ll
// RUN: FileCheck %s --check-prefix=BUDGET < %t.remarks
// BUDGET: (over budget): COMPLEXITY, too many isl operations

#define LOOP(i) for (long i = 0; i < 2; i++)

// CHECK: (over budget): COMPLEXITY, too many nested loops
// CHECK-NEXT: remark: {{.*}}: optimized
void deep(int *x) {
  LOOP(a) LOOP(b) LOOP(c) LOOP(d) LOOP(e) LOOP(f) LOOP(g) LOOP(h) LOOP(i) LOOP(j) LOOP(k)
    x[k]++;
}

void report(void);
#define TEST(k) if (i == bad[k]) report();
#define TEST_5(k) TEST(k) TEST(k + 1) TEST(k + 2) TEST(k + 3) TEST(k + 4)

// CHECK: (over budget): COMPLEXITY, too many {{disjuncts|isl operations}}
void many_errors(long n, long *restrict bad, int *restrict x) {
  for (long i = 0; i < n; i++) {
    TEST_5(0) TEST_5(5) TEST_5(10) TEST_5(15) TEST_5(20) TEST_5(25)
    x[i]++;
  }
}
