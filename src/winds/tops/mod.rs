//! The `tops` stage: each layer's temperature from the pixels that drove it, with thin cloud corrected by water vapour.
//! It takes the place of the `temperature` stage wherever boxes are split or there is such a channel.

mod intercept;
mod pooling;

use crate::base::eight::{Eight, LANES, widely};
use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::base::named::named;
use crate::base::plane::length;
use crate::base::ranks::Few;
use crate::image::channel::Channel;
use crate::image::scene::Scene;
use crate::motion::{Footprint, Legs, Screened};
use crate::search::{Direction, Engine, Targets};
use crate::sky::{Radiances, Sky, channel_of};
use crate::stage::{Columns, Inputs, Stage, TARGETS_AT_ONCE, Table, bytes_of};

use rayon::prelude::*;

/// Quantiles of the drivers' temperatures. The warmer ones are the cloud's edges and the gaps beside them, and the
/// very coldest may lie under another cloud.
const SHARES: [f32; 4] = [0.02, 0.1, 0.25, 0.4];
/// An opaque cloud's pixels gather at one temperature. Past this spread they do not, and the coldest are the truest.
const PLATEAU_K: [f32; 2] = [2.0, 6.0];
const LEAST_ERROR_K: f32 = 0.3;
/// The quantiles are of no more than so many of the drivers, and the change of half as many.
const PIXELS_RANKED: usize = 48;
/// Where a layer has this many drivers, every second one of every second row is enough.
const MANY_DRIVERS: u32 = 160;
/// A layer with fewer drivers than this that are clear of higher cloud takes its temperature from its neighbours.
const LEAST_UNVEILED: usize = 8;
const VEILED_ERROR_K: f32 = 15.0;
/// Fewer say nothing of how a layer's height has changed.
const LEAST_CHANGES: usize = 8;

named! {
    pub enum HeightMethod {
        /// The brightness temperature of an infrared window, as if the cloud were opaque
        Window = "window",
        /// That of a water-vapour channel
        WaterVapour = "water_vapour",
        /// Where the line of the two channels' radiances meets that of opaque cloud
        Intercept = "intercept",
        /// Under a low inversion of the model's
        Inversion = "inversion",
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Top {
    pub kelvin: f32,
    /// A standard deviation.
    pub error: f32,
    pub method: HeightMethod,
    /// The median of how much warmer the drivers are in the last frame than in the first. NaN if that is not known.
    pub change: f32,
    /// The root mean square of the difference between a driver and the pixels beside and below it.
    pub gradient: f32,
}

/// By row.
pub struct Tops(pub Vec<Option<Top>>);

impl Columns for Tops {
    fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CloudTops;

impl Parameters for CloudTops {}

pub fn are_measured(table: &Table) -> bool {
    table.get::<Legs>().layers.is_some() || table.find::<Sky>().is_some_and(|sky| sky.radiances.is_some())
}

impl Stage for CloudTops {
    const NAME: &'static str = "tops";
    type Output = Tops;

    fn is_idle(&self, scene: &Scene) -> bool {
        !scene.middle().metadata.is_kelvin()
    }

    fn is_needless(&self, table: &Table) -> bool {
        !are_measured(table)
    }

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Tops> {
        let (targets, legs): (&Targets, &Legs) = (inputs.get(), inputs.get());
        let gauge = Gauge {
            targets,
            legs,
            footprint: Footprint::new(targets.spec.target_box, inputs.scene.middle().size()),
            frames: inputs
                .get::<Screened>()
                .frames(inputs.scene)
                .iter()
                .map(|frame| frame.values())
                .collect(),
            radiances: inputs.find::<Sky>().and_then(|sky| sky.radiances.as_ref()),
            own_method: if channel_of(inputs) == Channel::WaterVapour {
                HeightMethod::WaterVapour
            } else {
                HeightMethod::Window
            },
        };
        let rows = (0..legs.rows()).into_par_iter().with_min_len(TARGETS_AT_ONCE);
        let alone: Vec<_> = rows
            .map_init(Room::default, |room, row| {
                widely(
                    #[inline(always)]
                    || gauge.measure(row, room),
                )
            })
            .collect();
        Ok(Tops(pooling::pooled(&alone, targets, legs)))
    }
}

struct Gauge<'a> {
    targets: &'a Targets,
    legs: &'a Legs,
    footprint: Footprint,
    frames: Vec<&'a [f32]>,
    radiances: Option<&'a Radiances>,
    own_method: HeightMethod,
}

#[derive(Default)]
struct Room {
    drivers: Vec<u8>,
    /// Of a sample of the drivers, among the frame's pixels.
    places: Vec<usize>,
    few: Few,
}

/// One row's drivers, and where they went.
struct Pixels<'a> {
    footprint: &'a Footprint,
    corner: [usize; 2],
    drivers: &'a [u8],
    /// Into the frames that the first and the last leg search.
    offsets: [[f32; 2]; 2],
}

impl Gauge<'_> {
    #[inline(always)]
    fn measure(&self, row: usize, room: &mut Room) -> Option<Top> {
        let (legs, middle) = (self.legs.count, self.frames[self.frames.len() - 2]);
        let offset = |leg: usize| Some(Direction::of(leg, legs).turn(self.legs.motion(row, leg).get()?));
        let (corner, offsets) = (
            self.targets.corner(self.legs.target_of(row)),
            [offset(0)?, offset(legs - 1)?],
        );
        let drivers = match &self.legs.layers {
            Some(layers) => layers.drivers(row),
            None => {
                room.drivers.resize(self.footprint.runs(), 0);
                self.footprint.colder_pixels(middle, corner, &mut room.drivers);
                &room.drivers
            }
        };
        let pixels = Pixels {
            footprint: &self.footprint,
            corner,
            drivers,
            offsets,
        };
        let (start, moves) = (self.footprint.start(corner), pixels.moves(legs));
        let last = self.frames[self.frames.len() - 1];
        for (frame, by) in [(self.frames[0], moves[0]), (middle, 0), (last, moves[1])] {
            self.footprint.fetch_ahead(frame, start.wrapping_add_signed(by));
        }
        pixels.list(&mut room.places);
        let thin = self
            .radiances
            .and_then(|radiances| Some((intercept::Line::of(&pixels, radiances)?, radiances)));
        let mut is_veiled = false;
        let veils = self
            .radiances
            .filter(|_| thin.is_none())
            .map(|radiances| &radiances.veiled[..]);
        if let Some([.., veiled, _]) = veils {
            is_veiled = room.places.iter().filter(|&&place| !veiled[place]).count() < LEAST_UNVEILED;
            room.places.retain(|&place| is_veiled || !veiled[place]);
        }
        let sample = room
            .places
            .iter()
            .copied()
            .step_by(room.places.len().div_ceil(PIXELS_RANKED).max(1));
        let few = &mut room.few;
        few.rank(sample.clone().map(|place| (middle[place], 1.0)));
        if few.count() == 0 {
            return None;
        }
        let [coldest, low, usual, high] = SHARES.map(
            #[inline(always)]
            |share| few.quantile(share),
        );
        let thinness = ((high - low - PLATEAU_K[0]) / (PLATEAU_K[1] - PLATEAU_K[0])).clamp(0.0, 1.0);
        let spread = (high - low) / 2.0 * if self.radiances.is_some() { 1.0 } else { 1.0 + thinness };
        let changes = sample
            .step_by(2)
            .map(|place| change(&self.frames, veils, moves.map(|by| place.wrapping_add_signed(by))));
        few.rank(changes.map(|change| (change, 1.0)));
        let opaque = Top {
            kelvin: usual + thinness * (coldest - usual),
            error: length([spread, if is_veiled { VEILED_ERROR_K } else { LEAST_ERROR_K }]),
            method: self.own_method,
            change: if few.count() >= LEAST_CHANGES {
                few.quantile(0.5)
            } else {
                f32::NAN
            },
            gradient: pixels.gradient(middle),
        };
        Some(thin.map_or(opaque, |(line, radiances)| line.corrected(opaque, radiances)))
    }
}

