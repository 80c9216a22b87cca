//! The passes, by name.

use crate::llvm::Host;
use crate::settings;

pub enum Pass {
    Canonicalize,
}

impl Pass {
    pub fn parse(name: &str) -> Result<Option<Pass>, String> {
        Ok((name == "polly-canonicalize").then_some(Pass::Canonicalize))
    }

    pub fn for_default_pipeline() -> Result<Pass, String> {
        settings::process_options().map(|_| Pass::Canonicalize)
    }

    pub fn run(&self, host: Host) -> bool {
        host.run_passes("sroa,early-cse,simplifycfg");
        true
    }
}
