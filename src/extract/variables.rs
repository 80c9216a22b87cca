//! Gives the SSA values of one variable of the source one scalar.
//!
//! A sum over three loops, with a condition in the innermost, has seven PHIs. With two scalars for
//! each, most statements would only copy, and their dataflow would use up the budget.
//!
//! A statement reads scalars as it starts and writes them as it ends. So values can share a scalar
//! if, between any two statements, only one of them is needed.

use super::Extractor;
use crate::detect::cfg::BlockId;
use crate::detect::instructions::{Role, role};
use crate::llvm::{Opcode, Value};
use std::collections::{BTreeSet, HashMap};

/// Smaller variables cost little, and `simplify` can take their values away one by one.
const LEAST_MERGES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalars {
    /// One for each value and each PHI, as the printers and JSCoP files have them.
    ByValue,
    ByVariable,
}

/// What a scalar must hold when a statement has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Value(Value),
    /// Whichever value the branches within the statement choose for this PHI.
    Choice(Value),
}

impl Extractor<'_, '_> {
    /// Comes after the border is known, whose values keep scalars of their own.
    pub(super) fn find_variables(&mut self) {
        let cfg = self.region.symbols.cfg;
        let mut seen: Vec<Value> = Vec::new();
        for phi in self.region.symbols.live_blocks().into_iter().flat_map(|block| cfg.blocks[block].block.phis()) {
            if seen.contains(&phi) || !self.may_share(phi) {
                continue;
            }
            let members = self.tied_by_phis(phi);
            let is_merge = |value: &&Value| value.is(Opcode::LLVMPHI) && value.inputs().len() > 1;
            if members.iter().filter(is_merge).count() >= LEAST_MERGES && self.are_never_needed_together(&members) {
                let scalar = self.scalar(phi, true);
                self.variables.extend(members.iter().map(|&member| (member, scalar)));
            }
            seen.extend(members);
        }
    }

    /// Whether a value and a PHI that it leads to have one scalar, so that nothing need be copied.
    pub(super) fn share_a_scalar(&self, value: Value, phi: Value) -> bool {
        self.variables.get(&phi).is_some_and(|scalar| self.variables.get(&value) == Some(scalar))
    }

    /// Whether a value is computed in a block that is one statement, and is used only in the region.
    fn may_share(&mut self, value: Value) -> bool {
        let symbols = &self.region.symbols;
        let Some(home) = symbols.home(value).filter(|home| !symbols.errors.contains(home)) else { return false };
        let has_bulk = symbols.instructions(home).into_iter().any(|own| matches!(role(symbols.host, own), Role::Bulk));
        let is_on_border = [false, true].iter().any(|&phi| self.scalars.contains_key(&(value, phi)));
        !has_bulk && !is_on_border && self.region.unit_of(home).is_none() && !self.is_synthesizable(value, 0)
    }

    fn tied_by_phis(&mut self, first: Value) -> Vec<Value> {
        let (mut members, mut next) = (vec![first], 0);
        while let Some(&member) = members.get(next) {
            next += 1;
            let mut neighbours: Vec<Value> = member.users().filter(|user| user.is(Opcode::LLVMPHI)).collect();
            if member.is(Opcode::LLVMPHI) {
                neighbours.extend(member.inputs());
            }
            for neighbour in neighbours {
                if !members.contains(&neighbour) && self.may_share(neighbour) {
                    members.push(neighbour);
                }
            }
        }
        members
    }

    fn are_never_needed_together(&self, members: &[Value]) -> bool {
        let symbols = &self.region.symbols;
        // By the first block of each statement.
        let mut needed: HashMap<BlockId, Content> = HashMap::new();
        let mut can_leave = |from: BlockId, to: BlockId, content: Content| match self.region.unit_of(from) {
            _ if symbols.errors.contains(&from) => true,
            Some(unit) if to != unit.exit => true,
            unit => *needed.entry(unit.map_or(from, |unit| unit.entry)).or_insert(content) == content,
        };
        for &member in members {
            for to in self.blocks_entered_with(member) {
                if !symbols.cfg.blocks[to].predecessors.iter().all(|&from| can_leave(from, to, Content::Value(member)))
                {
                    return false;
                }
            }
            let Some(home) = symbols.home(member).filter(|_| member.is(Opcode::LLVMPHI)) else { continue };
            for (value, from) in symbols.incoming(member) {
                let is_chosen = self.region.unit_of(from).is_some();
                if !can_leave(from, home, if is_chosen { Content::Choice(member) } else { Content::Value(value) }) {
                    return false;
                }
            }
        }
        true
    }

    /// The blocks at whose start a value from an earlier block is still needed.
    fn blocks_entered_with(&self, value: Value) -> BTreeSet<BlockId> {
        let symbols = &self.region.symbols;
        let mut pending: Vec<BlockId> = Vec::new();
        for user in value.users() {
            if user.is(Opcode::LLVMPHI) {
                pending.extend(symbols.incoming(user).into_iter().filter(|&(own, _)| own == value).map(|edge| edge.1));
            } else {
                pending.extend(symbols.cfg.block_of(user));
            }
        }
        let mut entered = BTreeSet::new();
        while let Some(block) = pending.pop() {
            if symbols.shape.contains(block) && Some(block) != symbols.home(value) && entered.insert(block) {
                pending.extend(&symbols.cfg.blocks[block].predecessors);
            }
        }
        entered
    }
}
