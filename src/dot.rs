//! A function's control flow for Graphviz: SCoPs in green, rejected loops in red with the reason.

use crate::detect::Rejection;
use crate::detect::cfg::{BlockId, Cfg, LoopId};
use crate::detect::shape::Shape;
use std::collections::BTreeSet;

/// A frame around some blocks. Two frames are disjoint, or one holds the other.
struct Frame<'a> {
    blocks: &'a [BlockId],
    label: String,
    colour: &'static str,
}

const LABEL_COLUMNS: usize = 70;

/// A quoted string that Graphviz shows as it is, each line flush left.
fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '&' => "&amp;".to_owned(),
        '\n' => "\\l".to_owned(),
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER.to_string(),
        _ => letter.to_string(),
    };
    // Graphviz limits the length of one string, but joins several.
    let lines = text.split_inclusive('\n').map(|line| format!("\"{}\"", line.chars().map(escape).collect::<String>()));
    lines.collect::<Vec<_>>().join(" + ")
}

fn wrapped(text: &str) -> String {
    let mut lines = vec![String::new()];
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() <= LABEL_COLUMNS) {
            Some(line) => line.extend([word, " "]),
            None => lines.push(format!("{word} ")),
        }
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// Draws what is still `pending` of `blocks`: first the frames among them, then the rest.
fn draw(blocks: &[BlockId], frames: &[Frame], pending: &mut BTreeSet<BlockId>, lines: &mut Vec<String>) {
    for (index, frame) in frames.iter().enumerate() {
        if pending.contains(&frame.blocks[0]) && blocks.contains(&frame.blocks[0]) {
            lines.push(format!("subgraph cluster_{} {{", lines.len()));
            lines.push(format!("label={}; style=filled; fillcolor={};", quoted(&frame.label), frame.colour));
            draw(frame.blocks, &frames[index + 1..], pending, lines);
            lines.push("}".to_owned());
        }
    }
    lines.extend(blocks.iter().filter(|block| pending.remove(block)).map(|block| format!("block{};", block.0)));
}

pub fn graph<'a>(
    function: &str,
    cfg: &'a Cfg,
    scops: &'a [Shape],
    rejected: &[(LoopId, Rejection)],
    with_code: bool,
) -> String {
    let spelling = |id: BlockId| cfg.blocks[id].block.spelling();
    let of_scop = |shape: &'a Shape| Frame {
        blocks: &shape.blocks,
        label: format!("SCoP {} => {}\n", spelling(shape.entry), spelling(shape.exit)),
        colour: "palegreen",
    };
    let of_loop = |(header, rejection): &(LoopId, Rejection)| Frame {
        blocks: &cfg.blocks[header.0].members,
        label: wrapped(&rejection.decline.to_string()),
        colour: "mistyrose",
    };
    let mut frames: Vec<Frame> = rejected.iter().map(of_loop).chain(scops.iter().map(of_scop)).collect();
    frames.sort_by_key(|frame| std::cmp::Reverse(frame.blocks.len()));

    let mut lines = vec![
        "digraph scops {".to_owned(),
        format!("label={}; labelloc=t; labeljust=l;", quoted(&format!("SCoPs of {function}\n"))),
        "node [shape=box, style=filled, fillcolor=white, fontname=monospace];".to_owned(),
    ];
    for id in cfg.ids() {
        let code =
            cfg.blocks[id].block.instructions().filter(|_| with_code).map(|instruction| instruction.text() + "\n");
        let label = format!("{}\n{}", spelling(id), code.collect::<String>());
        lines.push(format!("block{} [label={}];", id.0, quoted(&label)));
    }
    draw(&cfg.ids().collect::<Vec<_>>(), &frames, &mut cfg.ids().collect(), &mut lines);
    for from in cfg.ids() {
        for &to in &cfg.blocks[from].successors {
            let style = if cfg.is_side_exit(from, to) { " [style=dashed]" } else { "" };
            lines.push(format!("block{} -> block{}{style};", from.0, to.0));
        }
    }
    lines.join("\n") + "\n}\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(quoted("a\"]; \\N &lt;\nb"), r#""a\"]; \\N &amp;lt;\l" + "b""#);
    }
}
