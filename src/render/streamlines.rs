//! The dense field as evenly spaced lines that follow it, faint where it is only filled in.

use super::{Point, Rgba, Strokes, View, faded};
use crate::base::plane::length;
use crate::motion::field::DenseField;
use crate::pipeline::Tracking;

const INK: Rgba = [120, 235, 255, 255];
const HALO: Rgba = [0, 0, 0, 130];
const FILLED_OPACITY: f32 = 0.35;
/// On the screen: the side of the squares that each hold one line at most, a step, and the head of an arrow.
const SPACING: f32 = 12.0;
const STEP: f32 = 3.0;
const HEAD: f32 = 5.0;
/// In steps.
const SHORTEST: usize = 12;
const LONGEST_EACH_WAY: usize = 120;
const BETWEEN_HEADS: usize = 30;
/// Slower than this, in pixels an interval, a direction is only noise.
const STILL_PX: f32 = 0.05;

pub const STREAMLINE_CAPTION: &str = "Streamlines are faint where the motion is only filled in.";

struct Tracer<'a, Covers> {
    field: &'a DenseField,
    covers: Covers,
    view: &'a View,
    /// These two are in the image's pixels. The squares are the image's, so that a pan moves the lines with it.
    step: f32,
    spacing: f32,
    /// The squares that hold a line.
    taken: std::collections::HashSet<[i32; 2]>,
}

impl<Covers: Fn([usize; 2]) -> bool> Tracer<'_, Covers> {
    fn heading(&self, at: [f32; 2]) -> Option<[f32; 2]> {
        let is_shown =
            at[0] >= 0.0 && at[1] >= 0.0 && self.view.shows(self.view.screen_from_image(at.map(f64::from)), 0.0);
        let motion = (is_shown && (self.covers)(at.map(|it| it.round() as usize))).then(|| self.field.at(at))?;
        (length(motion) > STILL_PX).then(|| motion.map(|pixels| pixels / length(motion)))
    }

    fn square(&self, at: [f32; 2]) -> [i32; 2] {
        at.map(|pixels| (pixels / self.spacing) as i32)
    }

    /// By the midpoint rule, until it meets another line.
    fn half(&self, start: [f32; 2], way: f32) -> impl Iterator<Item = [f32; 2]> {
        let moved = move |from: [f32; 2], by: [f32; 2], steps: f32| {
            [0, 1].map(|axis| from[axis] + way * steps * self.step * by[axis])
        };
        let next = move |&at: &[f32; 2]| Some(moved(at, self.heading(moved(at, self.heading(at)?, 0.5))?, 1.0));
        let is_free = |at: &[f32; 2]| !self.taken.contains(&self.square(*at));
        std::iter::successors(Some(start), next)
            .take(LONGEST_EACH_WAY)
            .take_while(is_free)
    }

    fn line_through(&mut self, start: [f32; 2]) -> Option<Vec<[f32; 2]>> {
        let mut line: Vec<_> = self.half(start, -1.0).skip(1).collect();
        line.reverse();
        line.extend(self.half(start, 1.0));
        (line.len() >= SHORTEST).then(|| {
            let squares: Vec<_> = line.iter().map(|&at| self.square(at)).collect();
            self.taken.extend(squares);
            line
        })
    }
}

/// Nothing is drawn until the result's field has been made.
pub fn draw_streamlines(canvas: &mut dyn Strokes, tracking: &Tracking, view: &View, unit: f32, opacity: f32) {
    let Some(dense) = tracking.dense.get().filter(|_| opacity > 0.0) else {
        return;
    };
    let [step, spacing] = [STEP, SPACING].map(|points| points * unit / view.zoom as f32);
    let mut tracer = Tracer {
        field: &dense.field,
        covers: tracking.field_covers(),
        view,
        step,
        spacing,
        taken: Default::default(),
    };
    let [low, high] = view
        .visible()
        .map(|corner| corner.map(|at| (at as f32 / (2.0 * spacing)) as i32));
    let starts = (low[1].max(0)..=high[1]).flat_map(|y| (low[0].max(0)..=high[0]).map(move |x| [x, y]));
    for start in starts.map(|square| square.map(|nth| (2.0 * nth as f32 + 0.5) * spacing)) {
        let Some(line) = tracer.line_through(start) else {
            continue;
        };
        let points: Vec<Point> = line
            .iter()
            .map(|at| view.screen_from_image(at.map(f64::from)))
            .collect();
        for (places, points) in (0..line.len() - 1).step_by(BETWEEN_HEADS).map(|first| {
            let part = first..line.len().min(first + BETWEEN_HEADS + 1);
            (&line[part.clone()], &points[part])
        }) {
            let filled = places.iter().filter(|&&at| dense.is_filled(at)).count();
            let opacity = opacity * if 2 * filled > places.len() { FILLED_OPACITY } else { 1.0 };
            canvas.line(points, 2.4 * unit, faded(HALO, opacity));
            canvas.line(points, 1.1 * unit, faded(INK, opacity));
            if let Some(&[from, tip]) = points[points.len() / 2..]
                .first_chunk()
                .filter(|_| points.len() >= SHORTEST)
            {
                let [x, y] = [0, 1].map(|axis| (tip[axis] - from[axis]) * HEAD / STEP);
                let corner = |side: f32| [tip[0] - x - side * y, tip[1] - y + side * x];
                canvas.triangle(
                    [[tip[0] + 0.4 * x, tip[1] + 0.4 * y], corner(0.6), corner(-0.6)],
                    faded(INK, opacity),
                );
            }
        }
    }
}
