//! A snapshot of a function's control flow: blocks, dominators and natural loops.

use super::instructions::{Role, role};
use crate::llvm::{Block, Host, Opcode, Value};
use crate::model::index;
use std::collections::HashMap;
use std::iter::successors;

index!(
    /// Numbered in reverse post-order.
    BlockId => BlockInfo
);

/// A loop, by its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub BlockId);

pub struct BlockInfo {
    pub block: Block,
    pub successors: Vec<BlockId>,
    pub predecessors: Vec<BlockId>,
    pub dominator: Option<BlockId>,
    pub innermost: Option<LoopId>,
    around_innermost: Option<LoopId>,
    dominated: (u32, u32),
    /// The function can return from here without unwinding.
    returns: bool,
    /// For a header: the blocks of its loop, in order.
    pub members: Vec<BlockId>,
}

pub struct Cfg {
    pub blocks: Vec<BlockInfo>,
    ids: HashMap<Block, BlockId>,
    side_exits: Vec<Vec<BlockId>>,
}

impl Cfg {
    pub fn new(host: Host) -> Cfg {
        let facts = host.blocks();
        let ids: HashMap<Block, BlockId> =
            facts.iter().enumerate().map(|(index, facts)| (facts.block, BlockId(index))).collect();
        let blocks = facts.iter().map(|facts| BlockInfo {
            block: facts.block,
            successors: facts.block.successors().iter().map(|block| ids[block]).collect(),
            predecessors: Vec::new(),
            dominator: facts.dominator.map(|block| ids[&block]),
            innermost: facts.loop_header.map(|block| LoopId(ids[&block])),
            around_innermost: facts.parent_loop_header.map(|block| LoopId(ids[&block])),
            dominated: (facts.dominator_in, facts.dominator_out),
            returns: false,
            members: Vec::new(),
        });
        let mut cfg = Cfg { blocks: blocks.collect(), ids, side_exits: Vec::new() };
        for id in cfg.ids() {
            cfg.blocks[id].successors.clone().into_iter().for_each(|to| cfg.blocks[to].predecessors.push(id));
            cfg.loops_around(id)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|around| cfg.blocks[around.0].members.push(id));
        }
        let mut pending: Vec<BlockId> = cfg.ids().filter(|&id| cfg.terminator(id).is(Opcode::LLVMRet)).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut cfg.blocks[id].returns, true) {
                let unwinds =
                    |from| cfg.terminator(from).is(Opcode::LLVMInvoke) && cfg.blocks[from].successors[0] != id;
                pending.extend(cfg.blocks[id].predecessors.iter().filter(|&&from| !unwinds(from)));
            }
        }
        let exits = |from: BlockId| {
            cfg.blocks[from].successors.iter().copied().filter(|&to| cfg.gives_up(host, from, to)).collect()
        };
        cfg.side_exits = cfg.ids().map(exits).collect();
        cfg
    }

    /// Whether an edge leads to a failure, not to the code that follows.
    fn gives_up(&self, host: Host, from: BlockId, to: BlockId) -> bool {
        let (source, target) = (&self.blocks[from], &self.blocks[to]);
        if source.returns && !target.returns {
            return true;
        }
        let Some(left) = source.innermost.filter(|&inner| !self.contains(inner, to)) else { return false };
        let leaves_elsewhere = |latch: BlockId| {
            let is_other_exit = |&exit: &BlockId| {
                exit != to && !self.contains(left, exit) && self.blocks[exit].returns == source.returns
            };
            latch != from && self.blocks[latch].successors.iter().any(is_other_exit)
        };
        let reports = |block: BlockId| {
            self.blocks[block].block.instructions().any(|at| matches!(role(host, at), Role::UnknownCall))
        };
        let next = |&block: &BlockId| match self.blocks[block].successors[..] {
            [next] if !source.returns || self.blocks[next].predecessors.len() == 1 => Some(next),
            _ => None,
        };
        let is_own = !source.returns || target.predecessors.iter().all(|&other| other == from);
        is_own && self.latches(left).any(leaves_elsewhere) && successors(Some(to), next).take(2).any(reports)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId)
    }

    /// `None` for a block that cannot be reached.
    pub fn id(&self, block: Block) -> Option<BlockId> {
        self.ids.get(&block).copied()
    }

    pub fn block_of(&self, value: Value) -> Option<BlockId> {
        self.id(value.block()?)
    }

    pub fn terminator(&self, id: BlockId) -> Value {
        self.blocks[id].block.terminator()
    }

    pub fn is_side_exit(&self, from: BlockId, to: BlockId) -> bool {
        self.side_exits[from.0].contains(&to)
    }

    /// The successors, less the side exits.
    pub fn onward(&self, from: BlockId) -> impl Iterator<Item = BlockId> {
        self.blocks[from].successors.iter().copied().filter(move |&to| !self.is_side_exit(from, to))
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (outer, inner) = (self.blocks[above].dominated, self.blocks[below].dominated);
        outer.0 <= inner.0 && inner.1 <= outer.1
    }

    pub fn parent(&self, inner: LoopId) -> Option<LoopId> {
        self.blocks[inner.0].around_innermost
    }

    /// From the inside out.
    pub fn loops_around(&self, id: BlockId) -> impl Iterator<Item = LoopId> {
        successors(self.blocks[id].innermost, |&inner| self.parent(inner))
    }

    pub fn contains(&self, outer: LoopId, id: BlockId) -> bool {
        self.loops_around(id).any(|around| around == outer)
    }

    pub fn loop_at(&self, header: BlockId) -> Option<LoopId> {
        self.blocks[header].innermost.filter(|inner| inner.0 == header)
    }

    pub fn latches(&self, of: LoopId) -> impl Iterator<Item = BlockId> {
        self.blocks[of.0].predecessors.iter().copied().filter(move |&from| self.contains(of, from))
    }

    /// The branch that carries a loop's properties and its place in the source.
    pub fn latch_branch(&self, of: LoopId) -> Value {
        self.terminator(self.latches(of).last().expect("a loop has a latch"))
    }

    /// How many loops deep a loop is, itself included.
    pub fn height(&self, of: LoopId) -> usize {
        let depth = |&id: &BlockId| self.loops_around(id).take_while(|&around| around != of).count() + 1;
        self.blocks[of.0].members.iter().map(depth).max().unwrap_or(1)
    }
}
