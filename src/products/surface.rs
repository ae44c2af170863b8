//! One target's whole correlation in each leg, in float64.

use crate::pipeline::Tracking;
use crate::search::{Direction, Search, exact, reference};

/// Every position here is an offset into the frame searched.
pub struct Surface {
    pub direction: Direction,
    /// That of the middle score: zero, or the answer if that lies beyond the plain search.
    pub centre: [isize; 2],
    pub span: usize,
    pub scores: Vec<f64>,
    /// The leg's result and its score, after any refinement.
    pub answer: Option<([f32; 2], f32)>,
    /// The highest local maxima, from the best down.
    pub candidates: Vec<([f32; 2], f32)>,
}

impl Surface {
    pub fn of_each_leg(tracking: &Tracking, target: usize) -> Vec<Self> {
        let search = Search {
            grid: tracking.targets().cover(&[target]),
            ..tracking.search()
        };
        let surface = |leg: usize| {
            let (direction, span) = (search.direction(leg), search.spec.span());
            let answer =
                tracking.rows().legs.found[target][leg].map(|found| (direction.turn(found.motion), found.score));
            let offset = answer.map_or([0; 2], |(offset, _)| offset.map(|pixels| pixels.round() as isize));
            let is_beyond = offset.iter().any(|pixels| pixels.unsigned_abs() > search.spec.reach());
            let centre = if is_beyond { offset } else { [0; 2] };
            let scores = exact::surface(
                &Search {
                    centres: [centre; 2],
                    ..search.clone()
                },
                0,
                leg,
            );
            let peaks = reference::peaks(&scores, span)
                .into_iter()
                .flat_map(|found| [found.best].into_iter().chain(found.rivals()));
            let candidates =
                peaks.map(|peak| ([0, 1].map(|axis| peak.offset()[axis] + centre[axis] as f32), peak.score));
            Self {
                direction,
                centre,
                span,
                answer,
                candidates: candidates.collect(),
                scores,
            }
        };
        (0..search.others.len()).map(surface).collect()
    }

    pub fn title(&self) -> String {
        match self.answer {
            Some((_, score)) => format!("{:?}, {score:.3}", self.direction),
            None => format!("{:?}: no match", self.direction),
        }
    }

    /// The scores along dx (axis 0) or dy through the highest, each with its distance from that.
    pub fn cut(&self, axis: usize) -> Vec<[f64; 2]> {
        let Some((best, _)) = self.candidates.first() else {
            return Vec::new();
        };
        let peak = [0, 1].map(|axis| (best[axis] as isize - self.centre[axis] + self.span as isize / 2) as usize);
        let at = |n: usize| {
            let [x, y] = if axis == 0 { [n, peak[1]] } else { [peak[0], n] };
            [n as f64 - peak[axis] as f64, self.scores[y * self.span + x]]
        };
        (0..self.span).map(at).filter(|[_, score]| score.is_finite()).collect()
    }
}
