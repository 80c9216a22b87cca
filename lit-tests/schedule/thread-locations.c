// The function that threads run has debug information of its own, with the lines of the source.
// RUN: env POLLY_RS_OPTIONS=parallel %clang -O2 -g -S -emit-llvm %s -o - | opt -S -passes=verify | FileCheck %s

// CHECK: define internal void @thirds.polly_subfn({{.*}} !dbg ![[SCOPE:[0-9]+]]
// CHECK: store {{.*}}float{{.*}} !dbg ![[STORE:[0-9]+]]
// CHECK: ![[SCOPE]] = distinct !DISubprogram(
void thirds(int n, float to[n][n], float from[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      // CHECK: ![[STORE]] = !DILocation(line: [[#@LINE+1]],
      to[i][j] = from[i][j] / 3;
}
