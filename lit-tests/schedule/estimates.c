// The costs follow the code that will run.
// RUN: %to-ssa %s > %t.ll
// RUN: %opt '-polly-rs=vector-bits=256;parallel;estimate-at=n:300,n:600' -passes='print<polly-plans>' -disable-output %t.ll \
// RUN:   | FileCheck %s --check-prefix=TEAM
// RUN: %opt -polly-rs=vector-bits=256 -passes='print<polly-plans>' -disable-output %t.ll | FileCheck %s --check-prefix=GAP

// No team is counted on at a size for which none starts. The plan without threads takes those sizes.
// TEAM-LABEL: Function: scale
// TEAM:       Choice: plan 1
// TEAM-NEXT:  Or else: as without `parallel`
// TEAM:       It runs as without `parallel` at n = 300
// TEAM-NOT:   TeamStart
// TEAM:       It runs plan 1 at n = 600
// TEAM:       plan 1: {{.*}}TeamStart
// TEAM-LABEL: Function: pull
void scale(long n, float in[restrict n][n], float out[restrict n][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      out[i][j] = 3 * in[i][j];
}

// Around the gap, each lane moves its own fields. One vector of points is all fringe, and does not pay.
// GAP-LABEL: Function: pull
// GAP:       Choice: plan 1, if {{n >= (1[2-9]|[2-4][0-9])|.*their product >= [0-9]{3}$}}
void pull(long n, float at[restrict n][4], float force[restrict n][3]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if (j != i) {
        float dx = at[j][0] - at[i][0], dy = at[j][1] - at[i][1], dz = at[j][2] - at[i][2];
        float strength = at[j][3] / (dx * dx + dy * dy + dz * dz + 1);
        force[i][0] += dx * strength, force[i][1] += dy * strength, force[i][2] += dz * strength;
      }
}

// Short sums of vectors that fill two registers each have no latency to hide.
// GAP-LABEL: Function: by_hand
// GAP:       Choice: not optimized
typedef float Wide __attribute__((vector_size(64)));
void by_hand(long n, float x[restrict n][12], Wide w[restrict 12][10], Wide y[restrict n][10]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 10; j++) {
      Wide sum = {0};
      for (long k = 0; k < 12; k++)
        sum += x[i][k] * w[k][j];
      y[i][j] = sum;
    }
}

// A factor is scaled while it is packed, also if it comes from the array of the results.
// GAP-LABEL: Function: in_place
// GAP:       Plan 1, with all steps: {{.*}} 0.{{[1-5]}}{{[0-9]}} of the original
void in_place(long n, double alpha, double a[restrict n][n], double b[restrict n][n]) {
  for (long j = 0; j < n; j++)
    for (long k = 0; k < n; k++)
      for (long i = 0; i < k; i++)
        b[j][i] += alpha * b[j][k] * a[k][i];
}
