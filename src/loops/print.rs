//! A program as text, one step on a line. [`Program::parse`] reads it back.

use super::{
    Access, Block, Cell, Columns, Exit, Expr, Finish, Home, Loop, Memory, Pattern, Piece, Place, Program, Reg, Scope,
    Slot,
};
use super::{Group, Step, Team, Type, Value, Width};
use crate::llvm::TypeKind;
use crate::model::{Operation, ParamId, Poly, Scop, ValueId};
use std::fmt;

struct Printer<'a> {
    scop: &'a Scop,
    text: String,
    indent: usize,
}

impl Program {
    pub fn text(&self, scop: &Scop, indent: usize) -> String {
        let mut printer = Printer { scop, text: String::new(), indent };
        printer.declarations(self);
        printer.steps(&self.body);
        printer.text
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "$r{}", self.0)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.element.kind {
            TypeKind::Int(bits) => write!(out, "i{bits}")?,
            TypeKind::Float(bits) => write!(out, "f{bits}")?,
            TypeKind::Pointer(0) => write!(out, "ptr")?,
            _ => write!(out, "type({}, {})", self.element.id, self.element.bytes)?,
        }
        if self.lanes > 1 { write!(out, " x {}", self.lanes) } else { Ok(()) }
    }
}

impl fmt::Display for Width {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", clause("copies", more_than_one(self.copies)), clause("lanes", more_than_one(self.lanes)))
    }
}

fn more_than_one(count: u32) -> Option<u32> {
    (count > 1).then_some(count)
}

/// ` keyword value`, if there is a value.
fn clause(keyword: &str, value: Option<impl fmt::Display>) -> String {
    value.map_or(String::new(), |value| format!(" {keyword} {value}"))
}

