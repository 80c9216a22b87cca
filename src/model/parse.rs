//! A compact text form of the model, for tests of the layers that need no LLVM.
//!
//! ```text
//! params n, m : n > 0              # the context, in isl's notation
//! array A[n, m]                    # doubles, row-major; sizes are parameters or numbers
//! scalar s                         # also `phi s`, and `result s` for one that escapes
//! buffer B[*, 1]                   # the second dimension is folded into the loop at depth 1
//! S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < m
//!   let x = mul(A[i, j], 2)        # a number is an invariant
//!   s = add(s, x)
//!   A[i, j] = f(x, (i + j)) if j = 0   # a formula in brackets; a partial write
//!   A[*x]? = s                     # an unknown cell, by its address; a write that may not happen
//! ```
//!
//! `at` gives the statement's positions; `S[i] counts [n - i] at ...` gives counters other than
//! the coordinates. `add`, `mul`, `and`, `or`, `xor`, `min` and `max` may be reassociated, `div` is
//! slow, the name of an [`Opcode`] stands for it, and any other for a vector operation of which
//! nothing is known.
//!
//! A body with branches starts with a label, and ends in the block of its last one:
//!
//! ```text
//!   label start
//!   let first = A[i, 0]
//!   goto again
//!   label again
//!   let x = phi(start: first, again: y)   # its values are `let` names
//!   let y = f(x)
//!   branch olt(y, 2) again done
//!   label done
//! ```
//!
//! A rewritten model adds to the declarations of its original. Each of its nodes claims the
//! original's node with the same `let` name, or else that with the same text in the statement of
//! the same name, less any `.suffix`. `via [i - 1]` at the end of a line gives the claimed iteration.

use super::{Access, AccessRef, Array, ArrayId, ArrayKind, Claim, Invariant, InvariantId, Node, NodeId, Op, Operation};
use super::{Flag, Flags, Opcode, Param, ParamId, ParamValue, Poly, Scop, Stmt, StmtId, Ty, ValueId};
use crate::isl::{Aff, Map, PwAff, Set, Space};
use crate::limits;
use crate::llvm::TypeKind;
use std::collections::HashMap;

type Parsed<T> = Result<T, String>;

const DOUBLE: Ty = Ty { kind: TypeKind::Float(64), bytes: 8, id: 0 };

impl Scop {
    pub fn parse(text: &str) -> Parsed<Scop> {
        Parser::new().read(text)
    }

    /// A model, and a rewritten one whose claims refer to it.
    pub fn parse_rewrite(original: &str, rewritten: &str) -> Parsed<(Scop, Scop)> {
        let mut parser = Parser::new();
        let original = parser.read(original)?;
        parser.original = Some(std::mem::take(&mut parser.scop.stmts).into_iter().map(|stmt| stmt.name).collect());
        Ok((original, parser.read(rewritten)?))
    }
}

struct Parser {
    scop: Scop,
    /// The names of the original's statements, while a rewritten model is read.
    original: Option<Vec<String>>,
    /// The nodes of the original, by name or text.
    claimable: HashMap<String, AccessRef>,
    values: Vec<String>,
    /// Of the statement that is being read: its coordinates, its `let` names and the line's `via`.
    coordinates: String,
    locals: HashMap<String, NodeId>,
    via: Option<Map>,
    /// Its branches and PHIs, each with the names of its labels and of its values, which may come later.
    links: Vec<(NodeId, Vec<String>, Vec<String>)>,
}

/// `name` and `inside` of `name[inside]` or `name(inside)`.
fn enclosed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let (name, inside) = text.trim().strip_suffix(close)?.split_once(open)?;
    Some((name.trim(), inside))
}

/// Splits at the commas outside all brackets.
fn items(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |letter: char| {
        depth += i64::from("([".contains(letter)) - i64::from(")]".contains(letter));
        letter == ',' && depth == 0
    };
    if text.trim().is_empty() { Vec::new() } else { text.split(is_separator).map(str::trim).collect() }
}

/// The text before a keyword, and that after it if it is there.
fn clause<'a>(text: &'a str, keyword: &str) -> (&'a str, Option<&'a str>) {
    text.split_once(keyword).map_or((text.trim(), None), |(before, after)| (before.trim(), Some(after.trim())))
}

