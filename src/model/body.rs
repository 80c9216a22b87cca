//! Statements, and their bodies as expression graphs.

use super::{ArrayId, InvariantId, Operation, ParamId, Poly, Reducer, StmtId, ValueId, index};
use crate::isl::{Aff, Dim, Map, MultiAff, PwAff, Set};
use crate::llvm::TypeKind;

index!(NodeId => Node);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AccessRef {
    pub stmt: StmtId,
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub kind: TypeKind,
    pub bytes: u64,
    /// Tells apart the types that `kind` does not, in the table of types.
    pub id: usize,
}

impl Ty {
    pub const BOOL: Ty = Ty { kind: TypeKind::Int(1), bytes: 1, id: 0 };
    pub const INDEX: Ty = Ty { kind: TypeKind::Int(64), bytes: 8, id: 0 };

    pub const fn int(bytes: u64) -> Ty {
        Ty { kind: TypeKind::Int(8 * bytes as u32), bytes, id: 0 }
    }

    /// Whether it is a kind of number that vectors hold.
    pub fn is_number(self) -> bool {
        matches!(self.kind, TypeKind::Float(_) | TypeKind::Int(1 | 8 | 16 | 32 | 64))
    }
}

#[derive(Clone)]
pub struct Stmt {
    pub name: String,
    /// The statement of the extracted model that this one is, or is a part of.
    pub origin: StmtId,
    pub domain: Set,
    /// The iteration of each loop of the source, counted from 0, as a function on the domain.
    pub counters: Vec<Aff>,
    /// Its place in the body of the region and of each of those loops.
    pub positions: Vec<usize>,
    /// In the order of execution. Only the inputs of a [`Op::Phi`] may come later.
    pub body: Vec<Node>,
    /// The source divides so often in each instance for what the model has as a subscript or an invariant.
    pub spared_divisions: usize,
}

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub inputs: Vec<NodeId>,
    /// The instruction that it stands for, which gives its place in the source.
    pub source: Option<ValueId>,
    pub claim: Claim,
}

/// The node of the extracted model whose value or effect a node claims to have.
#[derive(Clone)]
pub struct Claim {
    pub node: AccessRef,
    /// From the counters of the statement that holds the claim to those of `node`; `None` if
    /// they are the same.
    pub via: Option<Map>,
}

#[derive(Clone)]
pub enum Op {
    /// Without subscripts, its input is the address.
    Read(Access),
    /// Writes its first input. Without subscripts, its second input is the address.
    Write(Access),
    Invariant(InvariantId),
    /// `sum(factor * function)`, wrapped to the type, and added to the input if it is a pointer.
    Formula(Vec<(Poly<ParamId>, PwAff)>),
    /// The input in every byte.
    Fill,
    Compute(Operation),
    /// Starts a block of a statement that has control flow of its own.
    Label,
    /// Has one input for each of the labels that control may come from.
    Phi(Vec<NodeId>),
    /// Ends a block as its source does: a jump, a branch or a switch to these labels.
    Branch(Vec<NodeId>),
}

#[derive(Clone)]
pub struct Access {
    pub array: ArrayId,
    /// The first cell; `None` if it may be any.
    pub subscripts: Option<Vec<PwAff>>,
    /// How many neighbours in the last dimension it covers.
    pub cells: u64,
    /// Every instance makes it, so that a write hides those before it.
    pub certain: bool,
    /// The instances that make a partial write.
    pub only: Option<Set>,
    pub alignment: u32,
}

impl Access {
    pub fn scalar(array: ArrayId) -> Access {
        Access { array, subscripts: Some(Vec::new()), cells: 1, certain: true, only: None, alignment: 0 }
    }

    /// Whether each instance touches one known cell.
    pub fn is_exact(&self) -> bool {
        self.subscripts.is_some() && self.cells == 1 && self.certain && self.only.is_none()
    }

    /// Whether, in one statement, both plainly touch the same cells.
    pub fn has_cells_of(&self, other: &Access) -> bool {
        let (Some(own), Some(others)) = (&self.subscripts, &other.subscripts) else { return false };
        (self.array, self.cells) == (other.array, other.cells)
            && own.iter().zip(others).all(|(a, b)| a.is_plainly_equal(b))
    }

