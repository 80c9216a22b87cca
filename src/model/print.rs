//! The model in the layout of Polly's printer.

use super::{AccessRef, Array, ArrayKind, ParamId, Poly, Reducer, Scop, StmtId, Tree};
use crate::isl::{Aff, Dim, Map, MultiAff, Set};
use crate::llvm::TypeKind;
use std::fmt::{self, Display, Formatter};

impl Scop {
    pub fn named_domain(&self, stmt: StmtId) -> Set {
        self.stmts[stmt].domain.gist_params(&self.context).coalesce().named(&self.stmts[stmt].name)
    }

    /// The relation of an access, less what the domain says already.
    pub fn named_relation(&self, at: AccessRef) -> Map {
        let stmt = &self.stmts[at.stmt];
        let relation = self.relation(at).gist_domain(&stmt.domain.intersect_params(&self.context));
        relation.named(Dim::In, &stmt.name).named(Dim::Out, &self.arrays[self.access(at).array].name)
    }

    /// The order of the source, as one relation for each statement, with no needless dimension.
    pub fn named_schedules(&self) -> Vec<Map> {
        fn flatten(tree: &Tree, path: &[Option<usize>], found: &mut Vec<(StmtId, Vec<Aff>)>) {
            if let Tree::Leaf(part) = tree {
                let (mut rows, zero) = (part.rows.iter().cloned(), Aff::zero(&part.domain.space()));
                let row =
                    |step: &Option<usize>| step.map_or_else(|| rows.next(), |place| Some(zero.plus(place as i64)));
                found.push((part.stmt, path.iter().filter_map(row).collect()));
            }
            for (place, child) in tree.children().iter().enumerate() {
                flatten(child, &[path, &[matches!(tree, Tree::Sequence(_)).then_some(place)]].concat(), found);
            }
        }
        let mut found = Vec::new();
        flatten(&Tree::original(self), &[], &mut found);
        let rank = found.iter().map(|(_, rows)| rows.len()).max().unwrap_or(0);
        let relation = |(stmt, mut rows): (StmtId, Vec<Aff>)| {
            let (stmt, space) = (&self.stmts[stmt], self.stmts[stmt].domain.space());
            rows.resize(rank, Aff::zero(&space));
            MultiAff::from_functions(&space, &self.space(rank), &rows).to_map().named(Dim::In, &stmt.name)
        };
        found.into_iter().map(relation).collect()
    }

    pub fn polynomial_text(&self, poly: &Poly<ParamId>) -> String {
        let term = |(monomial, coefficient): (Vec<ParamId>, i128)| {
            let factor = (coefficient != 1 || monomial.is_empty()).then(|| coefficient.to_string());
            factor
                .into_iter()
                .chain(monomial.iter().map(|&id| self.params[id].name.clone()))
                .collect::<Vec<_>>()
                .join("*")
        };
        let mut terms: Vec<String> = poly.terms().map(term).collect();
        terms.reverse();
        if terms.is_empty() { "0".to_owned() } else { terms.join(" + ") }
    }

    /// The size of each dimension: `*` for the first, and a stride that is no multiple of the next.
    pub fn size_texts(&self, array: &Array) -> Vec<String> {
        let size = |pair: &[Poly<ParamId>]| match pair[0].divide(&pair[1]) {
            (size, rest) if rest.is_zero() && matches!(array.kind, ArrayKind::Memory { .. }) => {
                self.polynomial_text(&size)
            }
            _ => "*".to_owned(),
        };
        array.strides.first().map(|_| "*".to_owned()).into_iter().chain(array.strides.windows(2).map(size)).collect()
    }

    fn print_access(&self, out: &mut Formatter, at: AccessRef) -> fmt::Result {
        let access = self.access(at);
        let kind = match self.node(at).is_write() {
            false => "ReadAccess",
            true if access.certain && access.subscripts.is_some() => "MustWriteAccess",
            true => "MayWriteAccess",
        };
        let array = &self.arrays[access.array];
        let reductions = self.stmts[at.stmt].reductions().into_iter();
        let reducer =
            reductions.filter(|_| array.is_memory()).find(|&(read, write, _)| [read, write].contains(&at.node));
        let reducer = reducer.map_or("NONE", |(.., reducer)| match reducer {
            Reducer::Add => "+",
            Reducer::Mul => "*",
            Reducer::And => "&",
            Reducer::Or => "|",
            Reducer::Xor => "^",
            Reducer::Min { .. } => "min",
            Reducer::Max { .. } => "max",
        });
        let scalar = u8::from(matches!(array.kind, ArrayKind::Scalar { .. } | ArrayKind::ReadOnly));
        writeln!(out, "            {kind} :=\t[Reduction Type: {reducer}] [Scalar: {scalar}]")?;
        writeln!(out, "                {};", self.named_relation(at))
    }
}

impl Array {
    pub fn element_text(&self) -> String {
        match self.element.kind {
            TypeKind::Float(32) => "float".to_owned(),
            TypeKind::Float(_) => "double".to_owned(),
            TypeKind::Pointer(_) => "ptr".to_owned(),
            TypeKind::Int(bits) => format!("i{bits}"),
            _ => format!("i{}", 8 * self.element.bytes),
        }
    }
}

impl Display for Scop {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "    Max Loop Depth:  {}\n    Invariant Accesses: {{", self.depth())?;
        let mut preloads: Vec<_> = self.preloads.iter().collect();
        preloads.sort_by_key(|preload| preload.load);
        for preload in preloads {
            let relation = preload.relation.named(Dim::In, &preload.statement).named(Dim::Out, &preload.array);
            writeln!(
                out,
                "            ReadAccess :=\t[Reduction Type: NONE] [Scalar: 0]\n                {relation};"
            )?;
            writeln!(out, "            Execution Context: {}", preload.context)?;
            if preload.scan.is_some() {
                writeln!(out, "            Scanned for a value that all iterations share")?;
            }
        }
        writeln!(out, "    }}\n    Context:\n    {}", self.context)?;
        writeln!(out, "    Assumed Context:\n    {}\n    Invalid Context:\n    {}", self.assumed, self.invalid)?;
        for (position, name) in self.context.space().param_names().iter().enumerate() {
            writeln!(out, "    p{position}: %{name}")?;
        }
        writeln!(out, "    Arrays {{")?;
        for array in &self.arrays {
            let sizes: String = self.size_texts(array).iter().map(|size| format!("[{size}]")).collect();
            writeln!(
                out,
                "        {} {}{sizes}; // Element size {}",
                array.element_text(),
                array.name,
                array.element.bytes
            )?;
        }
        writeln!(out, "    }}\n    Statements {{")?;
        for (id, schedule) in self.stmt_ids().zip(self.named_schedules()) {
            let stmt = &self.stmts[id];
            writeln!(out, "    \t{}\n            Domain :=\n                {};", stmt.name, self.named_domain(id))?;
            writeln!(out, "            Schedule :=\n                {schedule};")?;
            // The incoming value of a PHI of the statement itself stands before the PHI's read.
            let place = |&(node, access): &(_, &super::Access)| {
                let is_phi = matches!(self.arrays[access.array].kind, ArrayKind::Scalar { phi: true, .. });
                let first = stmt.accesses().find(|(_, other)| is_phi && other.array == access.array);
                (first.map_or(node, |(first, _)| first), stmt.body[node].is_read())
            };
            let mut accesses: Vec<_> = stmt.accesses().collect();
            accesses.sort_by_key(place);
            accesses.into_iter().try_for_each(|(node, _)| self.print_access(out, AccessRef { stmt: id, node }))?;
        }
        writeln!(out, "    }}")
    }
}
