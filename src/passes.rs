//! The passes, by name.

use crate::decline::{Decline, contain};
use crate::detect::shape::Shape;
use crate::detect::{Detection, Rejection, Search};
use crate::extract::extract;
use crate::llvm::{Cache, Host, flags};
use crate::lower::{Setting, ast};
use crate::model::Scop;
use crate::options::Options;
use crate::target::{Target, processors};
use crate::timing::timed;
use crate::{deps, emit, exchange, isl, pipeline, settings};
use std::rc::Rc;

const CANONICALIZATION: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,reassociate,loop(loop-rotate),instcombine<no-verify-fixpoint>,loop(indvars)";
/// Nothing else promotes stack slots between us and the vectorizer.
const CLEAN_UP: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,dse,loop-mssa(licm)";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Job {
    /// `polly-codegen` as a step of a default pipeline.
    Default,
    Codegen,
    Canonicalize,
    RequireDetection,
    RequireScops,
    PrintDetection,
    PrintScops,
    PrintDependences,
    PrintPlans,
    PrintSchedule,
    PrintAst,
    PrintLoops,
    Export,
    Draw {
        with_code: bool,
    },
}

const JOBS: &[(&str, Job)] = &[
    ("polly-codegen", Job::Codegen),
    ("polly-canonicalize", Job::Canonicalize),
    ("require<polly-detect>", Job::RequireDetection),
    ("require<polly-function-scops>", Job::RequireScops),
    ("print<polly-detect>", Job::PrintDetection),
    ("print<polly-function-scops>", Job::PrintScops),
    ("print<polly-dependences>", Job::PrintDependences),
    ("print<polly-plans>", Job::PrintPlans),
    ("print<polly-schedule>", Job::PrintSchedule),
    ("print<polly-ast>", Job::PrintAst),
    ("print<polly-loops>", Job::PrintLoops),
    ("polly-export-jscop", Job::Export),
    ("dot-scops", Job::Draw { with_code: true }),
    ("dot-scops-only", Job::Draw { with_code: false }),
];

pub struct Pass {
    job: Job,
    options: Options,
}

/// The result of the analysis `polly-function-scops`.
type ScopInfo = Vec<(Shape, Result<Scop, Rejection>)>;

fn scop_info(host: Host, options: &Options) -> Rc<ScopInfo> {
    let models = |detection: &Detection, takes_all_forms| {
        let mut search = Search::new(host, &detection.cfg, options);
        search.takes_all_forms = takes_all_forms;
        detection.scops.iter().map(|shape| (shape.clone(), contain(|| exchange::model(&search, shape)))).collect()
    };
    if !exchange::takes_all_forms(host, options) {
        return Rc::new(models(&Detection::new(host, options, false), false));
    }
    host.cached(Cache::ScopInfo, || models(&Detection::of(host, options), true))
}

impl Pass {
    pub fn has_name_at_start(spelling: &str) -> bool {
        JOBS.iter().any(|(name, _)| spelling.starts_with(name))
    }

    pub fn parse(spelling: &str) -> Result<Option<Pass>, String> {
        let parameters = |name| {
            spelling
                .strip_prefix(name)
                .and_then(|rest| if rest.is_empty() { Some("") } else { rest.strip_prefix('<')?.strip_suffix('>') })
        };
        let Some((job, parameters)) = JOBS.iter().find_map(|&(name, job)| Some((job, parameters(name)?))) else {
            return Ok(None);
        };
        let mut options = settings::process_options()?;
        options.apply_parameters(parameters).map_err(|message| format!("{spelling}: {message}"))?;
        processors::check_names(&options.cpus)?;
        Ok(Some(Pass { job, options }))
    }

    pub fn for_default_pipeline(host_vectorizes: bool) -> Result<Pass, String> {
        let mut options = settings::process_options()?;
        processors::check_names(&options.cpus)?;
        options.vectorize.get_or_insert(host_vectorizes);
        Ok(Pass { job: Job::Default, options })
    }

