//! BUFR's compressed data: each element once, with a least value and what every subset adds to it.

/// A row of the WMO's table B.
#[derive(Clone, Copy)]
pub struct Element {
    pub bits: u32,
    /// A value is multiplied by ten to this power, and stored less the reference.
    pub scale: i32,
    pub reference: i64,
}

/// Of the field that says how wide the additions are.
const WIDTH_BITS: u32 = 6;

#[derive(Default)]
pub struct Bits {
    pub bytes: Vec<u8>,
    count: usize,
}

/// It stands for a missing value.
fn all_ones(bits: u32) -> u64 {
    (1 << bits) - 1
}

impl Bits {
    fn push(&mut self, value: u64, bits: u32) {
        for place in (0..bits).rev() {
            if self.count.is_multiple_of(8) {
                self.bytes.push(0);
            }
            self.bytes[self.count / 8] |= (((value >> place) & 1) as u8) << (7 - self.count % 8);
            self.count += 1;
        }
    }

    /// The same in every subset.
    pub fn text(&mut self, text: &str, letters: usize) {
        text.bytes()
            .chain(std::iter::repeat(b' '))
            .take(letters)
            .for_each(|letter| self.push(letter.into(), 8));
        self.push(0, WIDTH_BITS);
    }

    /// One value for each subset, or one for them all. A value that the element cannot hold is missing.
    pub fn numbers(&mut self, element: Element, values: impl IntoIterator<Item = Option<f64>>) {
        let coded = |value: f64| {
            let scaled = Some((value * 10f64.powi(element.scale)).round()).filter(|scaled| scaled.is_finite())?;
            u64::try_from((scaled as i64).checked_sub(element.reference)?)
                .ok()
                .filter(|&coded| coded < all_ones(element.bits))
        };
        let values: Vec<Option<u64>> = values.into_iter().map(|value| value.and_then(coded)).collect();
        let (least, most) = (values.iter().flatten().min(), values.iter().flatten().max());
        self.push(least.copied().unwrap_or(all_ones(element.bits)), element.bits);
        let Some((least, most)) = least
            .zip(most)
            .filter(|_| values.iter().any(|value| *value != values[0]))
        else {
            return self.push(0, WIDTH_BITS);
        };
        let width = (most - least + 1).ilog2() + 1;
        self.push(width.into(), WIDTH_BITS);
        values
            .iter()
            .for_each(|value| self.push(value.map_or(all_ones(width), |value| value - least), width));
    }
}
