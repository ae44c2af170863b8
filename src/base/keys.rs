//! How a setting is declared. Its preset key, its flag, its help and its control in the window all come from that.
//!
//! Values are typed everywhere else. They are JSON only here, on their way to or from a user.

use super::error::{Error, Result};
use super::named::Named;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::ops::RangeInclusive;

/// In the order in which they are listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Search,
    /// Which pixels take part.
    Pixels,
    Quality,
    Winds,
    Engine,
    /// A field of the schedule.
    Knob,
}

#[derive(Debug, Clone, Copy)]
pub enum Values {
    Whole {
        least: usize,
        most: usize,
    },
    Real {
        least: f64,
        most: f64,
    },
    OneOf(&'static [&'static str]),
    Switch,
    /// `read` turns what the user gave into the stored form, or refuses it.
    Other {
        placeholder: &'static str,
        read: fn(&Key, Value) -> Result<Value>,
    },
}

/// What the window shows for a number. Choices and switches need no more said.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Control {
    /// A slider for a whole number, and a field to drag or type in for any other.
    Usual,
    /// One with this range, in whole steps.
    Slider {
        least: f64,
        most: f64,
    },
    LogarithmicSlider,
    /// Another setting's control stands for it.
    None,
}

#[derive(Debug, Clone, Copy)]
pub struct Key {
    /// With underscores.
    pub name: &'static str,
    pub group: Group,
    pub label: &'static str,
    pub help: &'static str,
    pub values: Values,
    pub can_be_off: bool,
    pub control: Control,
    pub units: &'static str,
    /// Where its control starts when it is switched on, if not at the default.
    pub usual: Option<f64>,
    /// How much one notch of its control changes it, if not a share of its usual value.
    pub notch: Option<f64>,
    /// Such a value would give false winds for other frames, so the window does not remember it.
    pub belongs_to_frames: bool,
}

impl Key {
    const fn new(label: &'static str, values: Values) -> Self {
        Self {
            name: "",
            group: Group::Search,
            label,
            help: "",
            values,
            can_be_off: false,
            control: Control::Usual,
            units: "",
            usual: None,
            notch: None,
            belongs_to_frames: false,
        }
    }

    pub const fn whole(label: &'static str, range: RangeInclusive<usize>) -> Self {
        Self::new(
            label,
            Values::Whole {
                least: *range.start(),
                most: *range.end(),
            },
        )
    }

    pub const fn real(label: &'static str, range: RangeInclusive<f64>) -> Self {
        Self::new(
            label,
            Values::Real {
                least: *range.start(),
                most: *range.end(),
            },
        )
    }

    pub const fn at_least(label: &'static str, least: f64) -> Self {
        Self::real(label, least..=f64::MAX)
    }

    pub const fn one_of<T: Named>(label: &'static str) -> Self {
        Self::new(label, Values::OneOf(T::NAMES))
    }

    pub const fn switch(label: &'static str) -> Self {
        Self::new(label, Values::Switch)
    }

    pub const fn other(label: &'static str, placeholder: &'static str, read: fn(&Key, Value) -> Result<Value>) -> Self {
        Self::new(label, Values::Other { placeholder, read })
    }

    /// The whole path is kept, so that a result can be opened from any folder.
    pub const fn file(label: &'static str) -> Self {
        Self::other(label, "FILE", |key, value| {
            let name = value
                .as_str()
                .map(String::from)
                .or(value.as_number().map(ToString::to_string));
            let path = name.and_then(|name| std::path::absolute(name).ok()?.to_str().map(Value::from));
            path.ok_or_else(|| key.refusal("a file's name", &value))
        })
    }

    /// In place of the group of the parameters that hold it.
    pub const fn listed_under(self, group: Group) -> Self {
        Self { group, ..self }
    }

    pub const fn named(self, name: &'static str, group: Group, help: &'static str) -> Self {
        let is_listed_elsewhere = !matches!(self.group, Group::Search);
        Self {
            name,
            group: if is_listed_elsewhere { self.group } else { group },
            help,
            ..self
        }
    }

    pub const fn shown_as(self, control: Control) -> Self {
        Self { control, ..self }
    }

    pub const fn in_units(self, units: &'static str) -> Self {
        Self { units, ..self }
    }

    pub const fn usually(self, usual: f64) -> Self {
        Self {
            usual: Some(usual),
            ..self
        }
    }

    pub const fn in_notches_of(self, notch: f64) -> Self {
        Self {
            notch: Some(notch),
            ..self
        }
    }