    pub fn relation(&self, domain: &Set, rank: usize) -> Map {
        let domain = self.only.as_ref().map_or_else(|| domain.clone(), |only| domain.intersect(only));
        let anywhere = || Map::from_domain(&domain).add_dims(Dim::Out, rank);
        let Some(subscripts) = &self.subscripts else { return anywhere() };
        let first = Map::from_functions(&domain.space(), subscripts).intersect_domain(&domain);
        if self.cells == 1 {
            return first;
        }
        let cell = first.space().range();
        let pin = |offsets: Set, dim| offsets.intersect(&Aff::var(&cell, dim).zero_set());
        let last = Aff::var(&cell, rank - 1);
        let along = last.nonneg_set().intersect(&last.neg().plus(self.cells as i64 - 1).nonneg_set());
        first.sum(&Map::from_domain_and_range(&domain, &(0..rank - 1).fold(along, pin)))
    }
}

impl Node {
    pub fn access(&self) -> Option<&Access> {
        if let Op::Read(access) | Op::Write(access) = &self.op { Some(access) } else { None }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        if let Op::Read(access) | Op::Write(access) = &mut self.op { Some(access) } else { None }
    }

    pub fn is_read(&self) -> bool {
        matches!(self.op, Op::Read(_))
    }

    pub fn is_write(&self) -> bool {
        matches!(self.op, Op::Write(_))
    }

    pub fn operation(&self) -> Option<Operation> {
        if let Op::Compute(operation) = self.op { Some(operation) } else { None }
    }

    /// Rewrites every function of the statement's coordinates.
    pub fn map_functions(&mut self, change: &dyn Fn(&PwAff) -> PwAff) {
        match &mut self.op {
            Op::Formula(terms) => terms.iter_mut().for_each(|(_, function)| *function = change(function)),
            Op::Read(access) | Op::Write(access) => {
                access.subscripts.iter_mut().flatten().for_each(|function| *function = change(function));
            }
            _ => {}
        }
    }

    fn links_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let labels = if let Op::Phi(labels) | Op::Branch(labels) = &mut self.op { &mut labels[..] } else { &mut [] };
        self.inputs.iter_mut().chain(labels)
    }
}

impl Stmt {
    pub fn depth(&self) -> usize {
        self.counters.len()
    }

