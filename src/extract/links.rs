//! What ties a model to the IR: its values and types, and the region's border.

use super::Extractor;
use crate::detect::cfg::BlockId;
use crate::llvm::{Block, Opcode, Type, Value};
use crate::model::{ArrayId, ArrayKind};

pub struct Links {
    /// By `ValueId` and by `Ty::id`.
    pub values: Vec<Value>,
    pub types: Vec<Type>,
    pub border: Border,
}

#[derive(Default)]
pub struct Border {
    /// The entry comes first.
    pub blocks: Vec<Block>,
    /// The entry is the header of a loop; otherwise its PHIs are outside the region.
    pub starts_with_loop: bool,
    /// The edges to the exit, each as a terminator and the number of its successor.
    pub exits: Vec<(Value, usize)>,
    /// The branches that hold the properties of the region's loops.
    pub latches: Vec<Value>,
    /// Those of the loops that hold others.
    pub outer_latches: Vec<Value>,
    /// The values that the entry's PHIs start with.
    pub initial: Vec<(ArrayId, Value)>,
    /// Values of the region that are used after it, and PHIs of the exit that get arrays of their own.
    pub escaping: Vec<(Value, ArrayId)>,
    pub exit_phis: Vec<(Value, ArrayId)>,
    /// Stack slots whose lifetime starts or ends in the region.
    pub scoped_slots: Vec<Value>,
}

impl Extractor<'_, '_> {
    /// Finds what leaves the region, and gives it arrays, so that statements write it.
    pub(super) fn find_border(&mut self) -> Border {
        let (cfg, shape) = (self.region.symbols.cfg, self.region.symbols.shape);
        let edges = |&from: &BlockId| {
            let successors = cfg.blocks[from].successors.iter().enumerate();
            successors.filter(move |&(_, &to)| to == shape.exit).map(move |(edge, _)| (cfg.terminator(from), edge))
        };
        let latches_of = |own| cfg.latches(own).map(|latch| cfg.terminator(latch));
        let mut border = Border {
            blocks: shape.blocks.iter().map(|&block| cfg.blocks[block].block).collect(),
            starts_with_loop: self.region.symbols.starts_with_loop(),
            exits: shape.blocks.iter().flat_map(edges).collect(),
            latches: shape.loops(cfg).flat_map(latches_of).collect(),
            outer_latches: shape.loops(cfg).filter(|&own| cfg.height(own) > 1).flat_map(latches_of).collect(),
            ..Border::default()
        };
        let has_one_exit = border.exits.len() == 1;
        for phi in cfg.blocks[shape.exit].block.phis().filter(|_| !has_one_exit) {
            border.exit_phis.push((phi, self.escaping_scalar(phi, true)));
        }
        for value in self
            .region
            .symbols
            .live_blocks()
            .into_iter()
            .flat_map(|block| self.region.symbols.instructions(block))
            .collect::<Vec<_>>()
        {
            if value.intrinsic().is_some_and(|name| name == "lifetime") {
                border.scoped_slots.extend(value.inputs().last());
            }
            if value.users().any(|user| self.is_used_after(value, user, has_one_exit)) {
                border.escaping.push((value, self.escaping_scalar(value, false)));
            }
        }
        for phi in cfg.blocks[shape.entry].block.phis().filter(|_| border.starts_with_loop) {
            if !self.is_synthesizable(phi, 0) {
                let from_outside =
                    self.region.symbols.incoming(phi).into_iter().filter(|&(_, from)| !shape.contains(from));
                let array = self.scalar(phi, true);
                border.initial.extend(from_outside.map(|(value, _)| (array, value)));
            }
        }
        border
    }

    fn escaping_scalar(&mut self, value: Value, phi: bool) -> ArrayId {
        let array = self.scalar(value, phi);
        if let ArrayKind::Scalar { escapes, .. } = &mut self.arrays[array].kind {
            *escapes = true;
        }
        array
    }

    fn is_used_after(&self, value: Value, user: Value, has_one_exit: bool) -> bool {
        let (cfg, shape) = (self.region.symbols.cfg, self.region.symbols.shape);
        let Some(block) = cfg.block_of(user) else { return false };
        if !user.is(Opcode::LLVMPHI) {
            return !shape.contains(block) && !self.only_follows_side_exits(block);
        }
        let mut edges =
            user.incoming().into_iter().filter(|&(incoming, _)| incoming == value).filter_map(|(_, from)| cfg.id(from));
        edges.any(|from| {
            if shape.contains(from) { block == shape.exit && has_one_exit } else { !self.only_follows_side_exits(from) }
        })
    }

    /// Whether a short search shows that the new code cannot lead to a block outside the region.
    fn only_follows_side_exits(&self, block: BlockId) -> bool {
        let (cfg, shape) = (self.region.symbols.cfg, self.region.symbols.shape);
        let mut found = vec![block];
        for next in 0..16 {
            match found.get(next) {
                None => return true,
                Some(&block) if block == shape.exit => return false,
                Some(&block) => {
                    found.extend(cfg.blocks[block].predecessors.iter().filter(|&&from| !shape.contains(from)))
                }
            }
        }
        false
    }
}
