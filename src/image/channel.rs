//! What an image's wavelength says of what it shows.

use super::frame::Metadata;

/// The bands of ABI from the first, in micrometres. Those of AHI are near enough to them from the seventh on.
const ABI_BANDS: [f64; 16] = [
    0.47, 0.64, 0.86, 1.37, 1.6, 2.2, 3.9, 6.2, 6.9, 7.3, 8.4, 9.6, 10.3, 11.2, 12.3, 13.3,
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// It shows only sunlight.
    Reflected,
    /// Near 3.9 µm, where sunlight adds to what a cloud emits.
    ShortWave,
    /// It sees moist air and high cloud, and never the ground.
    WaterVapour,
    /// Also whatever has no known wavelength.
    Window,
}

impl Channel {
    pub fn at(micrometres: Option<f64>) -> Self {
        match micrometres {
            Some(..3.0) => Self::Reflected,
            Some(3.0..5.0) => Self::ShortWave,
            Some(5.0..7.8) => Self::WaterVapour,
            _ => Self::Window,
        }
    }
}

impl Metadata {
    /// In micrometres: as the file states it, or else from the channel's name.
    pub fn wavelength(&self) -> Option<f64> {
        self.stated_wavelength.or_else(|| of_name(self.channel.as_deref()?))
    }
}

/// From "band 7 (3.9 µm)", SEVIRI's "IR_039" or "VIS006", or "C07" and "B07".
fn of_name(name: &str) -> Option<f64> {
    if let Some((_, rest)) = name.split_once('(') {
        return rest.strip_suffix(" µm)")?.parse().ok();
    }
    let name = name.to_uppercase();
    let (kind, digits) = name.split_at(name.find(|letter: char| letter.is_ascii_digit())?);
    let number: usize = digits.parse().ok()?;
    match (kind.trim_end_matches('_'), digits.len()) {
        ("VIS", 2..=3) | ("IR" | "WV", 3) | ("IR" | "WV" | "NIR", 2) => Some(number as f64 / 10.0),
        ("C" | "B" | "CMI_C", 2) => ABI_BANDS.get(number.checked_sub(1)?).copied(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_give_wavelengths() {
        let named = [
            "band 7 (3.9 µm)",
            "IR_039",
            "ir_38",
            "WV_062",
            "VIS006",
            "C13",
            "IR1",
            "rain",
        ]
        .map(super::of_name);
        let expected = [
            Some(3.9),
            Some(3.9),
            Some(3.8),
            Some(6.2),
            Some(0.6),
            Some(10.3),
            None,
            None,
        ];
        assert_eq!(named, expected);
    }
}
