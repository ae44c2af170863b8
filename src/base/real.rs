//! Arithmetic that is written once, for float32 and for its float64 twin.

pub trait Real: num_traits::Float + Send + Sync + 'static {
    fn of(value: f32) -> Self;

    fn narrowed(self) -> f32;

    /// The whole number at or below it, and the rest. It is exact for anything as small as an image's side.
    #[inline(always)]
    fn split(self) -> (isize, Self) {
        // `floor` is a library call on the oldest processors that are supported.
        let towards_zero = self.narrowed() as i32;
        let whole = towards_zero.saturating_sub(i32::from(self < Self::of(towards_zero as f32)));
        (whole as isize, self - Self::of(whole as f32))
    }
}

impl Real for f32 {
    #[inline(always)]
    fn of(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn narrowed(self) -> f32 {
        self
    }
}

impl Real for f64 {
    #[inline(always)]
    fn of(value: f32) -> Self {
        value.into()
    }

    #[inline(always)]
    fn narrowed(self) -> f32 {
        self as f32
    }
}
