//! Reads a program from the text that [`Program::text`] writes, for tests of the passes.

use super::tokens::{NEWLINE, Parsed, Tokens};
use super::{
    Access, Block, BlockId, Buffer, Cell, Columns, Definition, Exit, Expr, Finish, Group, Home, Loop, Memory, Names,
    Pattern,
};
use super::{Piece, Place, Program, Reg, Scope, Slot, SlotId, Step, Store, Team, Type, Unit, Value, Width};
use crate::llvm::TypeKind;
use crate::model::{ArrayId, Flag, InvariantId, Opcode, Operation, ParamId, Poly, Scop, StmtId, Ty, ValueId};
use crate::target::dots::DotKind;

struct Parser<'a> {
    tokens: Tokens<'a>,
    program: Program,
}

impl Program {
    /// The model gives the names of parameters, arrays and statements.
    pub fn parse(scop: &Scop, text: &str) -> Parsed<Program> {
        let (names, buffers, body) = (Names::default(), Vec::new(), Vec::new());
        let program = Program { names, buffers, work_bytes: 0, home: Home::Heap, stays_scalar: false, body };
        let mut parser = Parser { tokens: Tokens::new(scop, text), program };
        while parser.declaration()? {
            parser.tokens.expect(NEWLINE)?;
        }
        parser.program.body = parser.steps_until("")?;
        parser.program.names.vars = parser.tokens.vars;
        Ok(parser.program)
    }
}

