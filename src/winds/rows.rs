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
    tops: Option<&'a super::tops::Tops>,
    pressures: Option<&'a Pressures>,
    tracers: super::tracer::Tracers<'a>,
}

impl<'a> Rows<'a> {
    pub fn of(scene: &'a crate::image::scene::Scene, table: &'a Table) -> Self {
        Self {
            tracers: super::tracer::Tracers::of(&crate::stage::Inputs::new(scene, table)),
            tops: table.find(),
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

    /// Of the targets, whose numbers are those of their first layers' rows.
    pub fn count(&self) -> usize {
        self.targets.count()
    }

    pub fn is_ok(&self, target: usize) -> bool {
        self.verdicts.statuses[target] == Status::Ok
    }

    /// The rows of both layers.
    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.legs.rows()
    }

    pub fn accepted(self) -> impl Iterator<Item = usize> {
        self.all().filter(move |&row| self.is_ok(row))
    }

    pub fn position(&self, row: usize) -> [f64; 2] {
        self.legs.position(self.targets, row)
    }

    /// The rows of the targets round it that are in its layer.
    pub fn neighbours(&self, row: usize) -> Vec<usize> {
        let (
            Self {
                targets,
                legs,
                winds,
                pressures,
                ..
            },
            mut found,
        ) = (*self, Vec::new());
        super::neighbourhood::Neighbourhood {
            targets,
            legs,
            winds,
            pressures,
        }
        .visit(row, 1, |other| found.push(other));
        found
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
        Some(self.pressures?.rows[target]?.hpa)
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

    /// A target with both of its layers.
    pub fn vector(&self, target: usize) -> Vector {
        let second_layer = self.legs.rows_of(target).nth(1).map(|row| Box::new(self.row(row)));
        Vector {
            second_layer,
            ..self.row(target)
        }
    }

    /// One layer alone.
    pub fn row(&self, target: usize) -> Vector {
        let ([x, y], place) = (self.position(target), self.winds.places[target]);
        let pressure = self.pressures.and_then(|pressures| pressures.rows[target]);
        let model = self
            .pressures
            .and_then(|pressures| (*pressures.backgrounds.get(target)?)?.wind.get());
        let qi_parts = self.verdicts.quality_parts(self.winds, target);
        let of_whole_box = || self.temperatures?.0[target].get();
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
            qi_parts,
            qi_with_forecast: qi_parts.and_then(|parts| Some(parts.index_against(self.wind(target)?, model?))),
            model_u: model.map(|wind| wind[0]),
            model_v: model.map(|wind| wind[1]),
            temperature: self.tops.map_or_else(of_whole_box, |tops| Some(tops.0[target]?.kelvin)),
            pressure_error: pressure.map(|pressure| pressure.error),
            height_method: pressure.map(|pressure| pressure.method),
            height_at_limit: pressure.map(|pressure| pressure.is_at_limit),
            tracer: self.tracers.tracer(target),
            cloud_amount: self.tracers.cloud_amount(target).filter(|_| self.tracers.knows_cloud()),
            layer: self.legs.layers.as_ref().map(|_| 1 + u8::from(target >= self.count())),
            second_layer: None,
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
        let rival = (!self.legs.is_split(target)).then(|| self.matches.legs[leg].rivals(target).next());
        let runner_up = rival.flatten().map(|peak| {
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