    /// `{ instance -> iteration of its loops }`, unless those are its coordinates.
    pub fn iterations(&self) -> Option<Map> {
        let space = self.domain.space();
        let is_coordinate = |(dim, counter): (usize, &Aff)| counter.is_plainly_equal(&Aff::var(&space, dim));
        if self.domain.rank() == self.depth() && self.counters.iter().enumerate().all(is_coordinate) {
            return None;
        }
        let counters =
            MultiAff::from_functions(&space, &space.params().add_unnamed_tuple(self.depth()), &self.counters);
        Some(counters.to_map().intersect_domain(&self.domain))
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> {
        self.body.iter().enumerate().map(|(index, node)| (NodeId(index), node))
    }

    pub fn accesses(&self) -> impl Iterator<Item = (NodeId, &Access)> {
        self.nodes().filter_map(|(id, node)| Some((id, node.access()?)))
    }

    pub fn writes(&self) -> Vec<NodeId> {
        self.nodes().filter(|(_, node)| node.is_write()).map(|(id, _)| id).collect()
    }

    /// Whether a value is made and used only by operations that run lane by lane, so that it need not fit a vector.
    /// So it is with the pair that a complex division returns.
    fn stays_in_its_lane(&self, id: NodeId) -> bool {
        let is_scalar = |node: &Node| node.operation().is_some_and(|operation| !operation.vectorizable);
        matches!(self.body[id].ty.kind, TypeKind::Plain | TypeKind::Vector(_))
            && !self.has_control_flow()
            && is_scalar(&self.body[id])
            && self.body.iter().filter(|user| user.inputs.contains(&id)).all(is_scalar)
    }

    pub fn has_control_flow(&self) -> bool {
        self.body.iter().any(|node| matches!(node.op, Op::Label))
    }

    pub fn has_inner_loop(&self) -> bool {
        self.nodes().any(|(id, node)| matches!(&node.op, Op::Branch(labels) if labels.iter().any(|&label| label < id)))
    }

    /// Whether a coordinate has only a few values, as one over the fields of a structure does.
    pub fn is_short(&self, dim: usize) -> bool {
        const MOST_VALUES: i64 = 8;
        let own = Aff::var(&self.domain.space(), dim);
        let first = || self.domain.min_val(&own);
        self.domain
            .max_val(&own)
            .is_some_and(|last| first().is_some_and(|first| last.saturating_sub(first) < MOST_VALUES))
    }

    /// The loops around it, and one within it.
    pub fn loop_count(&self) -> usize {
        self.depth() + usize::from(self.has_inner_loop())
    }

    /// Whether lowering can run several instances at once, one in each lane of a vector. What has
    /// no vector form runs lane by lane, so this says nothing of speed.
    pub fn can_run_in_lanes(&self) -> bool {
        self.nodes().all(|(id, node)| match &node.op {
            Op::Label | Op::Invariant(_) => true,
            _ if self.stays_in_its_lane(id) => true,
            // A branch has a flag for its input, and a switch has a number.
            Op::Branch(_) => node.inputs.iter().all(|&input| self.body[input].ty.kind == TypeKind::Int(1)),
            _ => node.ty.is_number() || matches!(node.ty.kind, TypeKind::Pointer(_)),
        })
    }

    /// How many loops of the source hold both statements.
    pub fn common_depth(&self, other: &Stmt) -> usize {
        let same = self.positions.iter().zip(&other.positions).take_while(|(own, other)| own == other);
        same.count().min(self.depth()).min(other.depth())
    }

    /// The roots and all that they are computed from, in the order of the body.
    pub fn slice(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let mut needed = vec![false; self.body.len()];
        let mut pending: Vec<NodeId> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut needed[id.0], true) {
                pending.extend(&self.body[id].inputs);
            }
        }
        (0..needed.len()).filter(|&index| needed[index]).map(NodeId).collect()
    }

    /// Makes these nodes, in this order, the body.
    pub fn keep(&mut self, order: &[NodeId]) {
        let mut place = vec![usize::MAX; self.body.len()];
        order.iter().enumerate().for_each(|(new, old)| place[old.0] = new);
        self.body = order.iter().map(|&id| self.body[id].clone()).collect();
        self.body.iter_mut().flat_map(Node::links_mut).for_each(|link| link.0 = place[link.0]);
    }

    /// Drops the given writes, and the nodes on which no other write or branch depends.
    pub fn prune(&mut self, dropped: &[NodeId]) {
        let is_root =
            |id, node: &Node| matches!(node.op, Op::Write(_) | Op::Label | Op::Branch(_)) && !dropped.contains(&id);
        self.keep(&self.slice(self.nodes().filter(|&(id, node)| is_root(id, node)).map(|(id, _)| id)));
    }

    /// Goes over to new coordinates; `old` gives the present ones in terms of them.
    pub fn change_coordinates(&mut self, old: &MultiAff) {
        self.domain = self.domain.preimage(old);
        self.counters = self.counters.iter().map(|counter| counter.pullback(old)).collect();
        for node in &mut self.body {
            node.map_functions(&|function| function.pullback(old));
            node.access_mut()
                .and_then(|access| access.only.as_mut())
                .into_iter()
                .for_each(|only| *only = only.preimage(old));
        }
    }

    /// Those that the updates of its reductions are computed from.
    pub fn nodes_of_reductions(&self) -> Vec<NodeId> {
        self.slice(self.reductions().into_iter().map(|(_, write, _)| write))
    }

    /// The read and the write of `cell = cell (op) x`, with nothing else using the old or the
    /// new value, for each such update.
    pub fn reductions(&self) -> Vec<(NodeId, NodeId, Reducer)> {
        let is_used_once =
            |id| self.body.iter().flat_map(|node| &node.inputs).filter(|&&input| input == id).count() == 1;
        let of_write = |write: NodeId| {
            let (target, top) = (self.body[write].access()?, self.body[write].inputs[0]);
            let reducer = self.body[top].operation()?.reducer?;
            let mut pending = vec![top];
            while let Some(id) = pending.pop() {
                match &self.body[id] {
                    _ if !is_used_once(id) => {}
                    Node { op: Op::Read(read), .. }
                        if read.has_cells_of(target) && read.is_exact() && target.is_exact() =>
                    {
                        return Some((id, write, reducer));
                    }
                    Node { op: Op::Compute(operation), inputs, .. } if operation.reducer == Some(reducer) => {
                        pending.extend(if inputs.len() == 3 { &inputs[2..] } else { inputs });
                    }
                    _ => {}
                }
            }
            None
        };
        if self.has_control_flow() { Vec::new() } else { self.writes().into_iter().filter_map(of_write).collect() }
    }
}
