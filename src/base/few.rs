//! Medians of at most eight values, without a branch. Every target takes several, so they have to be quick.

pub const MOST: usize = 8;

/// The comparisons of the shortest network that sorts eight.
#[rustfmt::skip]
const NETWORK: [[usize; 2]; 19] = [
    [0, 2], [1, 3], [4, 6], [5, 7],
    [0, 4], [1, 5], [2, 6], [3, 7],
    [0, 1], [2, 3], [4, 5], [6, 7],
    [2, 4], [3, 5],
    [1, 4], [3, 6],
    [1, 2], [3, 4], [5, 6],
];

/// Points in the plane. The places that are not in use hold infinity, which sorts last.
#[derive(Debug, Clone, Copy)]
pub struct FewPoints {
    points: [[f32; 2]; MOST],
    count: usize,
}

impl FromIterator<[f32; 2]> for FewPoints {
    #[inline]
    fn from_iter<Points: IntoIterator<Item = [f32; 2]>>(points: Points) -> Self {
        let mut few = Self { points: [[f32::INFINITY; 2]; MOST], count: 0 };
        for point in points {
            few.points[few.count] = point;
            few.count += 1;
        }
        few
    }
}

impl FewPoints {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Along each axis apart. There must be a point.
    #[inline]
    pub fn median(&self) -> [f32; 2] {
        let mut sorted = self.points;
        for [first, second] in NETWORK {
            let (a, b) = (sorted[first], sorted[second]);
            sorted[first] = [0, 1].map(|axis| if a[axis] < b[axis] { a[axis] } else { b[axis] });
            sorted[second] = [0, 1].map(|axis| if a[axis] > b[axis] { a[axis] } else { b[axis] });
        }
        super::plane::midpoint(sorted[(self.count - 1) / 2], sorted[self.count / 2])
    }

    /// The median distance from a point, along each axis apart.
    #[inline]
    pub fn spread_about(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        Self { points: self.points.map(|point| [(point[0] - x).abs(), (point[1] - y).abs()]), ..*self }.median()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A network that sorts every list of zeros and ones sorts every list.
    #[test]
    fn every_count_and_order_gives_the_median() {
        for count in 1..=MOST {
            for bits in 0..1u32 << count {
                let few: FewPoints = (0..count).map(|nth| [(bits >> nth & 1) as f32, -(nth as f32)]).collect();
                let ones = 2 * bits.count_ones() as usize;
                let expected = if ones == count { 0.5 } else { f32::from(ones > count) };
                assert_eq!(few.median(), [expected, (1.0 - count as f32) / 2.0], "{bits:b} of {count}");
            }
        }
    }
}
