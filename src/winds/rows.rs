//! Reads a finished table a target at a time, as the [`Vector`] that the library and the exports give.

use super::height::Pressures;
use super::temperature::Temperatures;
use super::vector::RunnerUp;
use super::{Leg, Status, Vector, Verdicts, Winds};
use crate::base::plane::length;
use crate::motion::{Covariance, Intervals, Legs, Uncertainty};
use crate::search::{Direction, Matches, Targets};
use crate::stage::Table;

#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub targets: &'a Targets,
    pub legs: &'a Legs,
    pub winds: &'a Winds,
    pub verdicts: &'a Verdicts,
    intervals: &'a Intervals,
    matches: &'a Matches,
    temperatures: Option<&'a Temperatures>,
    pressures: Option<&'a Pressures>,
}

impl<'a> Rows<'a> {
    pub fn of(table: &'a Table) -> Self {
        Self {
            targets: table.get(),
            legs: table.get(),
            winds: table.get(),
            verdicts: table.get(),
            intervals: table.get(),
            matches: table.get(),
            temperatures: table.find(),
            pressures: table.find(),
        }
    }

    pub fn count(&self) -> usize {
        self.targets.count()
    }

    pub fn is_ok(&self, target: usize) -> bool {
        self.verdicts.statuses[target] == Status::Ok
    }

    pub fn accepted(self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(move |&target| self.is_ok(target))
    }

    /// Each is made as it is asked for, and none is kept.
    pub fn vectors(self) -> impl Iterator<Item = Vector> {
        (0..self.count()).map(move |target| self.vector(target))
    }

    pub fn displacement(&self, target: usize) -> Option<[f32; 2]> {
        self.winds.displacements[target].get()
    }

    pub fn wind(&self, target: usize) -> Option<[f32; 2]> {
        self.winds.winds[target].get()
    }

    pub fn pressure(&self, target: usize) -> Option<f32> {
        self.pressures?.0[target].get()
    }

    pub fn quality_index(&self, target: usize) -> Option<f32> {
        self.verdicts
            .quality_parts(self.winds, target)
            .map(|parts| parts.index())
    }

    pub fn is_stationary(&self, target: usize) -> Option<bool> {
        self.winds
            .pixels(target)
            .map(|pixels| pixels < self.verdicts.stillness.stationary_below as f32)
    }

    pub fn vector(&self, target: usize) -> Vector {
        let ([x, y], place) = (self.targets.centre(target), self.winds.places[target]);
        let apart = |pair: Option<[f32; 2]>| pair.map(<(f32, f32)>::from).unzip();
        let ((dx, dy), (u, v)) = (apart(self.displacement(target)), apart(self.wind(target)));
        let (lat, lon) = apart(place.lat_lon.get());
        Vector {
            x: x as f32,
            y: y as f32,
            status: self.verdicts.statuses[target],
            dx,
            dy,
            backward: self.leg(target, 0).filter(|_| self.legs.count > 1),
            forward: self.leg(target, self.legs.count - 1),
            lat,
            lon,
            u,
            v,
            speed: self.wind(target).map(length),
            direction: self.wind(target).map(blows_from),
            qi: self.quality_index(target),
            qi_parts: self.verdicts.quality_parts(self.winds, target),
            temperature: self.temperatures.and_then(|temperatures| temperatures.0[target].get()),
            pressure: self.pressure(target),
            uncertainty: self.uncertainty(target),
            contrast: self.legs.contrasts[target].get(),
            leg_difference: self.winds.consistencies[target].leg_difference.get(),
            zenith: place.zenith.get(),
            peak_ratio: self.legs.peak_ratio(target),
            median_residual: self.verdicts.medians[target].residual.get(),
            stationary: self.is_stationary(target),
        }
    }

    fn leg(&self, target: usize, leg: usize) -> Option<Leg> {
        let found = self.legs.found[target][leg]?;
        let runner_up = self.matches.legs[leg].rivals(target).next().map(|peak| {
            let [dx, dy] = Direction::of(leg, self.legs.count)
                .turn(peak.offset())
                .map(|pixels| pixels as i16);
            RunnerUp {
                dx,
                dy,
                score: peak.score,
            }
        });
        Some(Leg {
            dx: found.motion[0],
            dy: found.motion[1],
            score: found.score,
            runner_up,
            placed: found.placed,
        })
    }

    fn uncertainty(&self, target: usize) -> Option<Uncertainty> {
        let legs = self.legs.found[target].iter().zip(&self.intervals.to_mean);
        let of_legs =
            Covariance::of_mean(legs.filter_map(|(found, &factor)| Some((found.as_ref()?.covariance, factor))))?;
        let is_rigid = self.legs.of(target).any(|leg| !leg.is_refined());
        let spread = self.verdicts.medians[target].spread.get().filter(|_| is_rigid);
        Some(spread.map_or(of_legs, |spread| of_legs.sheared(spread)))
    }
}

/// In degrees clockwise from north. Calm is 0.
pub fn blows_from(wind @ [u, v]: [f32; 2]) -> f32 {
    if length(wind) > 0.0 {
        (u.atan2(v).to_degrees() + 180.0) % 360.0
    } else {
        0.0
    }
}
