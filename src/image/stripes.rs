//! A detector's stripes: each row, or each column, is off by its own amount in every frame.
//!
//! They match best with no motion, as marks do, but cover every pixel. So they are subtracted, and not left out.

use super::lines::Lines;
use super::raster::Raster;
use crate::base::statistics::{middle_of, ranked_at};
use rayon::prelude::*;

const LINES_SAMPLED: usize = 200;
/// It is prime, so that the runs do not all miss the seams of bands.
const RUN: usize = 13;
const LEAST_LINES: usize = 24;
/// Along a line: to look for stripes, to measure them, and the fewest that say anything.
const PIXELS_SAMPLED: usize = 250;
const PIXELS_MEASURED: usize = 1000;
const LEAST_PIXELS: usize = 40;

/// One half of a frame and the other half of the next share so many times more of their bends than they differ by.
/// Scenes give 0.9 to 1.6.
const AGREEMENT: f32 = 2.0;
/// Where bands of lines meet, they share so many times more, and the step is so many times those on both sides of it.
const BAND_AGREEMENT: f32 = 6.0;
const BAND_ABRUPTNESS: f32 = 3.0;
/// There are so many such places in the sample, and one in so many lines.
const LEAST_BANDS: usize = 6;
const WIDEST_BAND: usize = 40;
/// Stripes matter if their steps are this share of the scene's in its smoother squares: those at this quantile.
const MATTERING_SHARE: f32 = 0.2;
const SMOOTH_QUANTILE: f32 = 0.1;
const SQUARE: usize = 24;
const SQUARES_SAMPLED: usize = 150;
/// So many missing lines are stepped over.
const WIDEST_GAP: usize = 8;
/// What varies over more lines than about this is the scene's own: among stripes, and among bands.
const TREND_SIGMA: f32 = 5.0;
const BAND_TREND_SIGMA: f32 = 30.0;
/// Among bands, the scene's own step is the median of those within so many lines.
const SCENE_REACH: usize = 2;
/// The median size of offsets, as a share of their root mean square. Random ones give 0.67, and a dense grid 0.3.
const EVERYWHERE_SHARE: f32 = 0.45;

#[derive(Clone, Copy)]
enum Pattern {
    Stripes,
    Bands,
}

/// Offsets by row, and then by column.
pub struct Stripes([Option<Vec<f32>>; 2]);

impl Stripes {
    /// `frames` are a pair or a triplet, without any marks.
    pub fn find(frames: &[&Raster]) -> Option<Self> {
        let offsets = [false, true].map(|are_columns| {
            let lines = Vec::from_iter(frames.iter().map(|&frame| Lines { frame, are_columns }));
            let (pattern, step) = fixed_step(&lines[0], &lines[1])?;
            (step > MATTERING_SHARE * smooth_step(&lines[1])?).then(|| offsets_of(&lines, pattern))
        });
        offsets.iter().any(Option::is_some).then_some(Self(offsets))
    }

    pub fn taken_from(&self, frame: &Raster) -> Raster {
        let offset = |axis: usize, line: usize| self.0[axis].as_ref().map_or(0.0, |offsets| offsets[line]);
        Raster::from_fn(frame.width(), frame.height(), |x, y| {
            frame.row(y)[x] - offset(0, y) - offset(1, x)
        })
    }

    /// Whether most lines are off, and not only a few, as under a graticule.
    pub fn are_everywhere(&self) -> bool {
        self.0.iter().flatten().all(|offsets| {
            let usual = middle_of(offsets.iter().map(|offset| offset.abs()).collect());
            usual > Some(EVERYWHERE_SHARE * root_mean_square(offsets))
        })
    }

    /// "rows" or "columns", with the root mean square of their offsets.
    pub fn sizes(&self) -> impl Iterator<Item = (&'static str, f32)> {
        let named = ["rows", "columns"].into_iter().zip(&self.0);
        named.filter_map(|(name, offsets)| Some((name, root_mean_square(offsets.as_ref()?))))
    }
}

/// The root mean square of the steps in the smoother of the squares that have any.
fn smooth_step(lines: &Lines) -> Option<f32> {
    let [down, across] = lines.size().map(|side| (side - 1) / SQUARE);
    let size_in = |nth: usize| {
        let [first, from] = [nth / across, nth % across].map(|at| at * SQUARE);
        let steps = (first..first + SQUARE).flat_map(|line| lines.steps([line, line + 1], from..from + SQUARE, SQUARE));
        root_mean_square(&Vec::from_iter(steps))
    };
    let sample = (0..down * across).step_by((down * across / SQUARES_SAMPLED) | 1);
    ranked_at(
        sample.map(size_in).filter(|&size| size > 0.0).collect(),
        SMOOTH_QUANTILE,
    )
}

/// What one half of a frame and the other half of the next show at a line, as sizes.
struct Seam {
    step: f32,
    /// The greater of those before and after.
    steps_beside: Option<f32>,
    /// Of the bend there: the mean of the two, and half their difference.
    shared: f32,
    differing: f32,
}

impl Seam {
    /// From three steps in a row, each as the two halves have it.
    fn between([before, own, after]: [Option<[f32; 2]>; 3]) -> Option<Self> {
        let mean_size = |[first, second]: [f32; 2]| (first + second).abs() / 2.0;
        let (before, own) = (before?, own?);
        let [bend, other_bend] = [0, 1].map(|half| own[half] - before[half]);
        Some(Self {
            step: mean_size(own),
            steps_beside: after.map(|after| mean_size(before).max(mean_size(after))),
            shared: mean_size([bend, other_bend]),
            differing: mean_size([bend, -other_bend]),
        })
    }
}

