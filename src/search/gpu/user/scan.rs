//! Finds a kernel's constants and loops in its text, which need not compile.

use std::ops::Range;

/// wgpu's own loop bound is 2^64 turns, which a desktop does not outlive.
const LOOP_GUARD: &str = " if has_looped_too_long() { break; }";

/// Where the parts of `const NAME = VALUE;` lie.
pub struct Declared {
    pub keyword: Range<usize>,
    pub name: Range<usize>,
    pub value: Range<usize>,
}

/// Words and single marks, outside comments.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace());
    let is_line_break = |c: char| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let (mut tokens, mut at, mut open_comments) = (Vec::new(), 0, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        at += if rest.starts_with("/*") {
            open_comments += 1;
            2
        } else if open_comments > 0 && rest.starts_with("*/") {
            open_comments -= 1;
            2
        } else if open_comments > 0 || first.is_whitespace() || matches!(first, '\u{200e}' | '\u{200f}') {
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find(is_line_break).unwrap_or(rest.len())
        } else {
            let ends_word = |c: char| !is_in_word(c) || matches!(c, '\u{200e}' | '\u{200f}');
            let length = rest.find(ends_word).unwrap_or(rest.len()).max(first.len_utf8());
            tokens.push(at..at + length);
            length
        };
    }
    tokens
}

/// Those outside any function whose value is one literal.
pub fn constants(text: &str) -> Vec<Declared> {
    let (tokens, mut depth, mut found) = (tokens(text), 0, Vec::new());
    let word = |token: &Range<usize>| &text[token.clone()];
    for (place, token) in tokens.iter().enumerate() {
        match word(token) {
            "{" => depth += 1,
            "}" => depth -= 1,
            "const" | "override" if depth == 0 => {
                let ends = |token: &Range<usize>| matches!(word(token), ";" | "const" | "override");
                let statement = tokens[place + 1..].split(ends).next().unwrap_or_default();
                let mut sides = statement.splitn(2, |token| word(token) == "=");
                if let (Some([name, ..]), Some(value @ [first, ..])) = (sides.next(), sides.next()) {
                    let value = first.start..value[value.len() - 1].end;
                    if kind_of(word(&value)).is_some() {
                        let (keyword, name) = (token.clone(), name.clone());
                        found.push(Declared { keyword, name, value });
                    }
                }
            }
            _ => {}
        }
    }
    found
}

#[derive(PartialEq)]
enum Kind {
    Switch,
    Whole,
    Real,
}

pub fn without_suffix(literal: &str) -> &str {
    literal.strip_suffix(['u', 'i', 'f']).unwrap_or(literal)
}

fn kind_of(literal: &str) -> Option<Kind> {
    let number = without_suffix(literal);
    match () {
        () if literal.parse::<bool>().is_ok() => Some(Kind::Switch),
        () if number.parse::<i64>().is_ok() && !literal.ends_with('f') => Some(Kind::Whole),
        () => number.parse::<f64>().is_ok_and(f64::is_finite).then_some(Kind::Real),
    }
}

/// A value, written in the type of a constant's own literal. Nothing but a literal comes out.
pub fn literal_like(own: &str, value: &str) -> Option<String> {
    let (suffix, number) = (&own[without_suffix(own).len()..], without_suffix(value));
    match (kind_of(own)?, kind_of(value)?) {
        (Kind::Switch, Kind::Switch) => Some(value.into()),
        (Kind::Whole, Kind::Whole) => Some(format!("{}{suffix}", number.parse::<i64>().ok()?)),
        (Kind::Real, Kind::Whole | Kind::Real) => Some(format!("{:?}{suffix}", number.parse::<f64>().ok()?)),
        _ => None,
    }
}

/// No expression holds a brace, so a loop's body opens with the first one after its keyword.
pub fn with_bounded_loops(text: &str) -> String {
    let (mut bounded, mut copied, mut awaits_body) = (String::new(), 0, false);
    for token in tokens(text) {
        match &text[token.clone()] {
            "for" | "while" | "loop" => awaits_body = true,
            "{" if std::mem::take(&mut awaits_body) => {
                bounded.extend([&text[copied..token.end], LOOP_GUARD]);
                copied = token.end;
            }
            _ => {}
        }
    }
    bounded + &text[copied..]
}