fn identifier(text: &str) -> Parsed<&str> {
    let is_valid = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_valid { Ok(text) } else { Err(format!("'{text}' is not a name")) }
}

fn number(text: &str) -> Parsed<usize> {
    text.parse::<u16>().map(usize::from).map_err(|_| format!("'{text}' is not a small number"))
}

fn operation(name: &str) -> Operation {
    let reassociated = Flags::from_iter([Flag::Reassociate]);
    match name {
        "add" => Operation::new(Opcode::FAdd, reassociated),
        "mul" => Operation::new(Opcode::FMul, reassociated),
        "min" => Operation::plain(Opcode::SMin),
        "max" => Operation::plain(Opcode::SMax),
        "div" => Operation::plain(Opcode::FDiv),
        _ => Operation::plain(Opcode::named(name).unwrap_or(Opcode::Lanewise)),
    }
}

impl Parser {
    fn new() -> Parser {
        let space = Space::with_params([]);
        let scop = Scop {
            valid: Default::default(),
            params: Vec::new(),
            invariants: Vec::new(),
            preloads: Vec::new(),
            arrays: Vec::new(),
            stmts: Vec::new(),
            context: Set::universe(&space),
            assumed: Set::universe(&space),
            invalid: Set::empty(&space),
            checks: Vec::new(),
            pragmas: Vec::new(),
        };
        let (claimable, locals) = (HashMap::new(), HashMap::new());
        let (values, coordinates, links) = (Vec::new(), String::new(), Vec::new());
        Parser { scop, original: None, claimable, values, coordinates, locals, via: None, links }
    }

    fn read(&mut self, text: &str) -> Parsed<Scop> {
        for (index, line) in text.lines().enumerate() {
            self.line(clause(line, "#").0).map_err(|message| format!("line {}: {message}", index + 1))?;
        }
        self.link()?;
        Ok(self.scop.clone())
    }

