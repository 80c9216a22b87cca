// A panic or an error of isl, at any stage, leaves the function as it was, with a remark.
// RUN: %to-ssa %s | opt -S > %t.ll
// RUN: for stage in extract simplify schedule legality ast guard generate codegen; do \
// RUN:   for fault in panic isl; do \
// RUN:     echo $fault:$stage; \
// RUN:     %opt -S "-passes=function(polly-codegen<force;inject=$fault:$stage>),strip-dead-prototypes" %remarks < %t.ll 2> %t.remarks \
// RUN:       | diff - %t.ll || exit 1; \
// RUN:     FileCheck %s --implicit-check-not=panicked < %t.remarks || exit 1; \
// RUN:   done; \
// RUN: done
// CHECK: remark: {{.*}} not optimized (bug): {{a panic was injected|isl failed}}

float total(long n, float *to, float *from, long *m) {
  float sum = 0;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < *m; j++)
      sum += to[j] = from[i];
  return sum;
}
