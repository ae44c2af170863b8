//! Enums whose values have one name in files, on the command line and in the window.

pub trait Named: Copy + PartialEq + 'static {
    /// The values that a user may choose, with their names and help in the same order.
    const OFFERED: &'static [Self];
    const NAMES: &'static [&'static str];
    const HELP: &'static [&'static str];

    fn name(self) -> &'static str;
}

/// Declares a [`Named`] enum. A value's doc comment is its help. Values after `unlisted` are never offered.
macro_rules! named {
    (
        $(#[$attribute:meta])*
        pub enum $enum:ident { $($(#[doc = $help:literal])* $value:ident = $name:literal,)+ }
        $(unlisted { $($(#[$why:meta])* $hidden:ident = $hidden_name:literal,)+ })?
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $enum {
            $($(#[doc = $help])* #[serde(rename = $name)] $value,)+
            $($($(#[$why])* #[serde(rename = $hidden_name)] $hidden,)+)?
        }

        impl $crate::base::named::Named for $enum {
            const OFFERED: &'static [Self] = &[$(Self::$value),+];
            const NAMES: &'static [&'static str] = &[$($name),+];
            const HELP: &'static [&'static str] = &[$(concat!($($help),*).trim_ascii()),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$value => $name,)+
                    $($(Self::$hidden => $hidden_name,)+)?
                }
            }
        }
    };
}
pub(crate) use named;
