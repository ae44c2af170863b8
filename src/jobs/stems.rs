//! The names of a batch's results, without their extensions.

use std::collections::HashMap;

/// Each is named after its middle frame, and numbered too where that would not tell two apart.
pub fn of<'a>(middle_frames: impl Iterator<Item = &'a str>) -> Vec<String> {
    let stems = Vec::from_iter(middle_frames.map(of_frame));
    let mut uses = HashMap::<String, usize>::new();
    for stem in &stems {
        *uses.entry(stem.to_lowercase()).or_default() += 1;
    }
    let unique = |(nth, stem): (usize, String)| match uses[&stem.to_lowercase()] {
        1 => stem,
        _ => format!("{stem}.{:04}", nth + 1),
    };
    stems.into_iter().enumerate().map(unique).collect()
}

fn of_frame(name: &str) -> String {
    let (file, page) = name.rsplit_once(" #").unwrap_or((name, ""));
    let file = file.trim_end_matches(".gz").trim_end_matches(".bz2");
    let stem = match file.rsplit_once('.') {
        Some((stem, ending)) if !stem.is_empty() && !is_a_number(ending) => stem,
        _ => file,
    };
    match page {
        "" => stem.into(),
        _ => format!("{stem}-{page:0>4}"),
    }
}

/// As the clock of `radar.20240701.1200` is, or of `ir.12Z`. An extension such as `f32` or `8bit` is not.
fn is_a_number(ending: &str) -> bool {
    !ending.trim_end_matches(['Z', 'z']).contains(char::is_alphabetic)
}
