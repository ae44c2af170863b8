//! Which of a study's trials are worth having, and which one to use.

use super::{Study, Trial};
use crate::base::statistics::three_figures;

/// Boxes that yield less than this have found nothing that chance would not.
const LEAST_YIELD: f64 = 0.05;
/// Yields this near the best are as good as it.
const YIELD_SLACK: f64 = 0.97;
/// And so are errors this near the least.
const ERROR_SLACK: f64 = 1.1;
/// Of otherwise equal trials, the one nearest to this percentage is recommended.
const USUAL_OVERLAP: f64 = 50.0;

fn has_tracked(trial: &Trial) -> bool {
    trial.yield_share >= LEAST_YIELD
}

fn beats(a: &Trial, b: &Trial) -> bool {
    a.yield_share >= b.yield_share && a.error() <= b.error() && a.step() <= b.step() && a.time_ms < b.time_ms
}

impl Study {
    /// Marks the best trade-offs, and recommends one trial, of those that take no more than `within_ms`.
    pub fn advise(&mut self, within_ms: Option<f64>) {
        let is_best = |trial: &Trial| has_tracked(trial) && !self.trials.iter().any(|other| beats(other, trial));
        let marks: Vec<bool> = self.trials.iter().map(is_best).collect();
        self.trials
            .iter_mut()
            .zip(marks)
            .for_each(|(trial, mark)| trial.is_best_trade_off = mark);
        self.within_ms = within_ms;
        let (recommended, reason) = recommend(&self.trials, within_ms).unzip();
        (self.recommended, self.reason) = (recommended, reason.unwrap_or_else(|| self.why_none()));
    }

    fn why_none(&self) -> String {
        let quickest = self
            .trials
            .iter()
            .filter(|trial| has_tracked(trial))
            .map(Trial::most_ms)
            .reduce(f64::min);
        match quickest.zip(self.within_ms) {
            Some((quickest, limit)) => format!(
                "Nothing can be recommended within {limit} ms: the quickest trial that tracked takes up to {} ms.",
                three_figures(quickest)
            ),
            None if self.trials.is_empty() => "No boxes can be recommended: no trial could run.".into(),
            None => {
                "No boxes can be recommended: none gave vectors for even 5 % of the targets. `track` says why.".into()
            }
        }
    }
}

/// With no limit, time only picks the vector length, so that the boxes advised are the same on every machine.
/// With one, what time is left goes on a smaller step.
fn recommend(trials: &[Trial], within_ms: Option<f64>) -> Option<(usize, String)> {
    let mut kept: Vec<(usize, &Trial)> = trials.iter().enumerate().collect();
    kept.retain(|(_, trial)| has_tracked(trial) && within_ms.is_none_or(|limit| trial.most_ms() <= limit));
    let best_yield = kept.iter().map(|(_, trial)| trial.yield_share).reduce(f64::max)?;
    kept.retain(|(_, trial)| trial.yield_share >= YIELD_SLACK * best_yield);
    let least_error = kept.iter().map(|(_, trial)| trial.error()).reduce(f64::min)?;
    kept.retain(|(_, trial)| trial.error() <= ERROR_SLACK * least_error);
    let rank = |trial: &Trial| match within_ms {
        Some(_) => [trial.sbox, trial.step(), trial.bbox],
        None => [trial.sbox, trial.bbox, (trial.overlap - USUAL_OVERLAP).abs() as usize],
    };
    let (place, trial) = kept
        .into_iter()
        .min_by(|(_, a), (_, b)| rank(a).cmp(&rank(b)).then(a.time_ms.total_cmp(&b.time_ms)))?;

    let opening = within_ms.map_or("Use".into(), |limit| format!("Within {limit} ms, use"));
    let error = trial.known_motion_error_px.map(|error| {
        format!(
            " and about the least error on known motion ({} px)",
            three_figures(error)
        )
    });
    let reason = format!(
        "{opening} a {} px target box, a {} px search box and {} % overlap ({}): the smallest boxes with nearly the \
         best yield ({:.0} % against {:.0} %){}, in {} ms.",
        trial.sbox,
        trial.bbox,
        trial.overlap,
        trial.flags(),
        100.0 * trial.yield_share,
        100.0 * best_yield,
        error.unwrap_or_default(),
        three_figures(trial.time_ms),
    );
    Some((place, reason))
}
