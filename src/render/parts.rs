//! The colour of each part of a run's time: one for each kernel, wherever it is shown, and no two alike.

use super::Rgba;

const PARTS: [(&str, u32); 35] = [
    ("correlate", 0x4e79a7),
    ("score", 0x17becf),
    ("slide", 0x6a5acd),
    ("peaks", 0xf28e2b),
    ("refine", 0xe15759),
    ("windows", 0x76b7b2),
    ("norms", 0x59a14f),
    ("centre", 0xedc948),
    ("pyramid", 0xb07aa1),
    ("retry", 0xff9da7),
    ("upload", 0x9c755f),
    ("read-back", 0xbab0ac),
    ("re-centred", 0xd4a6c8),
    ("moments", 0xb6992d),
    ("maximum", 0x8cd17d),
    ("locate", 0xd37295),
    ("host peaks", 0xc44e12),
    ("cpu search", 0x2f6b4f),
    ("copy", 0xffbe7d),
    ("temperature", 0xa0cbe8),
    ("host", 0x79706e),
    ("serial", 0x9edc1a),
    ("rows", 0x499894),
    ("boxes", 0xc7e9ad),
    ("all kernels", 0x2b4a8b),
    ("recheck", 0xa3203c),
    ("masked", 0x7b3294),
    ("clear", 0xf1e9a0),
    ("reference", 0x5b4a1e),
    ("listed", 0xe64ac9),
    ("surroundings", 0x1fa8f0),
    ("passes", 0x00a676),
    ("spectra", 0xb8b0ff),
    ("strips", 0x4de3c1),
    ("", 0x4a4f57),
];

/// A name that this version does not know, from a later one's file, is grey.
pub fn part_colour(name: &str) -> Rgba {
    let (_, colour) = PARTS
        .iter()
        .find(|(known, _)| *known == name)
        .unwrap_or(&PARTS[PARTS.len() - 1]);
    ((colour << 8) | 0xff).to_be_bytes()
}
