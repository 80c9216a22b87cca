//! The variable that a statement assigns. Remarks come with line tables but with no names, so it
//! is read from the source file, if that is at hand.

use crate::llvm::SourcePlace;
use std::path::Path;

pub fn assigned_variable(place: &SourcePlace) -> Option<String> {
    let path = Path::new(&place.directory).join(&place.file);
    let text = path.is_file().then(|| std::fs::read(path).ok())??;
    let line = text.split(|&letter| letter == b'\n').nth(place.line as usize - 1)?;
    assigned_at(line, (place.column as usize).saturating_sub(1))
}

/// C puts an instruction at its operator, and Fortran and Rust at the start of its statement.
fn assigned_at(line: &[u8], column: usize) -> Option<String> {
    let ends_statement = |letter: &u8| b";{}".contains(letter);
    let start = line.get(..column)?.iter().rposition(ends_statement).map_or(0, |end| end + 1);
    let end = line[column..].iter().position(ends_statement).map_or(line.len(), |end| column + end);
    if line[column..].starts_with(b"++") || line[column..].starts_with(b"--") {
        return name_at_end(&line[start..column]);
    }
    let operators: Vec<usize> = (start..end).filter_map(|at| start_of_assignment(line, at)).collect();
    // One that a bracket closes before the column is in the head of a `for`.
    let holds_column = |&at: &usize| at <= column && !closes_a_bracket(&line[at..column]);
    let operator = operators.iter().copied().rfind(holds_column).or(operators.into_iter().find(|&at| at > column))?;
    name_at_end(line.get(start..operator)?)
}

/// Where the operator starts, if the letter at `at` is the `=` of an assignment.
fn start_of_assignment(line: &[u8], at: usize) -> Option<usize> {
    let before = *line.get(at.checked_sub(1)?)?;
    let compares = b"=!<>.".contains(&before) || matches!(line.get(at + 1), Some(b'=' | b'>'));
    (line[at] == b'=' && !compares).then(|| at - usize::from(b"+-*/%&|^".contains(&before)))
}

fn closes_a_bracket(text: &[u8]) -> bool {
    let mut depth = 0;
    for letter in text {
        depth += i32::from(*letter == b'(') - i32::from(*letter == b')');
        if depth < 0 {
            return true;
        }
    }
    false
}

/// The variable or field with which a text ends, without its subscripts.
fn name_at_end(text: &[u8]) -> Option<String> {
    let (mut backwards, mut depth) = (Vec::new(), 0);
    for &letter in text.trim_ascii_end().iter().rev() {
        let may_have_subscripts = backwards.last().is_none_or(|next| b".-%".contains(next));
        match letter {
            b')' | b']' if depth > 0 || may_have_subscripts => depth += 1,
            b'(' | b'[' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            _ if letter.is_ascii_alphanumeric() || b"_.%->".contains(&letter) => backwards.push(letter),
            _ => break,
        }
    }
    let name: String = backwards.into_iter().rev().map(char::from).collect();
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_').then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@` stands before the column.
    fn name(marked: &str) -> Option<String> {
        assigned_at(marked.replace('@', "").as_bytes(), marked.find('@').unwrap())
    }

    #[test]
    fn it_reads_the_target_in_each_language() {
        assert_eq!(name("for (k = 0; k < n; k += 2) sum @+= a[k];").unwrap(), "sum");
        assert_eq!(name("  if (x == 0)m->rows[i][f(j)].re = m->re @+ 1;").unwrap(), "m->rows.re");
        assert_eq!(name("  counts[a[i]]@++;").unwrap(), "counts");
        assert_eq!(name("  if (i >= 2) @grid%u(i, j) = 0").unwrap(), "grid%u");
        assert_eq!(name("for j in 0..=n { @total += a[j]; }").unwrap(), "total");
    }

    #[test]
    fn it_makes_no_guess() {
        assert_eq!(name("for (k = 0; k < n; k += 2) @TERM;"), None);
        assert_eq!(name("     @+ b[k];"), None);
        assert_eq!(name("(*p)[i] @= 1;"), None);
        assert_eq!(assigned_at(b"x = 1", 40), None);
    }
}