/// Of a sample of the lines, taken in runs: neighbours share their steps, and columns their memory.
fn seams_of(first: &Lines, second: &Lines) -> Vec<Seam> {
    let [count, length] = first.size();
    let steps_after = |line: usize| {
        let centre = |lines: &Lines, half| centre_of(lines.steps([line, line + 1], half, PIXELS_SAMPLED));
        (line + 1 < count).then(|| Some([centre(first, 0..length / 2)?, centre(second, length / 2..length)?]))?
    };
    let in_run = |start: usize| {
        let steps = Vec::from_iter((start..start + RUN + 2).map(steps_after));
        Vec::from_iter((0..RUN).filter_map(|nth| Seam::between([0, 1, 2].map(|far| steps[nth + far]))))
    };
    let starts = (0..count).into_par_iter().step_by(RUN * ((count / LINES_SAMPLED) | 1));
    starts.flat_map_iter(in_run).collect()
}

/// The usual step between lines, if most lines have one that stays, or between bands of lines, if those have.
fn fixed_step(first: &Lines, second: &Lines) -> Option<(Pattern, f32)> {
    let seams = Some(seams_of(first, second)).filter(|seams| seams.len() >= LEAST_LINES)?;
    let usual = |size: fn(&Seam) -> f32| middle_of(seams.iter().map(size).collect());
    let (step, differing) = (usual(|seam| seam.step)?, usual(|seam| seam.differing)?);
    // Bands of cloud bend less than they step, and stripes more.
    if usual(|seam| seam.shared)? > step.max(AGREEMENT * differing) {
        return Some((Pattern::Stripes, step));
    }
    let is_between_bands = |seam: &&Seam| {
        seam.step.min(seam.shared) > BAND_AGREEMENT * differing.max(seam.differing)
            && (seam.steps_beside).is_some_and(|beside| seam.step > BAND_ABRUPTNESS * beside)
    };
    let steps = Vec::from_iter(seams.iter().filter(is_between_bands).map(|seam| seam.step));
    let are_bands = steps.len() >= LEAST_BANDS.max(seams.len() / WIDEST_BAND);
    are_bands.then_some((Pattern::Bands, middle_of(steps)?))
}

fn offsets_of(frames: &[Lines], pattern: Pattern) -> Vec<f32> {
    let [count, length] = frames[0].size();
    // The line before it may be dead, or lie under a mark.
    let step_to = |line: usize| {
        (line.saturating_sub(WIDEST_GAP + 1)..line).rev().find_map(|from| {
            let steps = frames
                .iter()
                .flat_map(|lines| lines.steps([from, line], 0..length, PIXELS_MEASURED));
            Some((from, centre_of(steps.collect())?))
        })
    };
    let steps: Vec<_> = (1..count).into_par_iter().map(step_to).collect();
    let mut levels = vec![0.0];
    for (nth, step) in steps.iter().enumerate() {
        let near = &steps[nth.saturating_sub(SCENE_REACH)..steps.len().min(nth + SCENE_REACH + 1)];
        let of_scene = match pattern {
            Pattern::Stripes => None,
            Pattern::Bands => middle_of(near.iter().flatten().map(|&(_, step)| step).collect()),
        };
        levels.push(step.map_or(levels[nth], |(from, step)| {
            levels[from] + step - of_scene.unwrap_or(0.0)
        }));
    }
    // Without the scene's own slope, which the trend would miss at the ends.
    let slope = levels[count - 1] / (count - 1) as f32;
    levels
        .iter_mut()
        .enumerate()
        .for_each(|(line, level)| *level -= slope * line as f32);
    let sigma = match pattern {
        Pattern::Stripes => TREND_SIGMA,
        Pattern::Bands => BAND_TREND_SIGMA,
    };
    (0..count)
        .map(|line| levels[line] - trend_at(&levels, line, sigma))
        .collect()
}

fn trend_at(levels: &[f32], line: usize, sigma: f32) -> f32 {
    let reach = (3.0 * sigma) as usize;
    let near = line.saturating_sub(reach)..levels.len().min(line + reach + 1);
    let weight = |other: usize| (-(other.abs_diff(line) as f32 / sigma).powi(2) / 2.0).exp();
    near.clone().map(|other| weight(other) * levels[other]).sum::<f32>() / near.map(weight).sum::<f32>()
}

/// Where they crowd. Those of smooth parts of the scene decide it, and it lies between the levels of a quantised picture.
fn centre_of(steps: Vec<f32>) -> Option<f32> {
    let mut centre = middle_of(steps.clone()).filter(|_| steps.len() >= LEAST_PIXELS)?;
    let distances = Vec::from_iter(steps.iter().map(|step| (step - centre).abs()));
    let width = distances.iter().sum::<f32>() / distances.len() as f32 / 4.0;
    let width = middle_of(distances)?.max(width);
    if width == 0.0 {
        return Some(centre);
    }
    for _ in 0..3 {
        let weight = |step: &f32| 1.0 / (1.0 + ((step - centre) / width).powi(2));
        let weights = Vec::from_iter(steps.iter().map(weight));
        let weighted = steps.iter().zip(&weights).map(|(step, weight)| step * weight);
        centre = weighted.sum::<f32>() / weights.iter().sum::<f32>();
    }
    Some(centre)
}

fn root_mean_square(values: &[f32]) -> f32 {
    (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt()
}
