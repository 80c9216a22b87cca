//! The words and symbols of a program's text, and the expressions that they spell.

use super::expr::{FUNCTIONS, INFIX};
use super::{Expr, Term, Var};
use crate::isl::AstOp;
use crate::model::{ParamId, Scop};
use std::str::FromStr;

pub type Parsed<T> = Result<T, String>;

/// The token at the end of each line.
pub const NEWLINE: &str = "\n";

pub struct Tokens<'a> {
    pub scop: &'a Scop,
    /// Each with the number of its line.
    tokens: Vec<(&'a str, usize)>,
    next: usize,
    /// One more than the number of any variable so far.
    pub vars: usize,
}

/// The length of the token that a text starts with.
fn token_length(text: &str) -> usize {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_$.".contains(letter);
    if text.starts_with(is_in_word) {
        return text.find(|letter| !is_in_word(letter)).unwrap_or(text.len());
    }
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.find('"').map_or(text.len(), |end| end + 2);
    }
    let symbol = INFIX.iter().find(|(_, symbol)| text.starts_with(symbol));
    symbol.map_or(text.chars().next().map_or(0, char::len_utf8), |(_, symbol)| symbol.len())
}

impl<'a> Tokens<'a> {
    pub fn new(scop: &'a Scop, text: &'a str) -> Tokens<'a> {
        let mut tokens = Vec::new();
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            let mut rest = line.trim();
            while !rest.is_empty() {
                let (token, after) = rest.split_at(token_length(rest));
                tokens.push((token, index + 1));
                rest = after.trim_start();
            }
            tokens.push((NEWLINE, index + 1));
        }
        Tokens { scop, tokens, next: 0, vars: 0 }
    }

    /// Empty at the end of the text.
    pub fn peek(&self) -> &'a str {
        self.tokens.get(self.next).map_or("", |token| token.0)
    }

    pub fn skip(&mut self) {
        self.next += 1;
    }

    pub fn fail<T>(&self, expected: &str) -> Parsed<T> {
        let line = self.tokens.get(self.next).or(self.tokens.last()).map_or(1, |token| token.1);
        Err(format!("line {line}: expected {expected}, not {:?}", self.peek()))
    }

    /// Takes the next token if it is this one.
    pub fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.next += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.accept(token) { Ok(()) } else { self.fail(&format!("{token:?}")) }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, expected: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let Some(found) = read(self.peek()) else { return self.fail(expected) };
        self.skip();
        Ok(found)
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let sign = if self.accept("-") { "-" } else { "" };
        self.take("a number", |token| format!("{sign}{token}").parse().ok())
    }

    /// The number of a token such as `c3`.
    pub fn numbered(&mut self, prefix: &str) -> Parsed<usize> {
        self.take(&format!("{prefix}NUMBER"), |token| token.strip_prefix(prefix)?.parse::<u32>().ok())
            .map(|own| own as usize)
    }

    pub fn var(&mut self) -> Parsed<Var> {
        if self.accept("$lane") {
            return Ok(Var::Lane);
        }
        let number = self.numbered("c")?;
        self.vars = self.vars.max(number + 1);
        Ok(Var::Numbered(number))
    }

    pub fn param(&mut self) -> Parsed<ParamId> {
        let params = &self.scop.params;
        self.take("a parameter", |token| params.iter().position(|param| param.name == token).map(ParamId))
    }

    pub fn expr(&mut self) -> Parsed<Expr> {
        let condition = self.infix(0)?;
        if !self.accept("?") {
            return Ok(condition);
        }
        let then = self.infix(0)?;
        self.expect(":")?;
        Ok(Expr::op(AstOp::Select, vec![condition, then, self.expr()?]))
    }

    /// An expression whose operators bind at least as much as those of this level.
    fn infix(&mut self, level: usize) -> Parsed<Expr> {
        const SUMS: [(AstOp, &str); 2] = [(AstOp::Add, "+"), (AstOp::Sub, "-")];
        let levels = [&INFIX[..1], &INFIX[1..2], &INFIX[2..7], &SUMS, &INFIX[7..]];
        let Some(operators) = levels.get(level) else { return self.operand() };
        let mut left = self.infix(level + 1)?;
        while let Some(&(op, _)) = operators.iter().find(|(_, symbol)| self.accept(symbol)) {
            left = Expr::op(op, vec![left, self.infix(level + 1)?]);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expr> {
        if self.accept("-") {
            return Ok(self.operand()?.scaled(-1));
        }
        if self.accept("(") {
            let inside = self.expr()?;
            return self.expect(")").map(|()| inside);
        }
        if let Some(&(op, _)) = FUNCTIONS.iter().find(|(_, name)| self.accept(name)) {
            self.expect("(")?;
            let mut operands = vec![self.expr()?];
            while self.accept(",") {
                operands.push(self.expr()?);
            }
            return self.expect(")").map(|()| Expr::op(op, operands));
        }
        if let Ok(constant) = self.number() {
            return Ok(Expr::int(constant));
        }
        if let Ok(param) = self.param() {
            return Ok(Term::Param(param).into());
        }
        self.var().map(Expr::from).or_else(|_| self.fail("an expression"))
    }
}
