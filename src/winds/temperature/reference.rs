//! The definition of the driving temperature, in plain float64. The other engines are tested against it.

use super::{MatchedBoxes, Problem};

/// The mean of the target's colder pixels, each weighted by its share of the forward leg's correlation.
/// The warm ones also correlate, but they are the ground or the gaps, not the cloud that moved.
///
/// Only the pixels that both boxes have count. It is the mean of those if none is cold in both frames.
pub fn measure(problem: &Problem, boxes: &MatchedBoxes) -> f32 {
    let side = problem.side;
    let [own, later] =
        [(problem.frames[0], boxes.own), (problem.frames[1], boxes.later)].map(|(frame, [left, top])| {
            let rows = (0..side).map(|y| &frame.row(usize::from(top) + y)[left.into()..][..side]);
            rows.flatten().map(|&value| f64::from(value)).collect::<Vec<f64>>()
        });
    let (own, later): (Vec<f64>, Vec<f64>) = own.into_iter().zip(later).filter(|(a, b)| !(a + b).is_nan()).unzip();
    let [own_mean, later_mean] = [&own, &later].map(|pixels| pixels.iter().sum::<f64>() / pixels.len() as f64);
    let (mut weights, mut moments) = (0.0, 0.0);
    for (&own, &later) in own
        .iter()
        .zip(&later)
        .filter(|&(&own, &later)| own < own_mean && later < later_mean)
    {
        let weight = (own_mean - own) * (later_mean - later);
        weights += weight;
        moments += weight * own;
    }
    (if weights > 0.0 { moments / weights } else { own_mean }) as f32
}