    fn line(&mut self, line: &str) -> Parsed<()> {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("", _) => Ok(()),
            ("params", rest) => self.params(rest),
            (kind @ ("array" | "buffer" | "scalar" | "phi" | "result"), rest) => {
                items(rest).into_iter().try_for_each(|item| self.declare(kind, item))
            }
            _ if line.contains("] at ") => self.statement(line),
            _ if self.scop.stmts.is_empty() => Err("expected a declaration or a statement".to_owned()),
            (kind @ ("label" | "goto" | "branch"), rest) => self.control(kind, rest.trim()),
            _ => self.assignment(line),
        }
    }

    fn control(&mut self, kind: &str, text: &str) -> Parsed<()> {
        let key = self.local_key(&format!("{kind} {text}"));
        if kind == "label" {
            let label = self.push(Op::Label, Vec::new(), &key, kind);
            self.locals.insert(identifier(text)?.to_owned(), label);
            return Ok(());
        }
        let (inputs, labels) = match text.rsplitn(3, ' ').collect::<Vec<_>>()[..] {
            [target] if kind == "goto" => (Vec::new(), vec![target]),
            [otherwise, then, condition] => (vec![self.expression(condition, None, 0)?], vec![then, otherwise]),
            _ => return Err("expected goto LABEL, or branch CONDITION LABEL LABEL".to_owned()),
        };
        let branch = self.push(Op::Branch(Vec::new()), inputs, &key, kind);
        self.links.push((branch, labels.into_iter().map(str::to_owned).collect(), Vec::new()));
        Ok(())
    }

    fn phi(&mut self, edges: &str, key: &str) -> Parsed<NodeId> {
        let edge = |text| clause(text, ":").1.map(|value| (clause(text, ":").0.to_owned(), value.to_owned()));
        let edges: Option<Vec<_>> = items(edges).into_iter().map(edge).collect();
        let (labels, values) = edges.ok_or("expected phi(LABEL: NAME, ...)")?.into_iter().unzip();
        let phi = self.push(Op::Phi(Vec::new()), Vec::new(), key, "phi");
        self.links.push((phi, labels, values));
        Ok(phi)
    }

    /// Ends a statement, now that all its names are known.
    fn link(&mut self) -> Parsed<()> {
        for (id, labels, values) in std::mem::take(&mut self.links) {
            let find =
                |name: &String| self.locals.get(name).copied().ok_or_else(|| format!("'{name}' is not declared"));
            let node = &mut self.scop.stmts.last_mut().expect("a statement is open").body[id];
            node.inputs.extend(values.iter().map(find).collect::<Parsed<Vec<_>>>()?);
            if let Op::Phi(own) | Op::Branch(own) = &mut node.op {
                *own = labels.iter().map(find).collect::<Parsed<_>>()?;
            }
        }
        Ok(())
    }

    fn value(&mut self, key: &str) -> ValueId {
        let index = self.values.iter().position(|known| known == key).unwrap_or(self.values.len());
        self.values.extend((index == self.values.len()).then(|| key.to_owned()));
        ValueId(index)
    }

    fn invariant(&mut self, key: &str) -> InvariantId {
        let (invariant, all) = (Invariant::Outside(self.value(key)), &mut self.scop.invariants);
        let index = all.iter().position(|known| *known == invariant).unwrap_or(all.len());
        all.extend((index == all.len()).then_some(invariant));
        InvariantId(index)
    }

    /// Reads `{ text }` with isl, over the parameters.
    fn isl<T>(&self, text: &str, parse: fn(&str) -> Option<T>) -> Parsed<T> {
        let names: Vec<&str> = self.scop.params.iter().map(|param| param.name.as_str()).collect();
        let parsed =
            (!text.contains(['{', '}', ';'])).then(|| parse(&format!("[{}] -> {{ {text} }}", names.join(", "))));
        parsed.flatten().ok_or_else(|| format!("isl cannot read '{text}'"))
    }

    /// The points of `tuple` that meet the constraints.
    fn set(&self, tuple: &str, constraints: Option<&str>) -> Parsed<Set> {
        self.isl(&format!("{tuple} : ({})", constraints.unwrap_or("true")), Set::parse)
    }

    fn function(&self, text: &str) -> Parsed<PwAff> {
        self.isl(&format!("{} -> [({text})]", self.coordinates), PwAff::parse)
    }

    fn params(&mut self, text: &str) -> Parsed<()> {
        if !(self.scop.params.is_empty() && self.scop.stmts.is_empty() && self.original.is_none()) {
            return Err("the parameters come once, before the statements".to_owned());
        }
        let (names, constraints) = clause(text, ":");
        for name in items(names) {
            if self.param(identifier(name)?).is_some() {
                return Err(format!("'{name}' is declared twice"));
            }
            let value = ParamValue::Signed(self.invariant(name));
            self.scop.params.push(Param { name: name.to_owned(), value, bits: 31 });
        }
        self.scop.context = self.set("", constraints)?;
        let space = self.scop.context.space();
        (self.scop.assumed, self.scop.invalid) = (Set::universe(&space), Set::empty(&space));
        Ok(())
    }

    fn param(&self, name: &str) -> Option<ParamId> {
        self.scop.params.iter().position(|param| param.name == name).map(ParamId)
    }

    fn array(&self, name: &str) -> Option<ArrayId> {
        self.scop.arrays.iter().position(|array| array.name == name).map(ArrayId)
    }

    fn declare(&mut self, kind: &str, text: &str) -> Parsed<()> {
        let (name, sizes) = enclosed(text, '[', ']').map_or((text, Vec::new()), |(name, sizes)| (name, items(sizes)));
        if self.array(identifier(name)?).is_some() {
            return Err(format!("'{name}' is declared twice"));
        }
        let most_dimensions = if matches!(kind, "array" | "buffer") { 6 } else { 0 };
        if sizes.len() > most_dimensions {
            return Err(format!("'{name}' has too many dimensions"));
        }
        let mut strides = vec![Poly::constant(DOUBLE.bytes.into()); sizes.len()];
        let kind = match kind {
            "array" => {
                for dim in (1..sizes.len()).rev() {
                    let constant = || number(sizes[dim]).map(|size| Poly::constant(size as i128));
                    strides[dim - 1] =
                        strides[dim].mul(&self.param(sizes[dim]).map_or_else(constant, |id| Ok(Poly::variable(id)))?);
                }
                ArrayKind::Memory { base: self.invariant(name) }
            }
            "buffer" => {
                let folded = sizes.iter().map(|&depth| (depth != "*").then(|| number(depth)).transpose());
                ArrayKind::Buffer { folded: folded.collect::<Parsed<_>>()?, period: None }
            }
            _ => ArrayKind::Scalar { value: self.value(name), phi: kind == "phi", escapes: kind == "result" },
        };
        self.scop.arrays.push(Array { name: name.to_owned(), kind, element: DOUBLE, strides });
        Ok(())
    }

    fn statement(&mut self, line: &str) -> Parsed<()> {
        self.link()?;
        let (head, constraints) = clause(line, ":");
        let (head, positions) = clause(head, " at ");
        let (head, counts) = clause(head, " counts ");
        let (name, coordinates) = enclosed(head, '[', ']').ok_or("expected NAME[COORDINATES]")?;
        let names = items(coordinates).into_iter().map(identifier).collect::<Parsed<Vec<_>>>()?;
        self.coordinates = format!("[{}]", names.join(", "));
        self.locals.clear();
        let domain = self.set(&self.coordinates, constraints)?;
        let counters = counts
            .map_or(Some(names), |counts| Some(items(enclosed(counts, '[', ']')?.1)))
            .ok_or("expected counts [COUNTERS]")?;
        let counter = |text: &&str| self.isl(&format!("{} -> [({text})]", self.coordinates), Aff::parse);
        let counters = counters.iter().map(counter).collect::<Parsed<Vec<_>>>()?;
        let positions = positions.unwrap_or("").split_whitespace().map(number).collect::<Parsed<Vec<_>>>()?;
        if positions.len() != counters.len() + 1 {
            return Err(format!("'{name}' needs {} positions", counters.len() + 1));
        }
        let stem = identifier(clause(name, ".").0)?;
        let origin = match &self.original {
            Some(names) => {
                names.iter().position(|known| known == stem).ok_or_else(|| format!("the original has no '{stem}'"))?
            }
            None => self.scop.stmts.len(),
        };
        self.scop.stmts.push(Stmt {
            spared_divisions: 0,
            name: name.to_owned(),
            origin: StmtId(origin),
            domain,
            counters,
            positions,
            body: Vec::new(),
        });
        Ok(())
    }

    fn assignment(&mut self, line: &str) -> Parsed<()> {
        let (line, via) = clause(line, " via ");
        let (line, only) = clause(line, " if ");
        let (target, value) = line.split_once(" = ").ok_or("expected TARGET = VALUE")?;
        self.via = via.map(|via| self.isl(&format!("{} -> {via}", self.coordinates), Map::parse)).transpose()?;
        if let Some(name) = target.strip_prefix("let ") {
            let node = self.expression(value.trim(), Some(identifier(name.trim())?), 0)?;
            self.locals.insert(name.trim().to_owned(), node);
            return Ok(());
        }
        let (cell, value) = (target.trim().trim_end_matches('?'), self.expression(value.trim(), None, 0)?);
        let (mut access, address) = self.access(cell, 0)?;
        access.certain = !target.trim().ends_with('?');
        access.only = only.map(|only| self.set(&self.coordinates, Some(only))).transpose()?;
        let key = self.local_key(&format!("{cell} ="));
        self.push(Op::Write(access), [value].into_iter().chain(address).collect(), &key, "store");
        Ok(())
    }

    /// The access, and the node of its address if its cell is unknown.
    fn access(&mut self, text: &str, depth: usize) -> Parsed<(Access, Option<NodeId>)> {
        let (name, inside) = enclosed(text, '[', ']').unwrap_or((text, ""));
        let array = self.array(name).ok_or_else(|| format!("'{name}' is not declared"))?;
        let access = Access { alignment: 8, ..Access::scalar(array) };
        if let Some(address) = inside.strip_prefix('*') {
            return Ok((Access { subscripts: None, ..access }, Some(self.expression(address, None, depth + 1)?)));
        }
        let subscripts = items(inside).into_iter().map(|text| self.function(text)).collect::<Parsed<Vec<_>>>()?;
        match self.scop.arrays[array].rank() {
            rank if rank == subscripts.len() => Ok((Access { subscripts: Some(subscripts), ..access }, None)),
            rank => Err(format!("'{name}' takes {rank} subscripts")),
        }
    }

    fn expression(&mut self, text: &str, name: Option<&str>, depth: usize) -> Parsed<NodeId> {
        if depth > limits::EXPRESSION_DEPTH {
            return Err("the expression is nested too deeply".to_owned());
        }
        if let Some(&known) = self.locals.get(text) {
            return Ok(known);
        }
        let (op, inputs, instruction) = match enclosed(text, '(', ')') {
            Some(("", formula)) => (Op::Formula(vec![(Poly::constant(1), self.function(formula)?)]), Vec::new(), "phi"),
            Some(("phi", edges)) => return self.phi(edges, name.unwrap_or(text)),
            Some((callee, arguments)) => {
                let inputs = items(arguments).into_iter().map(|argument| self.expression(argument, None, depth + 1));
                (Op::Compute(operation(identifier(callee)?)), inputs.collect::<Parsed<_>>()?, callee)
            }
            None if text.starts_with(|first: char| first.is_ascii_digit()) => {
                (Op::Invariant(self.invariant(text)), Vec::new(), "constant")
            }
            None => {
                let (access, address) = self.access(text, depth)?;
                (Op::Read(access), address.into_iter().collect(), "load")
            }
        };
        let key = name.map_or_else(|| self.local_key(text), str::to_owned);
        Ok(self.push(op, inputs, &key, instruction))
    }

    fn local_key(&self, text: &str) -> String {
        format!("{} {text}", self.scop.stmts.last().expect("a statement is open").origin.0)
    }

    fn push(&mut self, op: Op, inputs: Vec<NodeId>, key: &str, instruction: &str) -> NodeId {
        let source = Some(self.value(&format!("{key} {instruction}")));
        let stmt = StmtId(self.scop.stmts.len() - 1);
        let own = AccessRef { stmt, node: NodeId(self.scop.stmts[stmt].body.len()) };
        let node = if self.original.is_some() {
            self.claimable
                .get(key)
                .copied()
                .unwrap_or(AccessRef { stmt: self.scop.stmts[stmt].origin, node: NodeId(0) })
        } else {
            self.claimable.entry(key.to_owned()).or_insert(own);
            own
        };
        let is_comparison = matches!(op, Op::Compute(operation) if operation.opcode == Opcode::FLess);
        self.scop.stmts[stmt].body.push(Node {
            op,
            ty: if is_comparison { Ty::BOOL } else { DOUBLE },
            inputs,
            source,
            claim: Claim { node, via: self.via.clone() },
        });
        own.node
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "params n, m : n > 0\n array A[n, m]\n scalar s\n S[i] at 0 0 : 0 <= i < n\n";

    #[test]
    fn the_example_of_the_header_is_a_model() {
        let example = include_str!("parse.rs").split("```").nth(1).unwrap().trim_start_matches("text");
        let scop = Scop::parse(&example.replace("//!", "")).unwrap();
        assert_eq!(scop.size_texts(&scop.arrays[0]), ["*", "m"]);
        assert_eq!(scop.arrays[2].kind, ArrayKind::Buffer { folded: vec![None, Some(1)], period: None });
        let writes: Vec<&Access> =
            scop.stmts[0].writes().iter().flat_map(|&id| scop.stmts[0].body[id].access()).collect();
        let shapes: Vec<_> =
            writes.iter().map(|write| (write.only.is_some(), write.certain, write.subscripts.is_some())).collect();
        assert_eq!(shapes, [(false, true, true), (true, true, true), (false, false, false)]);
        assert_eq!(scop.stmts[0].reductions().len(), 1);
    }

    #[test]
    fn a_rewrite_claims_by_name_and_by_text() {
        let (_, result) = Scop::parse_rewrite(
            &format!("{HEAD} let x = s\n A[i, 0] = x"),
            "S.b[i] at 0 0\n let y = 1\n let x = A[0, 0] via [i - 1]\n A[i, 0] = x",
        )
        .unwrap();
        let claims: Vec<_> =
            result.stmts[0].body[1..].iter().map(|node| (node.claim.node.node.0, node.claim.via.is_some())).collect();
        assert_eq!(claims, [(0, true), (1, false)]);
    }

    #[test]
    fn an_error_has_its_line() {
        let error = |line: &str| Scop::parse(&format!("{HEAD}{line}")).err().unwrap();
        assert_eq!(error("s = A[i]"), "line 5: 'A' takes 2 subscripts");
        assert_eq!(error("s = t"), "line 5: 't' is not declared");
        assert_eq!(error("T[i] at 1"), "line 5: 'T' needs 2 positions");
        assert!(error("s = A[i, j]").starts_with("line 5: isl cannot read"));
    }
}
