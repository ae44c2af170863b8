//! Sorts the words of WGSL, C, CUDA and Fortran into the few kinds that are coloured.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Plain,
    Comment,
    /// What says how the work is dealt out: a directive, an attribute or a CUDA qualifier.
    Directive,
    Keyword,
    Type,
    Number,
    Call,
}

const KEYWORDS: &str = "alias allocatable allocate break call case const constexpr contains continue continuing cycle \
    deallocate default do else enable end exit extern false fn for function if implicit in inline inout intent let loop \
    module none out override parameter private public pure restrict return select sizeof static struct subroutine switch \
    then true typedef use var while";
const TYPES: &str = "array atomic bool double f32 float i32 int integer logical long ptr real short size_t u32 unsigned \
    vec2 vec2f vec2i vec2u vec3 vec3u vec4 vec4f vec4i vec4u void";

/// It takes a text's lines in order, since a comment may run over several.
pub struct Highlighter {
    is_fortran: bool,
    is_in_comment: bool,
}

impl Highlighter {
    pub fn new(is_fortran: bool) -> Self {
        Self {
            is_fortran,
            is_in_comment: false,
        }
    }

    /// The pieces cover the whole line.
    pub fn line(&mut self, line: &str) -> Vec<(Range<usize>, Token)> {
        let (mut pieces, mut start): (Vec<(Range<usize>, Token)>, _) = (Vec::new(), 0);
        while start < line.len() {
            let (length, token) = self.first(&line[start..]);
            match pieces.last_mut().filter(|last| last.1 == token) {
                Some((range, _)) => range.end += length,
                None => pieces.push((start..start + length, token)),
            }
            start += length;
        }
        pieces
    }

    /// The length and the kind of what the text starts with.
    fn first(&mut self, text: &str) -> (usize, Token) {
        if self.is_in_comment || (!self.is_fortran && text.starts_with("/*")) {
            let end = text.find("*/");
            self.is_in_comment = end.is_none();
            return (end.map_or(text.len(), |end| end + 2), Token::Comment);
        }
        let [directive, comment] = if self.is_fortran { ["!$", "!"] } else { ["#", "//"] };
        if text.starts_with(directive) || text.starts_with(comment) {
            return (
                text.len(),
                if text.starts_with(directive) {
                    Token::Directive
                } else {
                    Token::Comment
                },
            );
        }
        let first = text.chars().next().unwrap_or_default();
        let is_in_word = |letter: char| {
            letter.is_alphanumeric() || matches!(letter, '_' | '@') || (letter == '.' && first.is_ascii_digit())
        };
        let (word, after) = text.split_at(text.find(|letter| !is_in_word(letter)).unwrap_or(text.len()));
        let is_among = |words: &str| words.split_whitespace().any(|known| known == word);
        match word {
            "" => (first.len_utf8(), Token::Plain),
            _ if first.is_ascii_digit() => (word.len(), Token::Number),
            _ if first == '@' || word.starts_with("__") => (word.len(), Token::Directive),
            _ if is_among(KEYWORDS) => (word.len(), Token::Keyword),
            _ if is_among(TYPES) => (word.len(), Token::Type),
            // In Fortran an element of an array looks the same.
            _ if after.starts_with('(') && !self.is_fortran => (word.len(), Token::Call),
            _ => (word.len(), Token::Plain),
        }
    }
}
