//! The files that passes write and read for a function: JSCoP, and graphs for Graphviz.

use crate::decline::{Decline, Obstacle};
use crate::detect::cfg::{BlockId, Cfg};
use crate::detect::shape::Shape;
use crate::detect::{Rejection, Search};
use crate::extract::{Scalars, extract};
use crate::jscop::{self, Import, Place};
use crate::llvm::Host;
use crate::model::Scop;
use crate::options::Options;
use crate::{dot, isl};
use std::path::Path;

fn place(search: &Search, shape: &Shape) -> Place {
    let (cfg, block) = (search.cfg, |id: BlockId| search.cfg.blocks[id].block);
    Place {
        function: search.host.function.name(),
        entry: block(shape.entry).spelling(),
        exit: block(shape.exit).spelling(),
        other_blocks: cfg.ids().filter(|&id| !shape.contains(id)).map(|id| block(id).name()).collect(),
    }
}

/// A region's model, on a budget of its own.
pub fn model(search: &Search, shape: &Shape) -> Result<Scop, Rejection> {
    isl::budget(search.options.inspection_budget());
    extract(search, shape, Scalars::ByValue).map(|(scop, _)| scop)
}

/// Writes a file for each region that `polly-codegen` would import one for.
pub fn export(host: Host, cfg: &Cfg, options: &Options) {
    let directory = Path::new(options.jscop_dir.as_deref().unwrap_or("."));
    let mut search = Search::new(host, cfg, options);
    search.takes_temporaries = false;
    search.run(&mut |search, shape| {
        let scop = model(search, shape)?;
        match jscop::export(&scop, &place(search, shape), directory) {
            Ok(path) => eprintln!("Writing {}", path.display()),
            Err(message) => host.error(&message),
        }
        Ok(())
    });
}

/// Whether the function is to be modelled in all its forms, which older JSCoP files do not describe.
pub fn takes_all_forms(host: Host, options: &Options) -> bool {
    let Some(directory) = &options.import_jscop else { return true };
    jscop::takes_all_forms(&host.function.name(), Path::new(directory), options.jscop_postfix.as_deref())
}

/// What the region's file asks for, if that keeps every dependence. A refusal that blames an
/// instruction means that the files are for smaller regions, which end there.
pub fn import(search: &Search, shape: &Shape, scop: &Scop, directory: &str) -> Result<Import, Rejection> {
    let (cfg, options, place) = (search.cfg, search.options, place(search, shape));
    let (directory, postfix) = (Path::new(directory), options.jscop_postfix.as_deref());
    let decline = match jscop::import(scop, &place, directory, postfix) {
        Ok(import) => return Ok(import),
        Err(decline) => decline,
    };
    let exits = if shape.loops(cfg).count() > 1 { jscop::other_exits(&place, directory, postfix) } else { Vec::new() };
    let inner_exit = shape.blocks[1..].iter().find(|&&id| exits.contains(&format!("%{}", cfg.blocks[id].block.name())));
    if let (Decline::Unsupported(Obstacle::Import(message)), None) = (&decline, inner_exit) {
        eprintln!("polly-rs: warning: {message}");
    }
    Err(Rejection { decline, at: inner_exit.map(|&id| cfg.terminator(id)) })
}

pub fn draw(host: Host, cfg: &Cfg, options: &Options, with_code: bool) {
    let mut search = Search::new(host, cfg, options);
    search.run(&mut |search, shape| model(search, shape).map(drop));
    let function = host.function.name();
    let path = format!("scops.{}.dot", jscop::function_in_file_name(&function));
    match std::fs::write(&path, dot::graph(&function, cfg, &search.taken, &search.rejected, with_code)) {
        Ok(()) => eprintln!("Writing {path}"),
        Err(error) => host.error(&format!("cannot write {path}: {error}")),
    }
}