/// From a pixel of the first frame to one of the last. NaN if either is under a veil.
#[inline(always)]
fn change(frames: &[&[f32]], veils: Option<&[Vec<bool>]>, [from, to]: [usize; 2]) -> f32 {
    let at = |frame: usize, place: usize| {
        let is_clear = |_: &f32| veils.is_none_or(|veils| !veils[frame][place]);
        frames[frame].get(place).copied().filter(is_clear).unwrap_or(f32::NAN)
    };
    at(frames.len() - 1, to) - at(0, from)
}

impl Pixels<'_> {
    #[inline(always)]
    fn list(&self, places: &mut Vec<usize>) {
        let count: u32 = self.drivers.iter().map(|bits| bits.count_ones()).sum();
        self.footprint
            .list_alternate(self.drivers, count < MANY_DRIVERS, places);
        let start = self.footprint.start(self.corner);
        places.iter_mut().for_each(|place| *place += start);
    }

    /// Among the frames' pixels, from a driver to the nearest to it in the first frame and in the last.
    #[inline(always)]
    fn moves(&self, legs: usize) -> [isize; 2] {
        let earlier = if legs == 2 { self.offsets[0] } else { [0.0; 2] };
        [earlier, self.offsets[1]]
            .map(|[x, y]| y.round() as isize * self.footprint.width() as isize + x.round() as isize)
    }

    #[inline(always)]
    fn gradient(&self, frame: &[f32]) -> f32 {
        let (start, width) = (self.footprint.start(self.corner), self.footprint.width());
        let (mut sum, mut count) = (Eight::ZERO, Eight::ZERO);
        let Footprint { side, runs_a_row, .. } = *self.footprint;
        for run in 0..runs_a_row {
            let mut at = start + run * LANES;
            let mut own = Eight::load(frame, at);
            // The box's last row may be the frame's.
            for y in 0..side - 1 {
                let (beside, below) = (Eight::load(frame, at + 1), Eight::load(frame, at + width));
                let squares = (beside - own) * (beside - own) + (below - own) * (below - own);
                let weight = squares.with(Eight::of_bits(self.drivers[y * runs_a_row + run]), |squares, weight| {
                    if squares.is_nan() { 0.0 } else { weight }
                });
                (sum, count) = (sum + squares.only(weight), count + weight);
                (at, own) = (at + width, below);
            }
        }
        (sum.sum() / count.sum() / 2.0).sqrt()
    }
}
