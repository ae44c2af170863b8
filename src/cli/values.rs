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
