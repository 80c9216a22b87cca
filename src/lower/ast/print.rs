//! The loops as C.

use super::Ast;
use crate::loops::Expr;
use crate::model::Scop;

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