/// ` keyword`, if it applies.
fn word(keyword: &str, applies: bool) -> String {
    if applies { format!(" {keyword}") } else { String::new() }
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn call_text(operation: Operation, inputs: &[Reg], source: Option<ValueId>) -> String {
    let flags: String = operation.flags.iter().map(|flag| word(flag.name(), true)).collect();
    let mut text = format!("{}{flags}", operation.opcode.name());
    if operation.opcode.repeats_source() {
        text += &clause("of", source.map(|source| source.0));
        text += &clause("scalars", Some(operation.scalar_inputs).filter(|&bits| bits != 0));
    }
    text += &word("risky", !operation.speculatable);
    format!("{text} ({})", list(inputs))
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", " ".repeat(self.indent));
    }

    fn expr(&self, expr: &Expr) -> String {
        expr.text(self.scop)
    }

    fn range(&self, first: &Expr, last: &Expr) -> String {
        format!("{} to {}", self.expr(first), self.expr(last))
    }

    fn declarations(&mut self, program: &Program) {
        if program.work_bytes > 0 || !program.buffers.is_empty() {
            let home = if program.home == Home::Heap { "heap" } else { "stack" };
            self.line(&format!("storage {home} work {}", program.work_bytes));
        }
        for buffer in &program.buffers {
            let bounds = list(buffer.bounds.iter().map(|[first, last]| self.range(first, last)));
            self.line(&format!(
                "buffer {}[{bounds}] if {}",
                self.scop.arrays[buffer.array].name,
                self.expr(&buffer.when)
            ));
        }
        let mut is_used = vec![false; program.names.slots.len()];
        super::visit(&program.body, &mut |step| {
            if let Some(Access { place: Place::Slot(slot), .. }) = step.access() {
                is_used[slot.0] = true;
            }
        });
        for (index, slot) in program.names.slots.iter().enumerate().filter(|&(index, _)| is_used[index]) {
            self.slot(index, slot);
        }
        if program.stays_scalar {
            self.line("stays scalar");
        }
    }

    fn slot(&mut self, index: usize, slot: &Slot) {
        let scope = match slot.scope {
            Scope::Region => String::new(),
            Scope::Iteration(depth) => format!(" depth {depth}"),
            Scope::Local => " local".to_owned(),
        };
        let array = clause("for", slot.array.map(|array| &self.scop.arrays[array].name));
        self.line(&format!("slot $s{index}: {}{scope}{array}", slot.ty));
    }

    fn steps(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.step(step));
    }

    fn open(&mut self, head: &str, body: &[Step]) {
        self.line(&format!("{head} {{"));
        self.indent += 2;
        self.steps(body);
        self.indent -= 2;
    }

    fn nested(&mut self, head: &str, body: &[Step]) {
        self.open(head, body);
        self.line("}");
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Let(var, value) => self.line(&format!("let {var} = {}", self.expr(value))),
            Step::For(inner) => self.nested(&self.loop_head(inner), &inner.body),
            Step::Group(group) => self.nested(&self.group_head(group), &group.body),
            Step::Team(team) => self.nested(&self.team_head(team), &team.body),
            Step::If { condition, then, otherwise } => {
                self.open(&format!("if {}", self.expr(condition)), then);
                if !otherwise.is_empty() {
                    self.open("} else", otherwise);
                }
                self.line("}");
            }
            Step::Unit(unit) => {
                let name = unit.stmt.map_or(String::new(), |stmt| format!(" {}", self.scop.stmts[stmt].name));
                self.nested(&format!("unit{name}"), &unit.body);
            }
            Step::Flow(blocks) => self.flow(blocks),
            Step::When { condition, body } => self.nested(&format!("when {condition}"), body),
            Step::Repeat { body, condition } => {
                self.open("repeat", body);
                self.line(&format!("}} while {condition}"));
            }
            Step::Define(own) => {
                self.line(&format!("{}: {} = {}", own.result, own.ty, self.value(&own.value, own.source)));
            }
            Step::Columns(block) => {
                self.line(&format!("columns {}: {} of {}", list(&block.regs), block.ty, self.access(&block.first)));
            }
            Step::StoreColumns(Columns { regs, ty, first }) => {
                self.line(&format!("store_columns {}: {ty} to {}", list(regs), self.access(first)));
            }
            Step::Store(store) => {
                self.line(&format!("store {}: {} to {}", store.value, store.ty, self.access(&store.access)));
            }
            Step::Prefetch(cell) => self.line(&format!("prefetch {}", self.cell(cell))),
            Step::Print(pieces) => self.line(&format!("print {}", list(pieces.iter().map(|piece| self.piece(piece))))),
        }
    }

    fn loop_head(&self, inner: &Loop) -> String {
        let step = clause("step", (inner.step.as_int() != Some(1)).then(|| self.expr(&inner.step)));
        let finish = match inner.finish {
            Finish::Reducing => " reducing",
            Finish::Free => "",
            Finish::Final => " final",
            Finish::Verbatim => " verbatim",
        };
        let notes = format!("{}{finish}{}", inner.width, if inner.is_phase { " phase" } else { "" });
        format!("for {} = {}{step} depth {}{notes}", inner.var, self.range(&inner.first, &inner.last), inner.depth)
    }

    fn group_head(&self, group: &Group) -> String {
        let last = clause("to", group.last.as_ref().map(|last| self.expr(last)));
        let step = clause("step", Some(group.step).filter(|&step| step != 1));
        format!("group {} = {}{last}{step} depth {}{}", group.var, self.expr(&group.first), group.depth, group.width)
    }

    fn team_head(&self, team: &Team) -> String {
        let Team { depth, range: [first, last], chunk, unit, chunks_per_thread, .. } = team;
        let (range, is_worth) = (self.range(first, last), self.expr(&team.is_worth_threads));
        format!("team {} = {range} depth {depth} unit {unit} chunks {chunks_per_thread} if {is_worth}", list(chunk))
    }

    fn flow(&mut self, blocks: &[Block]) {
        self.line("flow {");
        self.indent += 2;
        for (index, block) in blocks.iter().enumerate() {
            self.open(&format!("block {index}"), &block.body);
            let targets = list(block.exit.targets().iter().map(|target| target.0));
            self.line(&match block.exit {
                Exit::Leave => "} leave".to_owned(),
                Exit::Jump(_) => format!("}} jump {targets}"),
                Exit::Branch(condition, _) => format!("}} branch {condition} to {targets}"),
                Exit::Switch(value, source, _) => format!("}} switch {value} of {} to {targets}", source.0),
            });
        }
        self.indent -= 2;
        self.line("}");
    }

    fn value(&self, value: &Value, source: Option<ValueId>) -> String {
        let inputs = list(value.inputs());
        match value {
            Value::Load(access) => format!("load {}", self.access(access)),
            Value::Invariant(invariant) => format!("invariant {}", invariant.0),
            Value::Formula(terms, pointer) => {
                let terms = terms.iter().map(|(factor, expr)| format!("[{}] {}", self.factor(factor), self.expr(expr)));
                format!("formula {}{}", list(terms), clause("from", *pointer))
            }
            Value::Compute(operation, inputs) => call_text(*operation, inputs, source),
            Value::EachLane(operation, inputs, mask) => {
                format!("each {}{}", call_text(*operation, inputs, source), clause("if", *mask))
            }
            Value::Zero => "zero".to_owned(),
            Value::Undefined => "undefined".to_owned(),
            Value::Test(condition) => format!("test {}", self.expr(condition)),
            Value::Same(_) => format!("same ({inputs})"),
            Value::Fill(_) => format!("fill ({inputs})"),
            Value::Both(..) => format!("both ({inputs})"),
            Value::Either(..) => format!("either ({inputs})"),
            Value::Not(_) => format!("not ({inputs})"),
            Value::Any(_) => format!("any ({inputs})"),
            Value::Blend(..) => format!("blend ({inputs})"),
            Value::Words(_) => format!("words ({inputs})"),
            Value::Total(_) => format!("total ({inputs})"),
            Value::Dot(kind, ..) => format!("dot {} ({inputs})", kind.name()),
        }
    }

    /// Its monomials, each as a coefficient and its parameters.
    fn factor(&self, factor: &Poly<ParamId>) -> String {
        list(factor.terms().map(|(monomial, coefficient)| {
            let names: String = monomial.iter().map(|&id| format!(" {}", self.scop.params[id].name)).collect();
            format!("{coefficient}{names}")
        }))
    }

    fn access(&self, access: &Access) -> String {
        let alignment = clause("align", more_than_one(access.alignment));
        format!("{}{alignment}{}", self.place(&access.place), clause("if", access.mask))
    }

    fn place(&self, place: &Place) -> String {
        match place {
            Place::Slot(slot) => format!("$s{}", slot.0),
            Place::Cell(cell) => self.cell(cell),
            Place::Pointer(array, address) => format!("{} at {address}", self.scop.arrays[*array].name),
        }
    }

    fn cell(&self, cell: &Cell) -> String {
        let name = match cell.memory {
            Memory::Array(array) => self.scop.arrays[array].name.clone(),
            Memory::Work { offset, length, bytes } => format!("$work({offset}, {length}, {bytes})"),
        };
        let spacing = if let Pattern::Spaced(spacing) = cell.pattern { Some(spacing) } else { None };
        format!("{name}[{}]{}", list(cell.subscripts.iter().map(|own| self.expr(own))), clause("spaced", spacing))
    }

    fn piece(&self, piece: &Piece) -> String {
        match piece {
            Piece::Text(text) => format!("\"{text}\""),
            Piece::Name(value) => format!("name {}", value.0),
            Piece::Index(index) => format!("index {}", self.expr(index)),
            Piece::Value(value) => value.to_string(),
            Piece::Address(place) => format!("address {}", self.place(place)),
        }
    }
}
