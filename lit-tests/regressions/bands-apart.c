// Tiles that follow the rows of `middle` would hold two bands, and walk the gap that `shift` opens between them.
// RUN: env POLLY_RS_OPTIONS='force;verify;tile-sizes=4,2' %clang -O2 -Rpass=polly-rs -Rpass-missed=polly-rs \
// RUN:   -Rpass-analysis=polly-rs -S -emit-llvm -o %t.ll %s 2>&1 | FileCheck %s --implicit-check-not='(bug)'

void shifted(int n, int pitch, int shift, float *to, float *middle) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimized (unprofitable): in another order, most iterations
  for (int i = 2; i < n; i++)
    for (int j = i > 8 ? i - 8 : 0; j < i + 8; j++) {
      middle[(i + shift) * pitch + j] = 1;
      to[i * pitch + j] = middle[i * pitch + j];
    }
}
