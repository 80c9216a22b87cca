// A statement keeps its source lines, gets alias scopes, uses a hoisted value directly, and leaves
// behind what only served the old loop or the old addresses.
// RUN: %to-ssa %s -g | %regenerate | FileCheck %s

// CHECK: %{{.*}}.preload.s2a = alloca float
// CHECK: polly.split_new_and_old:
// CHECK: call void @llvm.experimental.noalias.scope.decl
// CHECK: polly.stmt.for.body{{.*}}:
// CHECK-NOT: {{sdiv|load}}
// CHECK: [[VALUE:%.*]] = load float, {{.*}} !dbg [[READ:![0-9]+]], !alias.scope {{.*}} !noalias
// CHECK-NOT: {{sdiv|load}}
// CHECK: fmul float [[VALUE]], %polly.preload.
// CHECK-NOT: {{sdiv|load}}
// CHECK: store float {{.*}} !dbg [[WRITE:![0-9]+]], !alias.scope {{.*}} !noalias
void scale(long n, float *to, float *from, float *factor) {
  for (long i = 0; i < n; i++) {
    long unused = i / 3;
    // CHECK-DAG: [[READ]] = !DILocation(line: [[#@LINE+1]],
    float value = from[i] * *factor;
    // CHECK-DAG: [[WRITE]] = !DILocation(line: [[#@LINE+1]],
    to[i] = value;
  }
}