    pub const fn of_these_frames(self) -> Self {
        Self {
            belongs_to_frames: true,
            ..self
        }
    }

    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }

    pub fn refusal(&self, expected: &str, value: &Value) -> Error {
        Error::Settings(format!("{} must be {expected}, not {value}", self.name))
    }

    /// The value in its stored form, if this key allows it.
    pub fn checked(&self, value: Value) -> Result<Value> {
        if value == "off" && matches!(self.values, Values::Switch) {
            return Ok(false.into());
        }
        let is_left_to_schedule =
            value == "auto" && matches!((self.group, self.values), (Group::Knob, Values::Whole { .. }));
        if value.is_null() || value == "off" || is_left_to_schedule {
            let refusal = || Error::Settings(format!("{} cannot be off", self.name));
            return self.can_be_off.then_some(Value::Null).ok_or_else(refusal);
        }
        let within = |least: f64, most: f64| value.as_f64().filter(|number| (least..=most).contains(number));
        let (accepted, expected) = match self.values {
            Values::Whole { least, most } => {
                let whole = within(least as f64, most as f64).filter(|number| number.fract() == 0.0);
                (
                    whole.map(|number| Value::from(number as usize)),
                    format!("a whole number from {least} to {most}"),
                )
            }
            Values::Real { least, most: f64::MAX } => (
                within(least, f64::MAX).map(Value::from),
                format!("a number of at least {least}"),
            ),
            Values::Real { least, most } => (
                within(least, most).map(Value::from),
                format!("a number from {least:?} to {most:?}"),
            ),
            Values::OneOf(names) => (
                names.iter().any(|name| value == *name).then(|| value.clone()),
                format!("one of {}", names.join(", ")),
            ),
            Values::Switch => (
                value.as_bool().or((value == "on").then_some(true)).map(Value::from),
                "true or false".into(),
            ),
            Values::Other { read, .. } => return read(self, value),
        };
        accepted.ok_or_else(|| self.refusal(&expected, &value))
    }
}

type Getter<P> = Box<dyn Fn(&P) -> Value + Send + Sync>;
type Setter<P> = Box<dyn Fn(&mut P, Value) -> serde_json::Result<()> + Send + Sync>;

/// A key, and the way to its value within some parameters.
pub struct Field<P> {
    pub key: Key,
    get: Getter<P>,
    set: Setter<P>,
}

impl<P: 'static> Field<P> {
    pub fn new<T: Serialize + DeserializeOwned>(
        key: Key,
        get: impl Fn(&P) -> T + Send + Sync + 'static,
        set: impl Fn(&mut P, T) + Send + Sync + 'static,
    ) -> Self {
        Self {
            key: Key {
                can_be_off: serde_json::from_value::<T>(Value::Null).is_ok(),
                ..key
            },
            get: Box::new(move |parameters| serde_json::to_value(get(parameters)).expect("settings are plain data")),
            set: Box::new(move |parameters, value| serde_json::from_value(value).map(|value| set(parameters, value))),
        }
    }

    /// The same field, reached from something that holds the parameters.
    pub fn within<Outer>(self, part: fn(&Outer) -> &P, part_mut: fn(&mut Outer) -> &mut P) -> Field<Outer>
    where
        Outer: 'static,
    {
        let Self { key, get, set } = self;
        Field {
            key,
            get: Box::new(move |outer| get(part(outer))),
            set: Box::new(move |outer, value| set(part_mut(outer), value)),
        }
    }

    pub fn get(&self, parameters: &P) -> Value {
        (self.get)(parameters)
    }

    pub fn set(&self, parameters: &mut P, value: Value) -> Result<()> {
        let stored = self.key.checked(value)?;
        (self.set)(parameters, stored).map_err(|cause| Error::Settings(format!("{}: {cause}", self.key.name)))
    }
}

pub trait Parameters: Default + 'static {
    /// None, unless a user can set some.
    fn fields() -> Vec<Field<Self>> {
        Vec::new()
    }
}

/// Declares a struct of [`Parameters`]. Each field has its help as a doc comment, its default, its [`Key`] and,
/// after `then`, whatever else changes when it is set. Fields after `unlisted` have no key.
macro_rules! parameters {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident in $group:ident {
            $($(#[doc = $help:literal])+ $field:ident: $type:ty = $default:expr => $key:expr $(, then $then:expr)?;)+
        }
        $(unlisted { $($(#[$why:meta])* $hidden:ident: $hidden_type:ty = $hidden_default:expr;)+ })?
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, PartialEq)]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $type,)+
            $($($(#[$why])* pub $hidden: $hidden_type,)+)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ $($($hidden: $hidden_default,)+)? }
            }
        }

        impl $crate::base::keys::Parameters for $name {
            fn fields() -> Vec<$crate::base::keys::Field<Self>> {
                vec![$($crate::base::keys::Field::new(
                    $key.named(stringify!($field), $crate::base::keys::Group::$group, concat!($($help),+).trim_ascii()),
                    |parameters: &Self| parameters.$field.clone(),
                    |parameters: &mut Self, value| {
                        parameters.$field = value;
                        $($then(parameters);)?
                    },
                )),+]
            }
        }
    };
}
pub(crate) use parameters;
