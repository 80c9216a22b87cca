//! The AST as C.

use super::{Ast, Expr, Term};
use crate::isl::AstOp;
use crate::model::Scop;

impl Term {
    fn text(&self, scop: &Scop, nested: bool) -> String {
        use AstOp::*;
        let (op, operands) = match self {
            Term::Param(id) => return scop.params[*id].name.clone(),
            Term::Var(depth) => return format!("c{depth}"),
            Term::Op(op, operands) => (op, operands),
        };
        let texts = |nested| operands.iter().map(|operand| operand.nested_text(scop, nested)).collect::<Vec<_>>();
        let text = match op {
            Min | Max | FloorDiv => {
                return format!(
                    "{}({})",
                    format!("{op:?}").to_lowercase().replace("floordiv", "floord"),
                    texts(false).join(", ")
                );
            }
            Select => format!("{} ? {}", texts(true)[0], texts(true)[1..].join(" : ")),
            And => texts(true).join(" && "),
            Or => texts(true).join(" || "),
            Div => texts(true).join(" / "),
            Rem => texts(true).join(" % "),
            Eq => texts(false).join(" == "),
            Le => texts(false).join(" <= "),
            Lt => texts(false).join(" < "),
            Ge => texts(false).join(" >= "),
            Gt => texts(false).join(" > "),
            _ => texts(true).join(" * "),
        };
        if nested { format!("({text})") } else { text }
    }
}

impl Expr {
    pub fn text(&self, scop: &Scop) -> String {
        self.nested_text(scop, false)
    }

    fn nested_text(&self, scop: &Scop, nested: bool) -> String {
        let is_sum = self.terms.len() + usize::from(self.constant != 0) > 1;
        let term = |(term, &factor): (&Term, &i64)| match factor.abs() {
            1 => (factor, term.text(scop, nested || is_sum || factor < 0)),
            size => (factor, format!("{size} * {}", term.text(scop, true))),
        };
        let constant = (self.constant != 0 || self.terms.is_empty())
            .then(|| (self.constant, self.constant.unsigned_abs().to_string()));
        let signed = |(index, (sign, text)): (usize, (i64, String))| {
            [["", "-"], [" + ", " - "]][index.min(1)][usize::from(sign < 0)].to_owned() + &text
        };
        let text: String = self.terms.iter().map(term).chain(constant).enumerate().map(signed).collect();
        if nested && is_sum { format!("({text})") } else { text }
    }
}

impl Ast {
    pub fn text(&self, scop: &Scop, indent: usize) -> String {
        let pad = " ".repeat(indent);
        let list = |exprs: &[Expr]| exprs.iter().map(|expr| expr.text(scop)).collect::<Vec<_>>().join(", ");
        let inside = |body: &Ast| match body {
            Ast::Block(_) => format!(" {{\n{}{pad}}}\n", body.text(scop, indent + 2)),
            _ => format!("\n{}", body.text(scop, indent + 2)),
        };
        match self {
            Ast::Block(children) => children.iter().map(|child| child.text(scop, indent)).collect(),
            Ast::Run(run) => format!("{pad}{}({});\n", scop.stmts[run.stmt].name, list(&run.counters)),
            Ast::If(condition, branches) => {
                let has_else = !matches!(&branches[1], Ast::Block(children) if children.is_empty());
                let otherwise = if has_else { format!("{pad}else{}", inside(&branches[1])) } else { String::new() };
                format!("{pad}if ({}){}{otherwise}", condition.text(scop), inside(&branches[0]))
            }
            Ast::For(inner) => {
                let var = format!("c{}", inner.depth);
                let notes: String = inner.style.notes().iter().map(|note| format!("{pad}// {note}\n")).collect();
                let end = if inner.last.constant == -1 {
                    format!("< {}", inner.last.plus(1).text(scop))
                } else {
                    format!("<= {}", inner.last.text(scop))
                };
                format!(
                    "{notes}{pad}for (int {var} = {}; {var} {end}; {var} += {}){}",
                    inner.first.text(scop),
                    inner.step,
                    inside(&inner.body)
                )
            }
            Ast::Product(kernel) => {
                let ranges = kernel
                    .ranges
                    .iter()
                    .enumerate()
                    .map(|(index, range)| format!("c{} in [{}]", kernel.depth + index, list(range)));
                let (name, ranges) = (&scop.stmts[kernel.run.stmt].name, ranges.collect::<Vec<_>>().join(", "));
                format!("{pad}// packed product over {ranges}\n{pad}{name}({});\n", list(&kernel.run.counters))
            }
        }
    }
}
