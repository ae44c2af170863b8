//! Lengths and speeds in the unit that suits their size.

use super::statistics::three_figures;

/// With how many of it make one metre, or one metre a second.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub per_base: f64,
}

/// From the largest down.
const LENGTHS: [(&str, f64); 5] = [("km", 1e-3), ("m", 1.0), ("mm", 1e3), ("µm", 1e6), ("nm", 1e9)];
const SPEEDS: [(&str, f64); 4] = [("m/s", 1.0), ("mm/s", 1e3), ("µm/s", 1e6), ("nm/s", 1e9)];

impl Unit {
    pub const fn plain(name: &'static str) -> Self {
        Self { name, per_base: 1.0 }
    }

    /// The largest in which the value is not under 1. Zero takes the base unit.
    fn among(units: &[(&'static str, f64)], value: f64) -> Self {
        let suits = |&&(_, per_base): &&(&str, f64)| {
            if value == 0.0 {
                per_base == 1.0
            } else {
                value.abs() * per_base >= 0.9995
            }
        };
        let &(name, per_base) = units.iter().find(suits).unwrap_or(&units[units.len() - 1]);
        Self { name, per_base }
    }

    pub fn for_length(metres: f64) -> Self {
        Self::among(&LENGTHS, metres)
    }

    pub fn for_speed(metres_a_second: f64) -> Self {
        Self::among(&SPEEDS, metres_a_second)
    }

    pub fn number(self, value: f64) -> String {
        three_figures(value * self.per_base)
    }

    pub fn text(self, value: f64) -> String {
        format!("{} {}", self.number(value), self.name)
    }
}

pub fn speed_text(metres_a_second: f64) -> String {
    Unit::for_speed(metres_a_second).text(metres_a_second)
}

/// From text such as `50 µm`, `4km` or `0.5`, whose unit is `usual` if it names none.
pub fn parse_length(text: &str, usual: Unit) -> Option<f64> {
    let text = text.trim().replace("um", "µm").replace('μ', "µ");
    let named = LENGTHS
        .iter()
        .find_map(|&(name, per_base)| Some((text.strip_suffix(name)?.trim().parse().ok()?, per_base)));
    let (number, per_base): (f64, f64) = named.or_else(|| Some((text.parse().ok()?, usual.per_base)))?;
    // Through text, so that 50 µm is 0.00005 and not the float beside it.
    format!("{:.14e}", number / per_base).parse().ok()
}
