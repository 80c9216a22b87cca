//! Random models, in the text form of `Scop::parse`.

use crate::random::Random;

const COUNTERS: [&str; 4] = ["i", "j", "k", "l"];
const MATRICES: [&str; 3] = ["A", "B", "C"];
const VECTORS: [&str; 2] = ["X", "Y"];
const SIZES: [&str; 3] = ["n", "n", "m"];

pub fn model(random: &mut Random) -> String {
    let mut writer = Writer { random, lines: Vec::new(), loops: Vec::new(), positions: vec![0], scalars: Vec::new() };
    match writer.random.below(12) {
        0 | 1 => writer.product(),
        2 => writer.factorization(),
        3 => writer.stencil(),
        4 | 5 => writer.sum_in_a_scalar(),
        6 => writer.total(),
        7 => (0..2).for_each(|_| writer.nest(2, 1)),
        8 => writer.nest(3, 2),
        _ => writer.nest(2, 3),
    }
    let declarations = "params n, m : n > 0 and m > 0\narray A[n, m], B[n, m], C[n, m], X[n], Y[n]";
    format!("{declarations}\n{}\n{}\n", writer.scalars.join("\n"), writer.lines.join("\n"))
}

struct Loop {
    bounds: String,
    /// As in an extracted model, its counter still runs up: the subscripts mirror it.
    runs_down: bool,
}

struct Writer<'a> {
    random: &'a mut Random,
    lines: Vec<String>,
    /// Around the next statement: the loops, and its place in each body.
    loops: Vec<Loop>,
    positions: Vec<usize>,
    /// Their declarations.
    scalars: Vec<String>,
}

