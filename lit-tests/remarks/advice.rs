// Advice for Rust speaks of Rust, and can be followed. Printing it changes nothing in the code.
// REQUIRES: rustc, llvm22
// DEFINE: %{rustc} = RUSTC_BOOTSTRAP=1 rustc -O --crate-type=lib --emit=asm -Zllvm-plugins=%plugin -Cdebuginfo=line-tables-only %s
// RUN: env POLLY_RS_OPTIONS=print-remarks %{rustc} -o %t.s 2>&1 | sort -t: -k3n | FileCheck %s --implicit-check-not=note:
// RUN: env POLLY_RS_OPTIONS=print-remarks %{rustc} -o %t.s --cfg follow 2>&1 | FileCheck %s --check-prefix=FOLLOWED --implicit-check-not=note:
// FOLLOWED-COUNT-2: note: {{.*}}advice.rs:{{[1-9][0-9]*:[0-9]+}} polly-rs (success): optimized
// RUN: env %{rustc} -o %t.quiet.s --cfg follow && cmp %t.s %t.quiet.s

#[cfg_attr(follow, inline(always))]
#[cfg_attr(not(follow), inline(never))]
pub fn add(to: &mut f32, value: f32) {
    *to += value;
}

#[inline(never)]
pub fn called(n: usize, c: &mut [f32], a: &[f32]) {
    for i in 0..n {
        for j in 0..n {
            // CHECK: note: {{.*}}advice.rs:[[@LINE+1]]:{{.*}} the call to 'advice::add' may have side effects; mark it #[inline(always)]
            add(&mut c[j * n + i], a[j * n + i]);
        }
    }
}

pub fn buffered(n: usize, c: &mut [f32], a: &[f32]) {
    #[cfg(follow)]
    let mut row = vec![0.0; n];
    for i in 0..n {
        // CHECK: note: {{.*}} memory is allocated or freed inside the loop; allocate it once, before the loop
        #[cfg(not(follow))]
        let mut row = vec![0.0; n];
        for j in 0..n {
            row[j] = a[j * n + i];
        }
        for j in 0..n {
            c[j * n + i] += row[j];
        }
    }
}
