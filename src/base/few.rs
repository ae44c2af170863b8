//! Medians of at most eight points, without a branch. Every target takes several, so they have to be quick.

pub const MOST: usize = 8;

/// Points in the plane. The places that are not in use hold infinity, which sorts last.
#[derive(Debug, Clone, Copy)]
pub struct FewPoints {
    xs: [f32; MOST],
    ys: [f32; MOST],
    count: u32,
}

impl FewPoints {
    /// From the point in each place, which is NaN if there is none.
    #[inline(always)]
    pub fn from_fn(point: impl Fn(usize) -> [f32; 2]) -> Self {
        let mut few = Self {
            xs: [0.0; MOST],
            ys: [0.0; MOST],
            count: 0,
        };
        for place in 0..MOST {
            let [x, y] = point(place);
            few.xs[place] = if x.is_nan() { f32::INFINITY } else { x };
            few.ys[place] = if x.is_nan() { f32::INFINITY } else { y };
            few.count += u32::from(!x.is_nan());
        }
        few
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Along each axis apart. It means nothing if there is no point.
    #[inline(always)]
    pub fn median(&self) -> [f32; 2] {
        [median(self.xs, self.count), median(self.ys, self.count)]
    }

    /// The median distance from a point, along each axis apart.
    #[inline(always)]
    pub fn spread_about(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let mut distances = *self;
        for place in 0..MOST {
            distances.xs[place] = (self.xs[place] - x).abs();
            distances.ys[place] = (self.ys[place] - y).abs();
        }
        distances.median()
    }
}

#[inline(always)]
fn median(mut values: [f32; MOST], count: u32) -> f32 {
    sort(&mut values);
    // An index that differs from lane to lane would keep a batch from being widened.
    let (mut lower, mut upper) = (values[0], values[0]);
    for place in 1..MOST as u32 / 2 + 1 {
        lower = if count > 2 * place {
            values[place as usize]
        } else {
            lower
        };
        upper = if count >= 2 * place {
            values[place as usize]
        } else {
            upper
        };
    }
    (lower + upper) / 2.0
}

/// By the shortest network that sorts eight. It is written out, since a loop over a table is not unrolled.
#[inline(always)]
#[rustfmt::skip]
fn sort(values: &mut [f32; MOST]) {
    let mut order = |first: usize, second: usize| {
        let (a, b) = (values[first], values[second]);
        values[first] = if a < b { a } else { b };
        values[second] = if a > b { a } else { b };
    };
    order(0, 2); order(1, 3); order(4, 6); order(5, 7);
    order(0, 4); order(1, 5); order(2, 6); order(3, 7);
    order(0, 1); order(2, 3); order(4, 5); order(6, 7);
    order(2, 4); order(3, 5);
    order(1, 4); order(3, 6);
    order(1, 2); order(3, 4); order(5, 6);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A network that sorts every list of zeros and ones sorts every list.
    #[test]
    fn every_count_and_order_gives_the_median() {
        for count in 1..=MOST {
            for bits in 0..1u32 << count {
                let point = |nth: usize| {
                    if nth < count {
                        [(bits >> nth & 1) as f32, -(nth as f32)]
                    } else {
                        [f32::NAN; 2]
                    }
                };
                let ones = 2 * bits.count_ones() as usize;
                let expected = if ones == count { 0.5 } else { f32::from(ones > count) };
                assert_eq!(
                    FewPoints::from_fn(point).median(),
                    [expected, (1.0 - count as f32) / 2.0],
                    "{bits:b} of {count}"
                );
            }
        }
    }
}