impl Writer<'_> {
    fn counters(&self) -> &'static [&'static str] {
        &COUNTERS[..self.loops.len()]
    }

    /// In `bounds`, `@` stands for the new counter.
    fn in_loop(&mut self, bounds: &str, runs_down: bool, body: impl FnOnce(&mut Self)) {
        self.loops.push(Loop { bounds: bounds.replace('@', COUNTERS[self.loops.len()]), runs_down });
        self.positions.push(0);
        body(self);
        self.positions.pop();
        self.positions[self.loops.len() - 1] += 1;
        self.loops.pop();
    }

    /// A box, a triangle or a band; seldom a short, strided or downward loop.
    fn in_any_loop(&mut self, body: impl FnOnce(&mut Self)) {
        let (size, start) = (self.random.pick(&SIZES), self.random.pick(&[0, 0, 1, 2]));
        let bounds = match (self.random.pick_if_any(self.counters()), self.random.below(16)) {
            (Some(outer), 0 | 1) => format!("{start} <= @ <= {outer}"),
            (Some(outer), 2) => format!("{outer} < @ < {size}"),
            (Some(outer), 3) => format!("0 <= @ < {size} and {outer} - 2 <= @ <= {outer} + 3"),
            (_, 4) => format!("0 <= @ <= {start}"),
            (_, 5) => format!("{start} <= @ < {size} and @ mod 2 = 0"),
            _ => format!("{start} <= @ < {size}"),
        };
        let runs_down = self.random.one_in(10);
        self.in_loop(&bounds, runs_down, body);
    }

    fn statement(&mut self, condition: Option<&str>, assignment: &str) {
        let counters = self.counters();
        let places: Vec<String> = self.positions.iter().map(usize::to_string).collect();
        let bounds: Vec<&str> = self.loops.iter().map(|own| own.bounds.as_str()).chain(condition).collect();
        self.lines.push(format!(
            "S{}[{}] at {} : {}\n  {assignment}",
            self.lines.len(),
            counters.join(", "),
            places.join(" "),
            if bounds.is_empty() { "true".to_owned() } else { bounds.join(" and ") },
        ));
        self.positions[self.loops.len()] += 1;
    }

    fn scalar(&mut self, kind: &str) -> String {
        let name = format!("s{}", self.scalars.len());
        self.scalars.push(format!("{kind} {name}"));
        name
    }

    /// Mostly the counter itself or a neighbour, so that statements meet at small distances.
    fn subscript(&mut self, name: &str) -> String {
        let runs_down = self.loops.iter().zip(COUNTERS).any(|(own, counter)| counter == name && own.runs_down);
        let counter = if runs_down { format!("(n - {name})") } else { name.to_owned() };
        match self.random.below(24) {
            0 => format!("n - 1 - {counter}"),
            1 => format!("{counter} + {}", self.random.pick(self.counters())),
            2 => self.random.pick(&[format!("2 * {counter}"), format!("max({counter} - 1, 0)"), "1".to_owned()]),
            3..=11 => format!("{counter} {}", self.random.pick(&["- 1", "- 1", "+ 1", "- 2", "+ 2"])),
            _ => counter,
        }
    }

    fn cell(&mut self) -> String {
        let counters = self.counters();
        let innermost = counters[counters.len() - 1];
        if counters.len() == 1 || self.random.one_in(5) {
            let counter = self.random.pick(counters);
            return format!("{}[{}]", self.random.pick(&VECTORS), self.subscript(counter));
        }
        let outer = self.random.pick(&counters[..counters.len() - 1]);
        let [first, last] = if self.random.one_in(5) { [innermost, outer] } else { [outer, innermost] };
        format!("{}[{}, {}]", self.random.pick(&MATRICES), self.subscript(first), self.subscript(last))
    }

    fn value(&mut self) -> String {
        match self.random.below(10) {
            0 => format!("g({}, ({}))", self.cell(), self.random.pick(self.counters())),
            1..=4 => format!("f({}, {})", self.cell(), self.cell()),
            _ => format!("h({})", self.cell()),
        }
    }

    /// An operation that updates a cell: in a fixed order, or as a reduction.
    fn update(&mut self) -> &'static str {
        self.random.pick(&["fadd", "fadd", "add"])
    }

    fn assignment(&mut self) -> String {
        let (target, value) = (self.cell(), self.value());
        if self.random.one_in(4) {
            return format!("{target} = {}({target}, {value})", self.update());
        }
        format!("{target} = {value}")
    }

    fn condition(&mut self) -> String {
        let counters = self.counters();
        let (outer, inner) = (counters[0], counters[counters.len() - 1]);
        let conditions = [
            format!("{inner} < {outer}"),
            format!("{inner} = {outer}"),
            format!("{inner} + {outer} < n"),
            format!("{inner} > 2"),
            format!("{} mod 2 = 0", self.random.pick(counters)),
        ];
        self.random.pick(&conditions)
    }

    /// A statement, an `if` with or without an `else`, or a temporary and its use.
    fn statements(&mut self) {
        let assignment = self.assignment();
        match self.random.below(12) {
            0 | 1 => {
                let condition = self.condition();
                self.statement(Some(&condition), &assignment);
                if self.random.one_in(2) {
                    let other = self.assignment();
                    self.statement(Some(&format!("not ({condition})")), &other);
                }
            }
            2 => {
                let (temporary, saved, target) = (self.scalar("scalar"), self.cell(), self.cell());
                let value = self.value();
                self.statement(None, &format!("{temporary} = h({saved})"));
                self.statement(None, &format!("{saved} = {value}"));
                self.statement(None, &format!("{target} = h({temporary})"));
            }
            _ => self.statement(None, &assignment),
        }
    }

    /// Loops `depth` deep around up to `most` statements, and now and then one beside a loop.
    fn nest(&mut self, depth: usize, most: usize) {
        if depth == 0 {
            return (0..=self.random.below(most)).for_each(|_| self.statements());
        }
        if !self.loops.is_empty() && self.random.one_in(6) {
            self.statements();
        }
        self.in_any_loop(|this| this.nest(depth - 1, most));
        if !self.loops.is_empty() && self.random.one_in(6) {
            self.nest(depth.min(1), 1);
        }
    }

    /// The three loops in any order, with operands that may be transposed or share the result's array.
    fn product(&mut self) {
        let [row, column, sum] =
            self.random.pick(&[["i", "j", "k"], ["i", "k", "j"], ["k", "j", "i"], ["j", "i", "k"]]);
        let mut operand = |names: &[&str], first: &str, last: &str| {
            let [first, last] = if self.random.one_in(3) { [last, first] } else { [first, last] };
            format!("{}[{first}, {last}]", self.random.pick(names))
        };
        let (left, right) = (operand(&["A"], row, sum), operand(&["B", "B", "B", "A", "C"], sum, column));
        let update = format!("C[{row}, {column}] = {}(C[{row}, {column}], fmul({left}, {right}))", self.update());
        self.in_loop("0 <= @ < n", false, |this| {
            this.in_any_loop(|this| {
                if this.random.one_in(3) {
                    this.statement(None, "C[i, j] = 0");
                }
                this.in_loop("0 <= @ < m", false, |this| this.statement(None, &update));
            });
        });
    }

    fn factorization(&mut self) {
        let columns = self.random.pick(&["i < @ < n", "i < @ <= j"]);
        self.in_loop("0 <= @ < n", false, |this| {
            this.in_loop("i < @ < n", false, |this| {
                this.statement(None, "A[j, i] = div(A[j, i], A[i, i])");
                let right = this.random.pick(&["A[i, k]", "A[k, i]"]);
                let update = format!("A[j, k] = fsub(A[j, k], fmul(A[j, i], {right}))");
                this.in_loop(columns, false, |this| this.statement(None, &update));
            });
        });
    }

    /// Time steps over a grid: in place, or back and forth between two.
    fn stencil(&mut self) {
        let sweeps = self.random.pick(&[&[["A", "A"]][..], &[["B", "A"], ["A", "B"]]]);
        self.in_loop("0 <= @ < m", false, |this| {
            for [to, from] in sweeps {
                let points = ["j - 1, k", "j + 1, k", "j, k - 1", "j, k + 1", "j + 1, k - 1", "j, k"];
                let [first, second] = [(); 2].map(|()| this.random.pick(&points));
                let assignment = format!("{to}[j, k] = f({from}[{first}], {from}[{second}])");
                this.in_loop("0 < @ < n", false, |this| {
                    this.in_loop("0 < @ < n", false, |this| this.statement(None, &assignment));
                });
            }
        });
    }

    /// `s = 0; for (...) s += ...; cell = h(s);` in one loop or two.
    fn sum_in_a_scalar(&mut self) {
        if self.loops.is_empty() || (self.loops.len() == 1 && self.random.one_in(2)) {
            return self.in_any_loop(Self::sum_in_a_scalar);
        }
        let sum = self.scalar("phi");
        self.statement(None, &format!("{sum} = 0"));
        self.in_any_loop(|this| this.add_to(&sum));
        // A sum cannot move into a cell that is still needed, so it gets a buffer.
        let target = self.cell();
        let result = self.random.pick(&[format!("h({sum})"), format!("f({sum}, {target})")]);
        self.statement(None, &format!("{target} = {result}"));
    }

    /// A sum over a whole nest, which is used after the region.
    fn total(&mut self) {
        let sum = self.scalar("result");
        self.statement(None, &format!("{sum} = 0"));
        self.in_any_loop(|this| this.in_any_loop(|this| this.add_to(&sum)));
    }

    fn add_to(&mut self, sum: &str) {
        let update = format!("{sum} = {}({sum}, {})", self.update(), self.value());
        self.statement(None, &update);
        if self.random.one_in(4) {
            self.statements();
        }
    }
}
