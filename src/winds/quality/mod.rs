//! The `quality` stage: the tests that give each target its status. They read no pixels, so thresholds change live.

pub mod centres;
pub mod checks;
pub mod index;
mod median;
mod test;
mod thresholds;

pub use test::{Bound, Test};
pub use thresholds::{Stillness, Thresholds};

use super::{Status, Winds};
use crate::base::batch::{Items, batches, flattened};
use crate::base::error::Result;
use crate::base::maybe::Maybe;
use crate::base::statistics::high_magnitude;
use crate::motion::Legs;
use crate::search::{Engine, Targets};
use crate::stage::{Columns, Inputs, Stage, TARGETS_AT_ONCE, bytes_of};
use index::QualityParts;
use median::{Median, Witnesses};
use rayon::prelude::*;
use test::{Measure, Reading};

pub struct Verdicts {
    pub statuses: Vec<Status>,
    pub medians: Vec<Median>,
    /// The spatial part of the quality index.
    spatial: Vec<f32>,
    pub stillness: Stillness,
    /// By status: of the targets, and of their second layers.
    pub counts: [usize; Status::ALL.len()],
    pub second_counts: [usize; Status::ALL.len()],
    /// The speed that nearly all accepted vectors are under, in m/s or else in pixels. The map's scale comes from it.
    pub high_speed: Option<f32>,
}

impl Verdicts {
    pub fn quality_parts(&self, winds: &Winds, target: usize) -> Option<QualityParts> {
        Some(QualityParts::new(
            winds.consistencies[target].agreement.get()?,
            self.spatial[target],
        ))
    }
}

impl Columns for Verdicts {
    fn bytes(&self) -> usize {
        bytes_of(&self.statuses) + bytes_of(&self.medians) + bytes_of(&self.spatial)
    }
}

/// One test of one target, as the inspector shows it.
#[derive(Debug, Clone, Copy)]
pub struct Check {
    pub label: &'static str,
    pub rejection: Status,
    pub bound: Bound,
    /// `None` if the test cannot be made.
    pub value: Option<f32>,
    /// `None` if it is off.
    pub limit: Option<f64>,
    pub fails: bool,
}

impl Stage for Thresholds {
    const NAME: &'static str = "quality";
    type Output = Verdicts;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Verdicts> {
        let (targets, winds): (&Targets, &Winds) = (inputs.get(), inputs.get());
        let legs: &Legs = inputs.get();
        let pressures = legs.layers.as_ref().and_then(|_| inputs.find());
        let (count, neighbours) = (
            legs.rows(),
            super::neighbourhood::Neighbourhood {
                targets,
                legs,
                winds,
                pressures,
            },
        );
        let if_trusted = |status: Status, value| {
            if matches!(status, Status::Ok | Status::Stationary) {
                value
            } else {
                Maybe::NONE
            }
        };

        let judge_alone = self.judge_alone(inputs);
        let alone = |target: usize| {
            let status = judge_alone(target);
            (status, if_trusted(status, winds.displacements[target]))
        };
        let (statuses, trusted): (Vec<_>, Vec<_>) = (0..count)
            .into_par_iter()
            .with_min_len(TARGETS_AT_ONCE)
            .map(alone)
            .unzip();

        let witnesses = Witnesses {
            all: &winds.displacements,
            trusted: &trusted,
        };
        let judge_median = self.judge_by(|measure| matches!(measure, Measure::MedianResidual));
        let by_median = |batch: Items| {
            let medians = Median::of(&batch, &neighbours, &witnesses);
            let statuses =
                batch.map(|lane, target| statuses[target].or_earlier(judge_median(medians[lane].residual.get())));
            (
                medians,
                (
                    statuses,
                    batch.map(|lane, target| if_trusted(statuses[lane], winds.winds[target])),
                ),
            )
        };
        let (medians, (statuses, trusted)) = batches(count).map(by_median).unzip();
        let (medians, statuses, trusted) = (
            flattened(medians, count),
            flattened(statuses, count),
            flattened(trusted, count),
        );

        let judge_index = self.judge_by(|measure| matches!(measure, Measure::QualityIndex));
        let by_index = |batch: Items| {
            let own = batch.columns(|target| winds.winds[target].or_nan());
            let spatial = index::spatial_agreement(&own, &neighbours.around::<{ index::NEIGHBOURS }>(&batch, &trusted));
            let statuses = batch.map(|lane, target| {
                let agreement = winds.consistencies[target].agreement.get();
                statuses[target].or_earlier(judge_index(
                    agreement.map(|parts| QualityParts::new(parts, spatial[lane]).index()),
                ))
            });
            let speed = |lane: usize, target| winds.speed_or_pixels(target).filter(|_| statuses[lane] == Status::Ok);
            (
                spatial,
                (
                    statuses,
                    batch.map(|lane, target| speed(lane, target).unwrap_or(f32::NAN)),
                ),
            )
        };
        let (spatial, (statuses, accepted_speeds)) = batches(count).map(by_index).unzip();
        let (spatial, statuses) = (flattened(spatial, count), flattened(statuses, count));

        let (firsts, seconds) = statuses.split_at(targets.count());
        let (counts, second_counts) = (tally(firsts), tally(seconds));
        let high_speed = high_magnitude(flattened(accepted_speeds, count));
        Ok(Verdicts {
            statuses,
            medians,
            spatial,
            stillness: self.stillness.clone(),
            counts,
            second_counts,
            high_speed,
        })
    }
}