impl Parser<'_> {
    /// What `read` finds after a keyword, if the keyword is next.
    fn clause<T>(&mut self, keyword: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.tokens.accept(keyword).then(|| read(self)).transpose()
    }

    fn after<T>(&mut self, keyword: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.tokens.expect(keyword)?;
        read(self)
    }

    fn list<T>(&mut self, read: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.tokens.accept(",") {
            items.push(read(self)?);
        }
        Ok(items)
    }

    fn enclosed<T>(&mut self, [open, close]: [&str; 2], read: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.tokens.expect(open)?;
        let items = if self.tokens.peek() == close { Vec::new() } else { self.list(read)? };
        self.tokens.expect(close).map(|()| items)
    }

    fn exactly<T, const N: usize>(&self, items: Vec<T>) -> Parsed<[T; N]> {
        items.try_into().or_else(|_| self.tokens.fail(&format!("{N} items before this")))
    }

    fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.tokens.number()
    }

    fn expr(&mut self) -> Parsed<Expr> {
        self.tokens.expr()
    }

    fn range(&mut self) -> Parsed<[Expr; 2]> {
        Ok([self.expr()?, self.after("to", Self::expr)?])
    }

    fn reg(&mut self) -> Parsed<Reg> {
        let number = self.tokens.numbered("$r")?;
        self.program.names.regs = self.program.names.regs.max(number + 1);
        Ok(Reg(number))
    }

    fn array(&mut self) -> Parsed<ArrayId> {
        let arrays = &self.tokens.scop.arrays;
        self.tokens.take("an array", |token| arrays.iter().position(|array| array.name == token).map(ArrayId))
    }

    fn ty(&mut self) -> Parsed<Type> {
        let number = |kind, bits: usize| Ty { kind, bytes: bits.div_ceil(8).next_power_of_two() as u64, ..Ty::INDEX };
        let element = if self.tokens.accept("ptr") {
            Ty { kind: TypeKind::Pointer(0), ..Ty::INDEX }
        } else if self.tokens.accept("type") {
            let numbers = self.enclosed(["(", ")"], Self::number::<u64>)?;
            let [id, bytes] = self.exactly(numbers)?;
            Ty { kind: TypeKind::Plain, bytes, id: id as usize }
        } else if let Ok(bits) = self.tokens.numbered("f") {
            number(TypeKind::Float(bits as u32), bits)
        } else {
            self.tokens.numbered("i").map(|bits| number(TypeKind::Int(bits as u32), bits))?
        };
        Ok(Type { element, lanes: self.clause("x", Self::number)?.unwrap_or(1) })
    }

    /// Returns whether there was one.
    fn declaration(&mut self) -> Parsed<bool> {
        if self.tokens.accept("storage") {
            self.program.home = self.tokens.take("heap or stack", |token| match token {
                "heap" => Some(Home::Heap),
                "stack" => Some(Home::Stack),
                _ => None,
            })?;
            self.program.work_bytes = self.after("work", Self::number)?;
        } else if self.tokens.accept("buffer") {
            let (array, bounds) = (self.array()?, self.enclosed(["[", "]"], Self::range)?);
            let when = self.after("if", Self::expr)?;
            self.program.buffers.push(Buffer { array, when, bounds });
        } else if self.tokens.accept("slot") {
            self.slot()?;
        } else if self.tokens.accept("stays") {
            self.tokens.expect("scalar")?;
            self.program.stays_scalar = true;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn slot(&mut self) -> Parsed<()> {
        let (index, ty) = (self.tokens.numbered("$s")?, self.after(":", Self::ty)?);
        let scope = match self.clause("depth", Self::number)? {
            Some(depth) => Scope::Iteration(depth),
            None if self.tokens.accept("local") => Scope::Local,
            None => Scope::Region,
        };
        let array = self.clause("for", Self::array)?;
        let slots = &mut self.program.names.slots;
        slots.resize(slots.len().max(index + 1), Slot { ty, scope, array: None });
        slots[index] = Slot { ty, scope, array };
        Ok(())
    }

    fn steps_until(&mut self, end: &str) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        while !self.tokens.accept(end) {
            steps.push(self.step()?);
            self.tokens.expect(NEWLINE)?;
        }
        Ok(steps)
    }

    fn body(&mut self) -> Parsed<Vec<Step>> {
        self.tokens.expect("{")?;
        self.tokens.expect(NEWLINE)?;
        self.steps_until("}")
    }

    fn step(&mut self) -> Parsed<Step> {
        if self.tokens.peek().starts_with("$r") {
            return self.definition().map(Step::Define);
        }
        let read: fn(&mut Self) -> Parsed<Step> = match self.tokens.peek() {
            "let" => |this| Ok(Step::Let(this.tokens.var()?, this.after("=", Self::expr)?)),
            "for" => Self::for_loop,
            "group" => Self::group,
            "team" => Self::team,
            "if" => Self::branch,
            "unit" => Self::unit,
            "flow" => Self::flow,
            "when" => |this| Ok(Step::When { condition: this.reg()?, body: this.body()? }),
            "repeat" => |this| Ok(Step::Repeat { body: this.body()?, condition: this.after("while", Self::reg)? }),
            "columns" => |this| this.columns("of").map(Step::Columns),
            "store_columns" => |this| this.columns("to").map(Step::StoreColumns),
            "store" => Self::store,
            "prefetch" => |this| this.memory().and_then(|memory| this.cell(memory)).map(Step::Prefetch),
            "print" => |this| this.list(Self::piece).map(Step::Print),
            _ => return self.tokens.fail("a step"),
        };
        self.tokens.skip();
        read(self)
    }

    fn width(&mut self) -> Parsed<Width> {
        let copies = self.clause("copies", Self::number)?.unwrap_or(1);
        Ok(Width { copies, lanes: self.clause("lanes", Self::number)?.unwrap_or(1) })
    }

    fn for_loop(&mut self) -> Parsed<Step> {
        let (var, [first, last]) = (self.tokens.var()?, self.after("=", Self::range)?);
        let step = self.clause("step", Self::expr)?.unwrap_or(Expr::int(1));
        let (depth, width) = (self.after("depth", Self::number)?, self.width()?);
        let finishes = [("reducing", Finish::Reducing), ("final", Finish::Final), ("verbatim", Finish::Verbatim)];
        let finish = finishes.into_iter().find(|(word, _)| self.tokens.accept(word)).map_or(Finish::Free, |own| own.1);
        let is_phase = self.tokens.accept("phase");
        Ok(Step::For(Loop { var, depth, first, last, step, width, finish, is_phase, body: self.body()? }))
    }

    fn group(&mut self) -> Parsed<Step> {
        let (var, first) = (self.tokens.var()?, self.after("=", Self::expr)?);
        let (last, step) = (self.clause("to", Self::expr)?, self.clause("step", Self::number)?.unwrap_or(1));
        let (depth, width) = (self.after("depth", Self::number)?, self.width()?);
        Ok(Step::Group(Group { var, depth, first, step, width, last, body: self.body()? }))
    }

    fn team(&mut self) -> Parsed<Step> {
        Ok(Step::Team(Team {
            chunk: [self.tokens.var()?, self.after(",", |this| this.tokens.var())?],
            range: self.after("=", Self::range)?,
            depth: self.after("depth", Self::number)?,
            unit: self.after("unit", Self::number)?,
            chunks_per_thread: self.after("chunks", Self::number)?,
            is_worth_threads: self.after("if", Self::expr)?,
            body: self.body()?,
        }))
    }

    fn branch(&mut self) -> Parsed<Step> {
        let (condition, then) = (self.expr()?, self.body()?);
        Ok(Step::If { condition, then, otherwise: self.clause("else", Self::body)?.unwrap_or_default() })
    }

    fn unit(&mut self) -> Parsed<Step> {
        let stmts = &self.tokens.scop.stmts;
        let stmt = self.tokens.take("", |token| stmts.iter().position(|stmt| stmt.name == token)).ok().map(StmtId);
        Ok(Step::Unit(Unit { stmt, body: self.body()? }))
    }

    fn flow(&mut self) -> Parsed<Step> {
        self.tokens.expect("{")?;
        let mut blocks = Vec::new();
        while self.after(NEWLINE, |this| Ok(!this.tokens.accept("}")))? {
            self.tokens.expect("block")?;
            self.tokens.expect(&blocks.len().to_string())?;
            blocks.push(Block { body: self.body()?, exit: self.exit()? });
        }
        Ok(Step::Flow(blocks))
    }

    fn exit(&mut self) -> Parsed<Exit> {
        let targets = |this: &mut Self| this.list(|this| this.number().map(BlockId));
        if let Some(target) = self.clause("jump", Self::number)? {
            return Ok(Exit::Jump(BlockId(target)));
        }
        if let Some(condition) = self.clause("branch", Self::reg)? {
            let targets = self.after("to", targets)?;
            return Ok(Exit::Branch(condition, self.exactly(targets)?));
        }
        if let Some(value) = self.clause("switch", Self::reg)? {
            return Ok(Exit::Switch(value, ValueId(self.after("of", Self::number)?), self.after("to", targets)?));
        }
        self.tokens.expect("leave").map(|()| Exit::Leave)
    }

    fn columns(&mut self, preposition: &str) -> Parsed<Columns> {
        let (regs, ty) = (self.list(Self::reg)?, self.after(":", Self::ty)?);
        Ok(Columns { regs, ty, first: self.after(preposition, Self::access)? })
    }

    fn store(&mut self) -> Parsed<Step> {
        let (value, ty, access) = (self.reg()?, self.after(":", Self::ty)?, self.after("to", Self::access)?);
        Ok(Step::Store(Store { access, ty, value, source: None }))
    }

    fn definition(&mut self) -> Parsed<Definition> {
        let (result, ty) = (self.reg()?, self.after(":", Self::ty)?);
        self.tokens.expect("=")?;
        let is_by_lane = self.tokens.accept("each");
        if !is_by_lane && Opcode::named(self.tokens.peek()).is_none() {
            return Ok(Definition { result, ty, value: self.value()?, source: None });
        }
        let (operation, source) = self.operation()?;
        let inputs = self.enclosed(["(", ")"], Self::reg)?;
        let value = match is_by_lane {
            true => Value::EachLane(operation, inputs, self.clause("if", Self::reg)?),
            false => Value::Compute(operation, inputs),
        };
        Ok(Definition { result, ty, value, source })
    }

    fn operation(&mut self) -> Parsed<(Operation, Option<ValueId>)> {
        let opcode = self.tokens.take("an opcode", Opcode::named)?;
        let flags = std::iter::from_fn(|| self.tokens.take("", Flag::named).ok()).collect();
        let source = self.clause("of", Self::number)?.map(ValueId);
        let scalar_inputs = self.clause("scalars", Self::number)?.unwrap_or(0);
        let speculatable = !self.tokens.accept("risky");
        Ok((Operation { scalar_inputs, speculatable, ..Operation::new(opcode, flags) }, source))
    }

    fn inputs<const N: usize>(&mut self) -> Parsed<[Reg; N]> {
        let inputs = self.enclosed(["(", ")"], Self::reg)?;
        self.exactly(inputs)
    }

    fn value(&mut self) -> Parsed<Value> {
        let read: fn(&mut Self) -> Parsed<Value> = match self.tokens.peek() {
            "load" => |this| this.access().map(Value::Load),
            "invariant" => |this| Ok(Value::Invariant(InvariantId(this.number()?))),
            "formula" => Self::formula,
            "zero" => |_| Ok(Value::Zero),
            "undefined" => |_| Ok(Value::Undefined),
            "test" => |this| this.expr().map(Value::Test),
            "same" => |this| this.inputs().map(|[value]| Value::Same(value)),
            "fill" => |this| this.inputs().map(|[byte]| Value::Fill(byte)),
            "both" => |this| this.inputs().map(|[mask, value]| Value::Both(mask, value)),
            "either" => |this| this.inputs().map(|[first, second]| Value::Either(first, second)),
            "not" => |this| this.inputs().map(|[mask]| Value::Not(mask)),
            "any" => |this| this.inputs().map(|[mask]| Value::Any(mask)),
            "blend" => |this| this.inputs().map(|[mask, on, off]| Value::Blend(mask, [on, off])),
            "words" => |this| this.inputs().map(|[pieces]| Value::Words(pieces)),
            "total" => |this| this.inputs().map(|[vector]| Value::Total(vector)),
            "dot" => Self::dot,
            _ => return self.tokens.fail("a value"),
        };
        self.tokens.skip();
        read(self)
    }

    fn dot(&mut self) -> Parsed<Value> {
        let kind = self.tokens.take("a kind of dot", |name| DotKind::ALL.into_iter().find(|own| own.name() == name))?;
        self.inputs().map(|[sum, first, second]| Value::Dot(kind, sum, [first, second]))
    }

    fn formula(&mut self) -> Parsed<Value> {
        let term = |this: &mut Self| Ok((this.factor()?, this.expr()?));
        let terms = if self.tokens.peek() == "[" { self.list(term)? } else { Vec::new() };
        Ok(Value::Formula(terms, self.clause("from", Self::reg)?))
    }

    fn factor(&mut self) -> Parsed<Poly<ParamId>> {
        let monomial = |this: &mut Self| {
            let coefficient: i128 = this.number()?;
            Ok((std::iter::from_fn(|| this.tokens.param().ok()).collect(), coefficient))
        };
        Ok(self.enclosed(["[", "]"], monomial)?.into_iter().collect())
    }

    fn access(&mut self) -> Parsed<Access> {
        let (place, alignment) = (self.place()?, self.clause("align", Self::number)?.unwrap_or(1));
        Ok(Access { place, alignment, mask: self.clause("if", Self::reg)? })
    }

    fn place(&mut self) -> Parsed<Place> {
        let declared = self.program.names.slots.len();
        if self.tokens.peek().starts_with("$s") {
            let index = |token: &str| token[2..].parse().ok().filter(|&index| index < declared);
            return self.tokens.take("a slot that is declared", index).map(|index| Place::Slot(SlotId(index)));
        }
        match self.memory()? {
            Memory::Array(array) if self.tokens.accept("at") => Ok(Place::Pointer(array, self.reg()?)),
            memory => self.cell(memory).map(Place::Cell),
        }
    }

    fn memory(&mut self) -> Parsed<Memory> {
        if !self.tokens.accept("$work") {
            return self.array().map(Memory::Array);
        }
        let numbers = self.enclosed(["(", ")"], Self::number)?;
        self.exactly(numbers).map(|[offset, length, bytes]| Memory::Work { offset, length, bytes })
    }

    fn cell(&mut self, memory: Memory) -> Parsed<Cell> {
        let subscripts = self.enclosed(["[", "]"], Self::expr)?;
        let pattern = self.clause("spaced", Self::number)?.map_or(Pattern::Scattered, Pattern::Spaced);
        Ok(Cell { memory, subscripts, pattern })
    }

    fn piece(&mut self) -> Parsed<Piece> {
        if let Some(value) = self.clause("name", Self::number)? {
            return Ok(Piece::Name(ValueId(value)));
        }
        if let Some(index) = self.clause("index", Self::expr)? {
            return Ok(Piece::Index(index));
        }
        if let Some(place) = self.clause("address", Self::place)? {
            return Ok(Piece::Address(place));
        }
        let quoted = self.tokens.take("", |token| token.strip_prefix('"')?.strip_suffix('"'));
        quoted.map(|text| Piece::Text(text.to_owned())).or_else(|_| self.reg().map(Piece::Value))
    }
}
