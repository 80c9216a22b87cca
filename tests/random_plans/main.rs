//! Fuzzes the middle layers: each random model gets the planner's own plan or a random legal one, and
//! the result must pass the check, lower, and compute the model's values when it is interpreted.
//!
//! `POLLY_RS_SEEDS=0..50000 cargo test --release --test random_plans -- --nocapture` is a long run.

mod models;
mod plans;
mod random;

use polly_rs::decline::{Decline, contain};
use polly_rs::lower::{self, Setting};
use polly_rs::model::{Scop, Tree};
use polly_rs::options::Options;
use polly_rs::plan::{self, Draft, Graph, Plan};
use polly_rs::target::Target;
use polly_rs::{isl, legality, simplify, transform, verify};
use random::Random;
use std::collections::BTreeMap;
use std::ops::Range;

const USUAL_SEEDS: Range<u64> = 0..400;
/// isl moves the first write of a folded buffer out of a loop on threads.
const FORMER_FAULTS: [u64; 1] = [780];
/// Far less than a nest's budget: the few models that need more would take most of the time.
const OPERATIONS: u64 = 600_000;
/// Enough for the sizes round the edges of the small tiles and groups of random plans.
const VERIFIED_STEPS: u64 = 40_000;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("POLLY_RS_SEEDS") else { return USUAL_SEEDS };
    let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.unwrap_or_else(|| panic!("POLLY_RS_SEEDS takes FIRST..END, not '{text}'"))
}

/// One model on its way through the layers.
struct Trial {
    random: Random,
    /// What has been made so far, to be shown with a failure.
    story: String,
    /// The first word of each step.
    verbs: Vec<String>,
}

impl Trial {
    fn run(&mut self) -> Result<(), Decline> {
        self.story = models::model(&mut self.random);
        let original = Scop::parse(&self.story).map_err(Decline::Bug)?;
        let has_dead_code = original.stmts.iter().any(|stmt| stmt.domain.is_empty());
        let has_scalars = original.arrays.iter().any(|array| !array.is_memory());
        let is_simplified = has_dead_code || if has_scalars { !self.random.one_in(4) } else { self.random.one_in(4) };
        let scop = if is_simplified { simplify::simplify(original.clone()) } else { original.clone() };
        let target = Target::example(self.random.pick(&[16, 16, 32]));
        let (plan, scop, tree) =
            if self.random.one_in(4) { self.chosen_plan(scop, target)? } else { self.random_plan(scop) };

        let lines = plan.lines(&scop);
        self.verbs = lines.iter().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect();
        self.story +=
            &format!("simplified: {is_simplified}\n{}\n{}\n", lines.join("\n"), transform::outline(&scop, &tree));
        legality::check_all_but_order(&original, &scop, &tree, false).map_err(Decline::Bug)?;
        let options = Options { force: true, ..Options::default() };
        let loops = lower::ast::build(&scop, &tree);
        legality::check_loops(&scop, &tree, &loops).map_err(Decline::Bug)?;
        let program = lower::lower(Setting { scop: &scop, target, options: &options }, &loops, &original.context)?;
        verify::verify_within(&original, &scop, &program, VERIFIED_STEPS).map(drop).map_err(Decline::Bug)
    }

    fn chosen_plan(&mut self, scop: Scop, target: Target) -> Result<(Plan, Scop, Tree), Decline> {
        let settings = self.random.pick(&["", "", "l1-cache=128;l2-cache=256", "parallel", "tile-sizes=2,3"]);
        self.story += &format!("options: {settings}\n");
        let mut options = Options { force: true, ..Options::default() };
        options.apply(settings).map_err(Decline::Bug)?;
        let l1_bytes = options.l1_cache.unwrap_or(target.l1_bytes);
        let l2_bytes = options.l2_cache.unwrap_or(target.l2_bytes);
        let (scop, schedule) =
            plan::schedules(scop, Target { l1_bytes, l2_bytes, ..target }, &options, false)?.remove(0);
        Ok((schedule.plan, scop, schedule.tree))
    }

    fn random_plan(&mut self, mut scop: Scop) -> (Plan, Scop, Tree) {
        plan::loosen_reductions(&mut scop);
        let model = Graph::of(&scop);
        let mut draft = Draft::new(&scop);
        plans::extend(&mut draft, &model, &mut self.random);
        draft.finish(&model)
    }
}

#[test]
fn legal_plans_of_random_models_keep_every_value() {
    let (mut failures, mut declined) = (Vec::new(), 0);
    let mut steps: BTreeMap<String, usize> = BTreeMap::new();
    for seed in seeds().chain(FORMER_FAULTS) {
        let mut trial = Trial { random: Random(seed), story: String::new(), verbs: Vec::new() };
        isl::budget(OPERATIONS);
        match contain(|| trial.run()) {
            Ok(()) => trial.verbs.into_iter().for_each(|verb| *steps.entry(verb).or_default() += 1),
            Err(Decline::Bug(fault)) => {
                println!("seed {seed}: {fault}\n{}", trial.story);
                failures.push(seed);
            }
            Err(_) => declined += 1,
        }
    }
    println!("{} models, {declined} declined; steps: {steps:?}", seeds().count());
    assert!(failures.is_empty(), "these seeds fail: {failures:?}");
    if seeds().count() >= USUAL_SEEDS.count() {
        assert!(declined * 10 < seeds().count(), "too many models are declined to prove much");
        let verbs = "collapse distribute fold fuse hold interchange jam pack peel share skew split tile vectorize";
        let missing: Vec<&str> = verbs.split(' ').filter(|&verb| !steps.contains_key(verb)).collect();
        assert!(missing.is_empty(), "no plan has these steps: {missing:?}");
    }
}