    /// Returns whether the function has changed.
    pub fn run(&self, host: Host) -> bool {
        let (options, function) = (&self.options, host.function);
        let matches = |patterns: &[String]| {
            patterns.iter().any(|pattern| flags::regex_matches(pattern, &function.name()) == Some(true))
        };
        let is_ours = function.string_attribute(emit::OUTLINED).is_some();
        let is_chosen = (options.only_functions.is_empty() || matches(&options.only_functions))
            && !matches(&options.ignored_functions);
        let passes = match self.job {
            Job::Canonicalize => (!function.has_attribute("optnone")).then_some(CANONICALIZATION),
            Job::Default if is_ours => Some(CLEAN_UP),
            _ if is_ours || !is_chosen => None,
            Job::Default | Job::Codegen => return self.optimize(host),
            _ => {
                self.inspect(host);
                None
            }
        };
        passes.inspect(|passes| timed("clean-up", || host.run_passes(passes))).is_some()
    }

    fn optimize(&self, host: Host) -> bool {
        let promises = emit::Promises::of(host.function);
        let has_changed = pipeline::optimize(host, &self.options, self.job == Job::Default);
        if has_changed {
            host.function.add_funclet_bundles();
            promises.correct_module(host);
        }
        has_changed
    }

    fn inspect(&self, host: Host) {
        let (options, detection) = (&self.options, Detection::of(host, &self.options));
        let border =
            |shape: &Shape| [shape.entry, shape.exit].map(|block| detection.cfg.blocks[block].block.spelling());
        match self.job {
            Job::RequireDetection => {}
            Job::RequireScops => _ = scop_info(host, options),
            Job::Export => exchange::export(host, &detection.cfg, options),
            Job::Draw { with_code } => exchange::draw(host, &detection.cfg, options, with_code),
            Job::PrintDetection => {
                println!("Detected Scops in Function {}", host.function.name());
                for [entry, exit] in detection.scops.iter().map(border) {
                    let bare = |name: &str| {
                        name.strip_prefix('%').filter(|name| name.parse::<u32>().is_err()).unwrap_or(name).to_owned()
                    };
                    println!("Valid Region for Scop: {} => {}", bare(&entry), bare(&exit));
                }
            }
            _ => {
                for (shape, model) in scop_info(host, options).iter() {
                    println!("    Function: {}\n    Region: {}", host.function.name(), border(shape).join("---"));
                    match model.as_ref().map_err(|rejection| rejection.decline.clone()).and_then(|scop| {
                        contain(|| self.describe(&Search::new(host, &detection.cfg, options), shape, scop))
                    }) {
                        Ok(text) => print!("{text}"),
                        Err(decline) => println!("    Invalid Scop! {decline}"),
                    }
                }
            }
        }
    }

    fn describe(&self, search: &Search, shape: &Shape, scop: &Scop) -> Result<String, Decline> {
        isl::budget(self.options.inspection_budget());
        let options = Options { force: true, ..self.options.clone() };
        let is_planned = options.import_jscop.is_none() && !matches!(self.job, Job::PrintScops | Job::PrintDependences);
        let for_planning = is_planned.then(|| extract(search, shape, pipeline::scalars_for(&options))).transpose();
        let for_planning = for_planning.map_err(|rejection| rejection.decline)?;
        let scop = for_planning.as_ref().map_or(scop, |(model, _)| model);
        let import = options.import_jscop.as_ref().map(|directory| exchange::import(search, shape, scop, directory));
        let import = import.transpose().map_err(|rejection| rejection.decline)?;
        let scop = import.as_ref().map_or(scop, |import| &import.scop);
        let transformed = || match &import {
            Some(import) => Ok((scop.clone(), import.tree.clone())),
            None => pipeline::transform(scop, Target::of(search.host, &options), &options)
                .map(|(scop, schedule)| (scop, schedule.tree)),
        };
        Ok(match self.job {
            Job::PrintDependences => deps::describe(scop),
            Job::PrintPlans => pipeline::describe_plans(scop, Target::of(search.host, &self.options), &self.options)?,
            Job::PrintSchedule => transformed().map(|(scop, tree)| ast::schedule_text(&scop, &tree))?,
            Job::PrintAst => transformed().map(|(scop, tree)| ast::build(&scop, &tree).text(&scop, 4))?,
            Job::PrintLoops => {
                let (result, tree) = transformed()?;
                let setting = Setting { scop: &result, target: Target::of(search.host, &options), options: &options };
                pipeline::lowered(scop, setting, &tree)?.text(&result, 4)
            }
            _ => scop.to_string(),
        })
    }
}
