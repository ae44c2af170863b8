//! Well-known text as a tree: `KEYWORD["text", 1.5, bare, INNER[...]]`.

/// Far past any real definition.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Default)]
pub struct Node {
    /// In upper case.
    pub keyword: String,
    /// Its texts, numbers and bare words, in order.
    pub values: Vec<String>,
    pub children: Vec<Node>,
}

/// Names differ in case and punctuation from one dialect to the next.
pub fn letters(name: &str) -> String {
    name.replace(['µ', 'μ'], "u")
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|letter| letter.to_ascii_lowercase())
        .collect()
}

impl Node {
    pub fn parse(text: &str) -> Option<Self> {
        let (keyword, mut rest) = text.split_once('[')?;
        Self::body(keyword, &mut rest, 0)
    }

    /// Reads up to and including the closing bracket.
    fn body(keyword: &str, rest: &mut &str, depth: usize) -> Option<Self> {
        let mut node = Self {
            keyword: keyword.trim().to_uppercase(),
            ..Self::default()
        };
        if depth == MAX_DEPTH {
            return None;
        }
        loop {
            *rest = rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
            if let Some(after) = rest.strip_prefix(']') {
                *rest = after;
                return Some(node);
            }
            if let Some(quoted) = rest.strip_prefix('"') {
                let (text, after) = quoted.split_once('"')?;
                node.values.push(text.into());
                *rest = after;
                continue;
            }
            let (word, after) = rest.split_at(rest.find(['[', ']', ','])?);
            *rest = after.strip_prefix('[').unwrap_or(after);
            match after.starts_with('[') {
                true => node.children.push(Self::body(word, rest, depth + 1)?),
                false => node.values.push(word.trim().into()),
            }
        }
    }

    pub fn name(&self) -> String {
        letters(self.values.first().map_or("", String::as_str))
    }

    pub fn number(&self, place: usize) -> Option<f64> {
        self.values.get(place)?.parse().ok()
    }

    pub fn all<'a>(&'a self, keywords: &[&str]) -> impl Iterator<Item = &'a Self> {
        self.children
            .iter()
            .filter(|child| keywords.contains(&child.keyword.as_str()))
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.all(keywords).next()
    }

    /// The first at any depth, itself included.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        let is_it = keywords.contains(&self.keyword.as_str());
        is_it
            .then_some(self)
            .or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }
}
