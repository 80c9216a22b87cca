// `Vec<Vec<T>>`: each row's length is checked where it is indexed.
// REQUIRES: rustc
// RUN: %compare %s --cases=product,summed,eliminated,short-row,few-rows | FileCheck %s
// CHECK-DAG: vectors.rs:[[@LINE+12]]:{{.*}} remark: optimized
// CHECK-DAG: vectors.rs:[[@LINE+23]]:{{.*}} remark: optimized
// CHECK-DAG: vectors.rs:[[@LINE+36]]:{{.*}} remark: optimized
// CHECK: product: new code
// CHECK: summed: new code
// CHECK: eliminated: new code
// CHECK: short-row: fallback
// CHECK: few-rows: fallback

#[inline(never)]
#[no_mangle]
pub fn product(a: &[Vec<f64>], b: &[Vec<f64>], c: &mut [Vec<f64>], n: usize) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn summed(a: &Vec<Vec<f64>>, b: &Vec<Vec<f64>>, c: &mut Vec<Vec<f64>>) {
    for i in 0..a.len() {
        for j in 0..b[0].len() {
            let mut sum = 0.0;
            for k in 0..b.len() {
                sum += a[i][k] * b[k][j];
            }
            c[i][j] = sum;
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn eliminate(a: &mut [Vec<f64>], n: usize) {
    for k in 0..n {
        for i in k + 1..n {
            let factor = a[i][k] / a[k][k];
            for j in k..n {
                a[i][j] -= factor * a[k][j];
            }
        }
    }
}

fn main() {
    let n = 17 + std::env::args().count();
    let cell = |at: usize| (at * at % 101 + 1) as f64 / 7.0;
    let cells = |first: usize| (first..first + n).map(cell).collect();
    let matrix = |seed: usize| (0..n).map(|i| cells(seed + i * n)).collect::<Vec<Vec<f64>>>();
    let (mut a, mut b, mut c) = (matrix(1), matrix(2), matrix(3));
    std::panic::set_hook(Box::new(|panic| println!("{panic}")));
    let run = std::panic::AssertUnwindSafe(|| match std::env::args().nth(1).unwrap().as_str() {
        "product" => product(&a, &b, &mut c, n),
        "summed" => summed(&a, &b, &mut c),
        "eliminated" => eliminate(&mut c, n),
        "short-row" => {
            a[9].pop();
            product(&a, &b, &mut c, n)
        }
        _ => {
            b.pop();
            product(&a, &b, &mut c, n)
        }
    });
    println!("{} {c:?}", std::panic::catch_unwind(run).is_ok());
}
