// Each SCoP has a green frame, and each rejected loop a red one with the reason.
// RUN: rm -rf %t && mkdir %t && cd %t && %to-ssa %s | %opt -disable-output -passes=dot-scops
// RUN: FileCheck %s < scops.steps.dot
// RUN: %if graphviz %{ dot -Tsvg scops.steps.dot | FileCheck %s --check-prefix=DRAWN %}

// CHECK:      store i32 0
// CHECK:      subgraph cluster
// CHECK-NEXT: the call to 'report'{{.*}}fillcolor=mistyrose
// CHECK-NEXT: subgraph cluster
// CHECK-NEXT: SCoP %for.cond1 => %for.end\l{{.*}}fillcolor=palegreen

// DRAWN: fill="mistyrose"
// DRAWN: the call to &#39;report&#39;
// DRAWN: fill="palegreen"
// DRAWN: SCoP %for.cond1 =&gt; %for.end

void report(void);

void steps(long n, int *a) {
  for (long t = 0; t < n; t++) {
    for (long i = 0; i < n; i++)
      a[i] = 0;
    report();
  }
}
