//! Vectors as arrows or wind barbs, thinned so that they never crowd.

use super::{
    ColourBy, ColourMap, ColourScale, Glyph, Layer, MapStyle, Point, Rgba, Strokes, View, faded, round_end, round_up,
    short,
};
use crate::base::plane::length;
use crate::base::units::Unit;
use crate::pipeline::Tracking;
use crate::winds::Rows;

pub const REJECTED: Rgba = [255, 90, 200, 255];
const UNKNOWN: Rgba = [200, 200, 200, 255];
/// Keeps a mark legible on white cloud.
const HALO: Rgba = [0, 0, 0, 150];
const PRESSURES_HPA: [f32; 2] = [1000.0, 200.0];
/// Of a measure that runs up to 1. Vectors below it are seldom accepted.
const GOOD_HALF: [f32; 2] = [0.5, 1.0];
const METRES_PER_SECOND_TO_KNOTS: f32 = 3600.0 / 1852.0;

/// Of one target.
type Measure = fn(&Rows, usize) -> Option<f32>;

/// How one result's vectors are drawn. It does not depend on the view.
#[derive(Debug, Clone)]
pub struct Glyphs {
    pub glyph: Glyph,
    pub scale: ColourScale,
    /// Whether an arrow's length leaves out how far apart the targets are, so that two results can share a key.
    pub has_one_length: bool,
    opacity: f32,
    pub rejected_opacity: f32,
    colour_of: Measure,
    /// From what `colour_of` gives to the scale's units.
    colour_factor: f32,
    /// The speed of a full-length arrow, in `speed_unit`.
    top_speed: f32,
    speed_unit: Unit,
    band: super::Band,
}

fn along(from: Point, [x, y]: Point, ahead: f32, right: f32) -> Point {
    [from[0] + x * ahead - y * right, from[1] + y * ahead + x * right]
}

impl Glyphs {
    /// What the result cannot show (barbs without m/s, height without kelvin) falls back to arrows and speed.
    pub fn of(tracking: &Tracking, style: &MapStyle) -> Self {
        let (rows, has_winds) = (tracking.rows(), tracking.scales().has_winds());
        let speed_unit = tracking.speed_unit();
        let top_speed = round_end(rows.verdicts.high_speed.map(|speed| speed * speed_unit.per_base as f32));
        let mut colour_factor = 1.0;
        let is_known = |measure: Measure| rows.accepted().any(|target| measure(&rows, target).is_some());
        let (pressure, quality): (Measure, Measure) = (|rows, at| rows.pressure(at), |rows, at| rows.quality_index(at));
        let (colour_of, title, range): (Measure, String, _) = match style.colour_by {
            ColourBy::Height if is_known(pressure) => (pressure, "Pressure, hPa".into(), PRESSURES_HPA),
            ColourBy::Quality if is_known(quality) => (quality, "Quality index".into(), GOOD_HALF),
            ColourBy::Score => (|rows, at| rows.legs.score(at), "Vector's score".into(), GOOD_HALF),
            _ => {
                colour_factor = speed_unit.per_base as f32;
                (
                    |rows, at| rows.winds.speed_or_pixels(at),
                    format!("Speed, {}", speed_unit.name),
                    [0.0, top_speed],
                )
            }
        };
        let glyph = if style.glyph == Glyph::Barbs && !has_winds {
            Glyph::Arrows
        } else {
            style.glyph
        };
        let scale = ColourScale {
            title,
            map: ColourMap::Vivid,
            range,
        };
        Self {
            glyph,
            scale: style.ranged(Layer::Vectors, scale),
            has_one_length: false,
            opacity: style.opacity(Layer::Vectors),
            rejected_opacity: style.opacity(Layer::Rejected),
            colour_of,
            colour_factor,
            top_speed,
            speed_unit,
            band: style.band,
        }
    }

    /// Every how many targets one is drawn, and the length of the longest arrow. `unit` scales all sizes.
    fn spacing(&self, tracking: &Tracking, view: &View, unit: f32) -> (usize, f32) {
        let least = unit * if self.glyph == Glyph::Barbs { 30.0 } else { 16.0 };
        let between = (tracking.targets().lattice.step as f64 * view.zoom) as f32;
        let every = (least / between).ceil().max(1.0);
        let apart = if self.has_one_length { least } else { every * between };
        (every as usize, (1.45 * apart).min(64.0 * unit))
    }

    /// Says so, if only some of the vectors are drawn.
    pub fn thinning(&self, tracking: &Tracking, view: &View, unit: f32) -> Option<String> {
        let (every, _) = self.spacing(tracking, view, unit);
        (every > 1 && self.glyph != Glyph::None)
            .then(|| format!("Vectors are thinned to one in {every} along each axis."))
    }

