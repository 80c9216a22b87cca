//! Ways through the steps of a program, which the passes share.

use super::{Access, Expr, Piece, Place, Reg, Step, Value, Var};

impl Step {
    /// The lists of steps right inside it.
    pub fn bodies(&self) -> Vec<&Vec<Step>> {
        match self {
            Step::For(inner) => vec![&inner.body],
            Step::Group(group) => vec![&group.body],
            Step::Team(team) => vec![&team.body],
            Step::Unit(unit) => vec![&unit.body],
            Step::If { then, otherwise, .. } => vec![then, otherwise],
            Step::Flow(blocks) => blocks.iter().map(|block| &block.body).collect(),
            Step::When { body, .. } | Step::Repeat { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn bodies_mut(&mut self) -> Vec<&mut Vec<Step>> {
        match self {
            Step::For(inner) => vec![&mut inner.body],
            Step::Group(group) => vec![&mut group.body],
            Step::Team(team) => vec![&mut team.body],
            Step::Unit(unit) => vec![&mut unit.body],
            Step::If { then, otherwise, .. } => vec![then, otherwise],
            Step::Flow(blocks) => blocks.iter_mut().map(|block| &mut block.body).collect(),
            Step::When { body, .. } | Step::Repeat { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    /// The same step, with each list right inside it rewritten.
    pub fn map_bodies(mut self, mut rewrite: impl FnMut(Vec<Step>) -> Vec<Step>) -> Step {
        for body in self.bodies_mut() {
            *body = rewrite(std::mem::take(body));
        }
        self
    }

    /// The access of a load or a store.
    pub fn access(&self) -> Option<&Access> {
        match self {
            Step::Store(store) => Some(&store.access),
            Step::Define(super::Definition { value: Value::Load(access), .. }) => Some(access),
            _ => None,
        }
    }

    /// The same with the type of the value.
    pub fn typed_access(&self) -> Option<(&Access, super::Type)> {
        let (Step::Store(super::Store { ty, .. }) | Step::Define(super::Definition { ty, .. })) = self else {
            return None;
        };
        Some((self.access()?, *ty))
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Step::Store(store) => Some(&mut store.access),
            Step::Define(super::Definition { value: Value::Load(access), .. }) => Some(access),
            _ => None,
        }
    }

    /// Whether the way through it, apart from the ways through the steps inside, depends on `var`.
    pub fn is_steered_by(&self, var: Var) -> bool {
        match self {
            Step::For(inner) => inner.first.uses(var) || inner.last.uses(var),
            Step::Group(group) => group.first.uses(var) || group.last.as_ref().is_some_and(|last| last.uses(var)),
            Step::If { condition, .. } => condition.uses(var),
            _ => false,
        }
    }

    /// The registers that it reads, apart from those that the steps inside read.
    pub fn inputs(&self) -> Vec<Reg> {
        match self {
            Step::Define(definition) => definition.value.inputs(),
            Step::Store(store) => [store.value].into_iter().chain(store.access.inputs()).collect(),
            Step::StoreColumns(block) => block.regs.clone(),
            Step::When { condition, .. } | Step::Repeat { condition, .. } => vec![*condition],
            Step::Flow(blocks) => blocks.iter().filter_map(|block| block.exit.input()).collect(),
            _ => Vec::new(),
        }
    }

    fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Step::Let(_, value) => vec![value],
            Step::For(inner) => vec![&mut inner.first, &mut inner.last, &mut inner.step],
            Step::Group(group) => [&mut group.first].into_iter().chain(&mut group.last).collect(),
            Step::Team(team) => team.range.iter_mut().chain([&mut team.is_worth_threads]).collect(),
            Step::If { condition, .. } => vec![condition],
            Step::Define(definition) => match &mut definition.value {
                Value::Load(access) => access.place.exprs_mut(),
                Value::Formula(terms, _) => terms.iter_mut().map(|(_, expr)| expr).collect(),
                Value::Test(condition) => vec![condition],
                _ => Vec::new(),
            },
            Step::Store(store) => store.access.place.exprs_mut(),
            Step::Columns(block) | Step::StoreColumns(block) => block.first.place.exprs_mut(),
            Step::Prefetch(cell) => cell.subscripts.iter_mut().collect(),
            Step::Print(pieces) => pieces.iter_mut().flat_map(Piece::exprs_mut).collect(),
            Step::Unit(_) | Step::Flow(_) | Step::When { .. } | Step::Repeat { .. } => Vec::new(),
        }
    }
}

impl Value {
    pub fn inputs(&self) -> Vec<Reg> {
        match self {
            Value::Load(access) => access.inputs().collect(),
            Value::Formula(_, pointer) => pointer.iter().copied().collect(),
            Value::Compute(_, inputs) => inputs.clone(),
            Value::EachLane(_, inputs, mask) => inputs.iter().chain(mask).copied().collect(),
            &Value::Same(input) | &Value::Fill(input) | &Value::Not(input) | &Value::Any(input) => vec![input],
            &Value::Words(vector) | &Value::Total(vector) => vec![vector],
            &Value::Both(first, second) | &Value::Either(first, second) => vec![first, second],
            &Value::Blend(mask, [on, off]) => vec![mask, on, off],
            &Value::Dot(_, sum, [first, second]) => vec![sum, first, second],
            Value::Invariant(_) | Value::Zero | Value::Undefined | Value::Test(_) => Vec::new(),
        }
    }
}

impl Access {
    fn inputs(&self) -> impl Iterator<Item = Reg> {
        let address = if let Place::Pointer(_, address) = self.place { Some(address) } else { None };
        address.into_iter().chain(self.mask)
    }
}

impl Place {
    fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        if let Place::Cell(cell) = self { cell.subscripts.iter_mut().collect() } else { Vec::new() }
    }
}

impl Piece {
    fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Piece::Index(index) => vec![index],
            Piece::Address(place) => place.exprs_mut(),
            Piece::Text(_) | Piece::Name(_) | Piece::Value(_) => Vec::new(),
        }
    }
}

/// Calls `each` on every step, a step before those inside it.
pub fn visit<'s>(steps: &'s [Step], each: &mut dyn FnMut(&'s Step)) {
    for step in steps {
        each(step);
        step.bodies().into_iter().for_each(|body| visit(body, each));
    }
}

pub fn visit_mut(steps: &mut [Step], each: &mut dyn FnMut(&mut Step)) {
    for step in steps {
        each(step);
        step.bodies_mut().into_iter().for_each(|body| visit_mut(body, each));
    }
}

pub fn any_step(steps: &[Step], is_such: &dyn Fn(&Step) -> bool) -> bool {
    steps.iter().any(|step| is_such(step) || step.bodies().into_iter().any(|body| any_step(body, is_such)))
}

/// Puts `value` in place of `var`, which the steps do not define.
pub fn substitute(steps: &mut [Step], var: Var, value: &Expr) {
    visit_mut(steps, &mut |step| {
        for expr in step.exprs_mut().into_iter().filter(|expr| expr.uses(var)) {
            *expr = expr.with(var, value);
        }
    });
}

/// How many steps there will be once all groups are jammed.
pub fn size(steps: &[Step]) -> usize {
    let of = |step: &Step| {
        let copies = if let Step::Group(group) = step { group.width.copies as usize } else { 1 };
        1 + copies * step.bodies().into_iter().map(|body| size(body)).sum::<usize>()
    };
    steps.iter().map(of).sum()
}
