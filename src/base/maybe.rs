//! A number that may be absent, in half the room of an `Option`. Columns of results are made of these.

/// NaN stands for none.
#[derive(Debug, Clone, Copy)]
pub struct Maybe<T = f32>(T);

pub trait Floats: Copy {
    const NAN: Self;

    fn is_nan(&self) -> bool;
}

impl Floats for f32 {
    const NAN: Self = f32::NAN;

    fn is_nan(&self) -> bool {
        f32::is_nan(*self)
    }
}

impl<const N: usize> Floats for [f32; N] {
    const NAN: Self = [f32::NAN; N];

    fn is_nan(&self) -> bool {
        self[0].is_nan()
    }
}

impl<T: Floats> Maybe<T> {
    pub const NONE: Self = Self(T::NAN);

    #[inline]
    pub fn unless_nan(value: T) -> Self {
        Self(value)
    }

    #[inline]
    pub fn get(self) -> Option<T> {
        (!self.0.is_nan()).then_some(self.0)
    }

    /// For arithmetic that carries the absence through by itself.
    #[inline]
    pub fn or_nan(self) -> T {
        self.0
    }
}

impl<T: Floats> From<Option<T>> for Maybe<T> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NONE, Self)
    }
}
