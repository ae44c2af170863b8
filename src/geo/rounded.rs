//! Coordinates that were rounded to a few decimals. Their steps then jump about, and the winds would jump with them.

const MOST_DECIMALS: i32 = 5;
/// They are evened over so many pixels that rounding leaves about this share of error in a step.
const ERROR_SHARE: f64 = 0.005;
/// A line through fewer would fit an axis that is truly uneven.
const SHORTEST: usize = 8;

/// The last decimal place that any of them has, if it is one of the first few.
pub fn last_place(values: &[f64]) -> Option<f64> {
    let holds_all = |place: &f64| {
        let is_multiple = |value: &f64| {
            // They may have been stored in 32 bits.
            let slack = (f64::from(f32::EPSILON) * value.abs()).min(place / 20.0);
            (value - (value / place).round() * place).abs() <= slack
        };
        values.iter().all(is_multiple)
    };
    (0..=MOST_DECIMALS)
        .map(|decimals| 10f64.powi(-decimals))
        .find(holds_all)
}

/// Each from a line through those round it. `None` if they need none, or that would move one by more than rounding can have.
pub fn evened(values: &[f64], last_place: f64) -> Option<Vec<f64>> {
    let step = (values.last()? - values.first()?).abs() / (values.len() - 1) as f64;
    let longest = (last_place / step / ERROR_SHARE).min(values.len() as f64) as usize;
    let by_lines_of = |length: usize| {
        let even = |nth: usize| {
            let start = nth.saturating_sub(length / 2).min(values.len() - length);
            let even = on_line_through(&values[start..start + length], nth - start);
            ((even - values[nth]).abs() < 0.75 * last_place).then_some(even)
        };
        (0..values.len()).map(even).collect()
    };
    // An axis that bends, as Mercator's latitudes do, takes shorter ones.
    let lengths = std::iter::successors(Some(longest), |length| Some(length / 2));
    lengths.take_while(|&length| length >= SHORTEST).find_map(by_lines_of)
}

/// At the `nth`, by least squares.
fn on_line_through(values: &[f64], nth: usize) -> f64 {
    let count = values.len() as f64;
    let (middle, mean) = ((count - 1.0) / 2.0, values.iter().sum::<f64>() / count);
    let moment: f64 = (values.iter().enumerate())
        .map(|(at, value)| (at as f64 - middle) * (value - mean))
        .sum();
    mean + moment / (count * (count * count - 1.0) / 12.0) * (nth as f64 - middle)
}