fn tally(statuses: &[Status]) -> [usize; Status::ALL.len()] {
    let mut counts = [0; Status::ALL.len()];
    for run in statuses.chunk_by(|a, b| a == b) {
        counts[run[0] as usize] += run.len();
    }
    counts
}

impl Thresholds {
    /// The tests that are on, each with its status and its limit.
    fn active(&self) -> impl Iterator<Item = (Status, &'static Test, f64)> {
        Status::TESTS
            .iter()
            .filter_map(|(status, test)| Some((*status, test, self.limit(*status, test)?)))
    }

    /// By what was not found, and then by the tests that need no neighbours.
    fn judge_alone<'a>(&self, inputs: &Inputs<'a>) -> impl Fn(usize) -> Status + Sync + use<'a> {
        let (legs, winds): (&Legs, &Winds) = (inputs.get(), inputs.get());
        let with_gauge = |(status, test, limit): (Status, &Test, f64)| match test.measure {
            Measure::Own(gauge) => Some((status, test.bound, limit, gauge(inputs))),
            _ => None,
        };
        let tests: Vec<_> = self.active().filter_map(with_gauge).collect();
        move |target| {
            if legs.contrasts[target].get().is_none() || winds.is_off_earth(target) {
                return Status::MissingData;
            }
            if legs.of(target).count() < legs.count {
                return Status::NoTexture;
            }
            if winds.consistencies[target].has_leg_into_space {
                return Status::MissingData;
            }
            for (status, bound, limit, gauge) in &tests {
                if gauge(target).is_some_and(|reading| bound.is_broken_by(reading, *limit)) {
                    return *status;
                }
            }
            Status::Ok
        }
    }

    /// By the one test that takes its value from this stage's own measure.
    fn judge_by(&self, is_measure: fn(Measure) -> bool) -> impl Fn(Option<f32>) -> Status + Sync + use<> {
        let test = self.active().find(|(_, test, _)| is_measure(test.measure));
        move |value| match test.zip(value) {
            Some(((status, test, limit), value)) if test.bound.is_broken_by(value.into(), limit) => status,
            _ => Status::Ok,
        }
    }

    /// Every test of one target of a finished table, in the order of their statuses.
    pub fn checks(&self, inputs: &Inputs, target: usize) -> Vec<Check> {
        let (verdicts, winds): (&Verdicts, &Winds) = (inputs.get(), inputs.get());
        let check = |(status, test): &(Status, Test)| {
            let reading = match test.measure {
                Measure::Own(gauge) => gauge(inputs)(target),
                Measure::MedianResidual => verdicts.medians[target].residual.get().map(Reading::from),
                Measure::QualityIndex => verdicts.quality_parts(winds, target).map(|parts| parts.index().into()),
            };
            let limit = self.limit(*status, test);
            Check {
                label: test.label,
                rejection: *status,
                bound: test.bound,
                value: reading.map(|reading| reading.value),
                limit: limit.map(|limit| limit * reading.map_or(1.0, |reading| reading.slack)),
                fails: reading
                    .zip(limit)
                    .is_some_and(|(reading, limit)| test.bound.is_broken_by(reading, limit)),
            }
        };
        let is_in_use = |(status, test): &&(Status, Test)| {
            !matches!(test.limit, test::Limit::Setting { default: None, .. }) || self.limit(*status, test).is_some()
        };
        Status::TESTS.iter().filter(is_in_use).map(check).collect()
    }
}
