//! The pressure at which a column's wind is most like one of ours, after Salonen and others (2015).

use crate::base::plane::distance;

/// The fit counts if it is this good, and clearly better than at every level beyond a band round it.
const MOST_DIFFERENCE: f32 = 4.0;
const CLEARLY_WORSE: f32 = 2.0;
const BAND_HPA: f32 = 100.0;
const HIGHEST_HPA: f32 = 100.0;

/// `levels` are pressures and winds, in order. Between two of them the wind is linear in the logarithm of pressure.
pub fn best_fit(ours: [f32; 2], levels: &[(f32, [f32; 2])]) -> Option<f32> {
    let levels: Vec<_> = levels.iter().copied().filter(|level| level.0 >= HIGHEST_HPA).collect();
    let nearest_between = |pair: &[(f32, [f32; 2])]| {
        let ((below, from), (above, to)) = (pair[0], pair[1]);
        let along = (ours[0] - from[0]) * (to[0] - from[0]) + (ours[1] - from[1]) * (to[1] - from[1]);
        let share = (along / distance(from, to).powi(2).max(f32::EPSILON)).clamp(0.0, 1.0);
        let wind = [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]));
        (below * (above / below).powf(share), distance(ours, wind))
    };
    let (hpa, least) = levels
        .windows(2)
        .map(nearest_between)
        .min_by(|a, b| a.1.total_cmp(&b.1))?;
    let mut beyond = levels.iter().filter(|level| (level.0 - hpa).abs() > BAND_HPA);
    (least <= MOST_DIFFERENCE && beyond.all(|level| distance(ours, level.1) > least + CLEARLY_WORSE)).then_some(hpa)
}

#[cfg(test)]
mod tests {
    use super::best_fit;

    #[test]
    fn it_lies_between_levels_and_only_where_the_wind_changes() {
        let sheared = [(900.0, [0.0, 0.0]), (400.0, [20.0, 0.0]), (200.0, [40.0, 0.0])];
        assert_eq!(best_fit([10.0, 1.0], &sheared).map(f32::round), Some(600.0));
        assert_eq!(best_fit([10.0, 5.0], &sheared), None);
        assert_eq!(best_fit([10.0, 0.0], &sheared.map(|(hpa, _)| (hpa, [10.0, 0.0]))), None);
    }
}
