// A body with very many stores is not even modelled, unless the user asks for it.
// RUN: %clang -O2 -Rpass-missed=polly-rs -c %s -o /dev/null 2>&1 | FileCheck %s
// RUN: env POLLY_RS_OPTIONS=force %clang -O2 -Rpass=polly-rs -c %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=FORCE

#define ONE(m) out[j][i][m] = in[j][i][m] * scale;
#define SIX(m) ONE(m) ONE(m + 1) ONE(m + 2) ONE(m + 3) ONE(m + 4) ONE(m + 5)

void fields(int n, double scale, double out[][64][36], double in[][64][36]) {
  // CHECK: :[[#@LINE+2]]:{{.*}} (over budget): COMPLEXITY, too many loads and stores
  // FORCE: :[[#@LINE+1]]:{{.*}} optimized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      SIX(0) SIX(6) SIX(12) SIX(18) SIX(24) SIX(30)
    }
}
