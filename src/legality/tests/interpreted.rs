//! Random trees over random statements: whatever the check accepts must, when it is run, leave the
//! values that the source leaves.

use crate::isl::Aff;
use crate::legality::check;
use crate::model::{Part, Scop, StmtId, Style, Tree};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const SIZE: i64 = 7;

/// `floor((factors . [i, j, 1]) / divisor)`
#[derive(Clone, Copy, Debug)]
struct Function([i64; 3], i64);

/// `cells[0] = f(cells[1])`, and its rows.
#[derive(Debug)]
struct Statement {
    cells: [[Function; 2]; 2],
    rows: Vec<Function>,
}

type Instance = (usize, [i64; 2]);
type Memory = BTreeMap<[i64; 2], u64>;

struct Random(u64);

impl Random {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(self.0 >> 33) as usize % choices.len()]
    }

    fn shifted(&mut self, [i, j]: [i64; 2], divisor: i64) -> Function {
        Function([i, j, self.pick(&[0, 0, 0, 1, -1, 2])], divisor)
    }
}

impl Function {
    fn at(self, [i, j]: [i64; 2]) -> i64 {
        (self.0[0] * i + self.0[1] * j + self.0[2]).div_euclid(self.1)
    }

    fn text(self) -> String {
        format!("floor(({} * i + {} * j + {})/{})", self.0[0], self.0[1], self.0[2], self.1)
    }
}

/// Runs the instances as the lanes of one vector.
fn run_at_once(stmts: &[Statement], instances: &[Instance], memory: &mut Memory) {
    let cell = |&(stmt, point): &Instance, which: usize| stmts[stmt].cells[which].map(|function| function.at(point));
    let value = |instance| {
        let mut hasher = DefaultHasher::new();
        (instance, memory.get(&cell(instance, 1))).hash(&mut hasher);
        (cell(instance, 0), hasher.finish())
    };
    // Lanes may store in any order, so take the one that the source does not.
    let values: Vec<_> = instances.iter().rev().map(value).collect();
    memory.extend(values);
}

fn run_source(stmts: &[Statement], instances: &[Instance]) -> Memory {
    let mut memory = Memory::new();
    instances.chunks(1).for_each(|instance| run_at_once(stmts, instance, &mut memory));
    memory
}

/// Groups of jammed iterations start at `phase`, and threads run backward.
fn run_tree(stmts: &[Statement], instances: &[Instance], styles: &[Style], phase: i64) -> Memory {
    let step = |&(stmt, point): &Instance| {
        let (mut groups, mut copies) = (Vec::new(), Vec::new());
        for (row, style) in stmts[stmt].rows.iter().zip(styles) {
            let vector = (row.at(point) + phase).div_euclid(style.lanes.unwrap_or(1).into());
            groups.push(vector.div_euclid(style.copies.unwrap_or(1).into()) * if style.threads { -1 } else { 1 });
            copies.push(vector);
        }
        (groups, stmt, copies)
    };
    let (mut ordered, mut memory) = (instances.to_vec(), Memory::new());
    ordered.sort_by_key(step);
    ordered.chunk_by(|a, b| step(a) == step(b)).for_each(|lanes| run_at_once(stmts, lanes, &mut memory));
    memory
}

fn is_accepted(stmts: &[Statement], styles: &[Style]) -> bool {
    let mut text = "params n\n array A[n, n]".to_owned();
    for (index, stmt) in stmts.iter().enumerate() {
        let [write, read] = stmt.cells.map(|cell| cell.map(Function::text).join(", "));
        text += &format!("\nS{index}[i, j] at 0 0 {index} : 0 <= i, j < n\n A[{write}] = f(A[{read}])");
    }
    let scop = Scop::parse(&text).unwrap();
    let row = |row: &Function| Aff::parse(&format!("[n] -> {{ [i, j] -> [({})] }}", row.text())).unwrap();
    let leaf =
        |id: StmtId| Tree::Leaf(Part { rows: stmts[id.0].rows.iter().map(row).collect(), ..Part::whole(&scop, id) });
    let body = Tree::sequence(scop.stmt_ids().map(leaf));
    let tree = styles.iter().rfold(body, |body, style| Tree::Loop(style.clone(), Box::new(body)));
    check(&scop, &scop, &tree, false).is_ok()
}

#[test]
fn what_is_accepted_computes_the_same() {
    let (mut random, mut accepted) = (Random(1), 0);
    for _ in 0..600 {
        let outer = random.pick(&[[1, 0], [1, 0], [0, 1], [1, 1], [2, 1], [-1, 0]]);
        let inner = if outer[1] == 0 { random.pick(&[[0, 1], [1, 1], [0, -1]]) } else { [1, 0] };
        let tiles = [(outer, 3), (inner, 2)];
        let rows = [&tiles[..random.pick(&[0, 0, 2])], &[(outer, 1), (inner, 1)]].concat();
        let statement = |random: &mut Random| Statement {
            cells: [(); 2]
                .map(|()| [[1, 0], [0, random.pick(&[1, 1, 1, 1, 0])]].map(|factors| random.shifted(factors, 1))),
            rows: rows.iter().map(|&(factors, divisor)| random.shifted(factors, divisor)).collect(),
        };
        let stmts: Vec<Statement> = (0..random.pick(&[1, 2])).map(|_| statement(&mut random)).collect();
        let style = |_| {
            let [lanes, copies] = [(); 2].map(|()| random.pick(&[None, None, None, None, Some(2), Some(3)]));
            Style { lanes, copies, threads: random.pick(&[0, 1, 2, 3, 4, 5, 6, 7]) == 0, ..Style::default() }
        };
        let styles: Vec<Style> = rows.iter().map(style).collect();
        if is_accepted(&stmts, &styles) {
            accepted += 1;
            let points = (0..SIZE * SIZE).map(|index| [index / SIZE, index % SIZE]);
            let instances: Vec<Instance> =
                points.flat_map(|point| (0..stmts.len()).map(move |stmt| (stmt, point))).collect();
            let expected = run_source(&stmts, &instances);
            assert!((0..3).all(|phase| run_tree(&stmts, &instances, &styles, phase) == expected), "{stmts:?}");
        }
    }
    assert!((100..500).contains(&accepted), "{accepted} of 600 were accepted");
}
