//! Code as numbered, highlighted lines: one text, or its differences from another, with any fault in its place.

use super::highlight::{Highlighter, Token};
use similar::{ChangeTag, TextDiff};
use std::ops::Range;

/// Unchanged lines that are kept on each side of a change.
const CONTEXT: usize = 4;
const TAB: &str = "    ";
/// A fault's words are broken into lines of about so many letters.
const FAULT_WIDTH: usize = 72;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Code,
    Added,
    Removed,
    /// Stands for unchanged lines.
    Gap,
    /// The line that a fault is on, and the words under it.
    Faulty,
    Fault,
}

#[derive(Clone)]
pub struct Line {
    pub number: Option<usize>,
    pub kind: Kind,
    pub text: String,
    pub pieces: Vec<(Range<usize>, Token)>,
}

#[derive(Default)]
pub struct Listing {
    pub lines: Vec<Line>,
    /// What copying it gives.
    pub text: String,
    /// Of a difference.
    pub summary: Option<String>,
}

fn lines_of(text: &str, is_fortran: bool) -> Vec<Line> {
    let mut highlighter = Highlighter::new(is_fortran);
    let line = |(number, text): (usize, &str)| {
        let text = text.replace('\t', TAB);
        Line {
            number: Some(number),
            kind: Kind::Code,
            pieces: highlighter.line(&text),
            text,
        }
    };
    (1..).zip(text.lines()).map(line).collect()
}

fn remark(kind: Kind, text: String) -> Line {
    Line {
        number: None,
        kind,
        pieces: vec![(0..text.len(), Token::Plain)],
        text,
    }
}

impl Listing {
    pub fn of(text: String, is_fortran: bool) -> Self {
        Self {
            lines: lines_of(&text, is_fortran),
            text,
            summary: None,
        }
    }

    /// What turns `other`, which has that name, into `text`.
    pub fn of_difference(text: &str, other: &str, name: &str, is_fortran: bool) -> Self {
        let (difference, [own, others]) = (
            TextDiff::from_lines(other, text),
            [text, other].map(|text| lines_of(text, is_fortran)),
        );
        let mut lines = Vec::new();
        for group in difference.grouped_ops(CONTEXT) {
            lines.push(remark(Kind::Gap, "…".into()));
            for change in group.iter().flat_map(|operation| difference.iter_changes(operation)) {
                let (line, kind) = match change.tag() {
                    ChangeTag::Delete => (change.old_index().and_then(|place| others.get(place)), Kind::Removed),
                    ChangeTag::Insert => (change.new_index().and_then(|place| own.get(place)), Kind::Added),
                    ChangeTag::Equal => (change.new_index().and_then(|place| own.get(place)), Kind::Code),
                };
                lines.extend(line.map(|line| Line { kind, ..line.clone() }));
            }
        }
        let [added, removed] =
            [Kind::Added, Kind::Removed].map(|kind| lines.iter().filter(|line| line.kind == kind).count());
        let summary = match added + removed {
            0 => format!("It is the same as that of {name}."),
            _ => format!("Lines only here (+): {added}. Only in {name} (-): {removed}."),
        };
        Self {
            lines,
            text: difference.unified_diff().to_string(),
            summary: Some(summary),
        }
    }

    /// The line and the column count from 1.
    pub fn mark_fault(&mut self, line: usize, column: usize, cause: &str) {
        let Some(place) = self
            .lines
            .len()
            .checked_sub(1)
            .map(|last| last.min(line.saturating_sub(1)))
        else {
            return;
        };
        self.lines[place].kind = Kind::Faulty;
        let before = self
            .text
            .lines()
            .nth(place)
            .unwrap_or_default()
            .chars()
            .take(column.saturating_sub(1));
        let indent: String = before.map(|letter| if letter == '\t' { TAB } else { " " }).collect();
        let mut said = vec![format!("{indent}^"), String::new()];
        for word in cause.split_whitespace() {
            match said.last_mut().filter(|last| last.len() + word.len() < FAULT_WIDTH) {
                Some(last) => last.extend([word, " "]),
                None => said.push(format!("{word} ")),
            }
        }
        self.lines.splice(
            place + 1..place + 1,
            said.into_iter().map(|text| remark(Kind::Fault, text)),
        );
    }
}