    pub fn draw(&self, canvas: &mut dyn Strokes, tracking: &Tracking, view: &View, unit: f32) {
        let (rows, (every, longest)) = (tracking.rows(), self.spacing(tracking, view, unit));
        let grid = rows.targets.lattice;
        let first = grid.origin.map(|start| start as f64 + rows.targets.spec.half_box());
        let in_sight = |axis: usize, count: usize| {
            let [low, high] = view
                .visible()
                .map(|corner| ((corner[axis] - first[axis]) / (grid.step * every) as f64) as usize);
            (low.saturating_sub(2) * every..count.min((high + 3) * every)).step_by(every)
        };
        let shown = in_sight(1, grid.rows)
            .flat_map(|row| in_sight(0, grid.columns).map(move |column| row * grid.columns + column));
        let shown = shown
            .filter_map(|cell| rows.targets.in_cell(cell))
            .flat_map(|target| self.band.rows_of(&rows, target));
        let colour_of = self.scale.table();
        for target in shown.filter(|&target| if rows.is_ok(target) { self.opacity } else { self.rejected_opacity } > 0.0) {
            let at = view.screen_from_image(rows.position(target));
            let colour = if rows.is_ok(target) {
                let known = (self.colour_of)(&rows, target).and_then(|value| colour_of(value * self.colour_factor));
                faded(known.unwrap_or(UNKNOWN), self.opacity)
            } else {
                faded(REJECTED, self.rejected_opacity)
            };
            let is_southern = rows.winds.places[target]
                .lat_lon
                .get()
                .is_some_and(|[lat, _]| lat < 0.0);
            let Some((speed, [dx, dy])) = rows.winds.speed_or_pixels(target).zip(rows.displacement(target)) else {
                cross(canvas, at, unit, colour);
                continue;
            };
            let drawn = view
                .orientation
                .apply([dx.into(), dy.into()])
                .map(|pixels| pixels as f32);
            let heading = if length(drawn) > 0.0 {
                drawn.map(|part| part / length(drawn))
            } else {
                [1.0, 0.0]
            };
            match self.glyph {
                Glyph::Arrows => arrow(
                    canvas,
                    at,
                    heading,
                    longest * (speed * self.speed_unit.per_base as f32 / self.top_speed).min(1.5),
                    unit,
                    colour,
                ),
                Glyph::Barbs => barb(canvas, at, heading, speed, is_southern, unit, colour),
                Glyph::None => cross(canvas, at, unit, colour),
            }
        }
    }

    /// Draws a sample glyph from `at`, and returns its caption.
    pub fn draw_key(
        &self,
        canvas: &mut dyn Strokes,
        tracking: &Tracking,
        view: &View,
        at: Point,
        unit: f32,
        colour: Rgba,
    ) -> String {
        if self.glyph == Glyph::Barbs {
            barb(
                canvas,
                [at[0] + 24.0 * unit, at[1] + 4.0 * unit],
                [1.0, 0.0],
                65.0 / METRES_PER_SECOND_TO_KNOTS,
                false,
                unit,
                colour,
            );
            return "50+10+5 kt".into();
        }
        let speed = round_up(self.top_speed / 2.5);
        let length = self.spacing(tracking, view, unit).1 * speed / self.top_speed;
        arrow(canvas, [at[0] + length / 2.0, at[1]], [1.0, 0.0], length, unit, colour);
        format!("{} {}", short(speed), self.speed_unit.name)
    }
}

/// As faint as the mark that it lies under.
fn halo(colour: Rgba) -> Rgba {
    faded(HALO, f32::from(colour[3]) / 255.0)
}

fn cross(canvas: &mut dyn Strokes, at: Point, unit: f32, colour: Rgba) {
    for heading in [[1.0, 1.0], [1.0, -1.0]] {
        canvas.line(
            &[
                along(at, heading, -2.0 * unit, 0.0),
                along(at, heading, 2.0 * unit, 0.0),
            ],
            unit,
            colour,
        );
    }
}

/// Centred on its target. One too short to have a direction is a dot.
fn arrow(canvas: &mut dyn Strokes, at: Point, heading: Point, length: f32, unit: f32, colour: Rgba) {
    let head = (0.45 * length + unit).min(6.0 * unit);
    for (grown, colour) in [(0.7 * unit, halo(colour)), (0.0, colour)] {
        let point = |ahead: f32, right: f32| along(at, heading, ahead, right);
        if length < 1.5 * unit {
            canvas.line(
                &[point(-unit - grown, 0.0), point(unit + grown, 0.0)],
                2.0 * (unit + grown),
                colour,
            );
            continue;
        }
        let (neck, half_width) = (length / 2.0 - head, 0.45 * head + 1.4 * grown);
        canvas.line(
            &[point(-length / 2.0 - grown, 0.0), point(neck + 0.5 * unit, 0.0)],
            1.4 * unit + 2.0 * grown,
            colour,
        );
        canvas.triangle(
            [
                point(length / 2.0 + 2.0 * grown, 0.0),
                point(neck - grown, half_width),
                point(neck - grown, -half_width),
            ],
            colour,
        );
    }
}

/// The staff points upwind, and the feathers towards low pressure: a pennant is 50 knots, a feather 10, a half 5.
fn barb(canvas: &mut dyn Strokes, at: Point, heading: Point, speed: f32, is_southern: bool, unit: f32, colour: Rgba) {
    let fives = ((speed * METRES_PER_SECOND_TO_KNOTS / 5.0).round() as usize).min(59);
    let side = if is_southern { -1.0 } else { 1.0 };
    let point = |upwind: f32, out: f32| along(at, heading.map(|part| -part), upwind * unit, side * out * unit);
    for (width, colour) in [(2.6 * unit, halo(colour)), (1.2 * unit, colour)] {
        if fives == 0 {
            let ring: Vec<Point> = (0..=12)
                .map(|n| (n as f32 * std::f32::consts::TAU / 12.0).sin_cos())
                .map(|(x, y)| point(3.0 * x, 3.0 * y))
                .collect();
            canvas.line(&ring, width, colour);
            continue;
        }
        canvas.line(&[at, point(22.0, 0.0)], width, colour);
        // A lone half feather is set in from the end, to tell it from a whole one.
        let mut place = if fives == 1 { 18.5 } else { 22.0 };
        for _ in 0..fives / 10 {
            canvas.triangle([point(place, 0.0), point(place, 9.0), point(place - 4.5, 0.0)], colour);
            place -= 5.5;
        }
        for share in std::iter::repeat_n(1.0, fives % 10 / 2).chain((fives % 2 == 1).then_some(0.5)) {
            canvas.line(
                &[point(place, 0.0), point(place + 3.0 * share, 9.0 * share)],
                width,
                colour,
            );
            place -= 3.2;
        }
    }
}
