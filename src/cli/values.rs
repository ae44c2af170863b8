//! Lets the library's named values be the values of flags.

use crate::base::named::Named;
use crate::export::Format;
use crate::formats::fetch::Sector;
use crate::lab::emit::Language;
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Measure;
use crate::render::sheet::Palette;
use crate::render::{ColourBy, ColourMap, Glyph, Layer};
use clap::ValueEnum;
use clap::builder::PossibleValue;

fn possible_value<T: Named>(value: T) -> Option<PossibleValue> {
    let help = T::HELP[T::OFFERED.iter().position(|offered| *offered == value)?];
    let possible = PossibleValue::new(value.name());
    Some(if help.is_empty() { possible } else { possible.help(help) })
}

macro_rules! as_flag_values {
    ($($named:ty),+) => {$(
        impl ValueEnum for $named {
            fn value_variants<'a>() -> &'a [Self] {
                Self::OFFERED
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                possible_value(*self)
            }
        }
    )+};
}

as_flag_values!(
    BuiltIn, ColourBy, ColourMap, Format, Glyph, Language, Layer, Measure, Palette
);

impl ValueEnum for Sector {
    fn value_variants<'a>() -> &'a [Self] {
        Self::OFFERED
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(possible_value(*self)?.alias(self.code().to_lowercase()))
    }
}

pub fn finite(text: &str) -> Result<f64, String> {
    numbers::<1>(text)
        .map(|[number]| number)
        .map_err(|_| "give a number".into())
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let each = text
        .split(',')
        .map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite()));
    let all = each.collect::<Option<Vec<f64>>>().and_then(|all| all.try_into().ok());
    all.ok_or(format!("give {N} numbers, with commas between them"))
}

pub fn line(text: &str) -> Result<crate::products::line::Line, String> {
    let [x0, y0, x1, y1] = numbers(text)?;
    let line = crate::products::line::Line([[x0, y0], [x1, y1]]);
    if line.pixels() >= 1.0 {
        Ok(line)
    } else {
        Err("its ends must be at least a pixel apart".into())
    }
}

/// The side of a pixel in metres, from a line and then its length.
pub fn calibration(text: &str) -> Result<f64, String> {
    use crate::base::units::{Unit, parse_length};
    let (ends, length) = text.rsplit_once(',').ok_or("give X1,Y1,X2,Y2,LENGTH")?;
    let metres = parse_length(length, Unit::plain("m")).filter(|&metres| metres > 0.0 && metres.is_finite());
    Ok(line(ends)?.pixel_size(metres.ok_or("give a length such as 0.05 or 50mm")?))
}
