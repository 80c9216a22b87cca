// A bound that is loaded again after a conditional call, and that the loop may write, is no load to hoist.
// RUN: env POLLY_RS_OPTIONS='force;allow-nonaffine-loops' %clang -O2 -fno-unroll-loops -Rpass=polly-rs -Rpass-missed=polly-rs \
// RUN:   -c %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not='(bug)'
// CHECK: remark:

struct view {
  int n;
  unsigned long **sums, *terms, *picks;
};

void note(long);

void accumulate(int notes, unsigned long (*a)[147], struct view *view) {
  for (int i = view->n - 1; i >= 1; i--)
    for (int j = 2; j < view->n; j++) {
      if (notes)
        note(j);
      for (int k = 0; k < view->n; k++) {
        a[j][k] ^= view->sums[i][j];
        view->sums[i][k] += view->terms[view->picks[j] & 7];
      }
    }
}
