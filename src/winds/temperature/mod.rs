//! The `temperature` stage: the temperature of what was tracked. [`reference`] defines it.

mod cpu;
mod gpu;
mod reference;
mod self_check;

use crate::base::clock::milliseconds_since;
use crate::base::error::Result;
use crate::base::keys::Parameters;
use crate::base::maybe::Maybe;
use crate::gpu::{Outline, SelfCheck};
use crate::image::conditioning::Conditioning;
use crate::image::raster::Raster;
use crate::image::scene::Scene;
use crate::motion::{Legs, Screened};
use crate::search::{Account, Backend, Engine, Targets};
use crate::stage::{Columns, Inputs, Sketch, Stage, TARGETS_AT_ONCE, bytes_of};
use rayon::prelude::*;
use std::time::Instant;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Temperature;

impl Parameters for Temperature {}

/// In kelvin.
pub struct Temperatures(pub Vec<Maybe>);

impl Columns for Temperatures {
    fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}

/// The first pixels of a target and of its match in the later frame, as the shader reads them.
#[repr(C)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MatchedBoxes {
    pub own: [u16; 2],
    pub later: [u16; 2],
}

impl MatchedBoxes {
    /// In place of `later`, for a target with no match.
    const NOWHERE: [u16; 2] = [u16::MAX; 2];

    fn is_matched(&self) -> bool {
        self.later != Self::NOWHERE
    }
}

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The middle frame and the later one.
    pub frames: [&'a Raster; 2],
    pub side: usize,
    pub boxes: &'a [MatchedBoxes],
}

impl Stage for Temperature {
    const NAME: &'static str = "temperature";
    const SELF_CHECK: Option<SelfCheck> = Some(self_check::SELF_CHECK);
    type Output = Temperatures;

    fn is_idle(&self, scene: &Scene) -> bool {
        !scene.middle().metadata.is_kelvin()
    }

    fn is_needless(&self, table: &crate::stage::Table) -> bool {
        super::tops::are_measured(table)
    }

    fn run(&self, inputs: &Inputs, engine: &mut Engine) -> Result<Temperatures> {
        let (targets, legs): (&Targets, &Legs) = (inputs.get(), inputs.get());
        let (scene, side) = (inputs.scene, targets.spec.target_box);
        let last_corner = scene.middle().size().map(|size| size - side);
        let matched = |target: usize| {
            let own = targets.corner(target);
            let moved = |motion: [f32; 2]| {
                [0, 1].map(|axis| ((own[axis] as f32 + motion[axis] + 0.5) as usize).min(last_corner[axis]) as u16)
            };
            let later = legs
                .forward(target)
                .map_or(MatchedBoxes::NOWHERE, |leg| moved(leg.motion));
            MatchedBoxes {
                own: own.map(|at| at as u16),
                later,
            }
        };
        let boxes: Vec<_> = (0..targets.count())
            .into_par_iter()
            .with_min_len(TARGETS_AT_ONCE)
            .map(matched)
            .collect();
        let unfiltered = inputs.get::<Screened>().frames(scene);
        let frames = [0, 1].map(|later| unfiltered[scene.middle_index() + later]);
        measure(
            engine,
            &Problem {
                frames,
                side,
                boxes: &boxes,
            },
        )
        .map(Temperatures)
    }

    fn outline(&self, sketch: &Sketch) -> Result<Vec<Outline>> {
        Ok(vec![gpu::outline(sketch)])
    }
}

pub fn measure(engine: &mut Engine, problem: &Problem) -> Result<Vec<Maybe>> {
    let mut temperatures = of_whole_boxes(engine, problem)?;
    if problem.frames.iter().all(|frame| frame.gaps().is_none()) {
        return Ok(temperatures);
    }
    let has_gap = |frame: &Raster, corner: [u16; 2]| {
        let first = corner.map(|at| at as isize);
        frame.has_gap_in(first, first.map(|at| at + problem.side as isize - 1))
    };
    temperatures
        .par_iter_mut()
        .zip(problem.boxes)
        .with_min_len(TARGETS_AT_ONCE)
        .for_each(|(kelvin, boxes)| {
            if boxes.is_matched() && (has_gap(problem.frames[0], boxes.own) || has_gap(problem.frames[1], boxes.later))
            {
                *kelvin = Maybe::unless_nan(reference::measure(problem, boxes));
            }
        });
    Ok(temperatures)
}

/// The fast engines' answers mean nothing for a box with a gap.
fn of_whole_boxes(engine: &mut Engine, problem: &Problem) -> Result<Vec<Maybe>> {
    // On a GPU, a pixel too large to be conditioned would pass for a missing one.
    let fits_gpu = problem.frames.iter().all(|frame| !Conditioning::of(frame).has_outliers);
    let on_host = match &mut engine.backend {
        Backend::Gpu(device, schedule) if fits_gpu => {
            let (temperatures, spent) = gpu::measure(device, problem, schedule, engine.progress)?;
            engine.timings.add_gpu(Account::Other, &spent);
            return Ok(temperatures);
        }
        Backend::Cpu => cpu::measure,
        _ => reference::measure,
    };
    let started = Instant::now();
    let measure = |boxes: &MatchedBoxes| {
        Maybe::from(
            boxes
                .is_matched()
                .then(|| on_host(problem, boxes))
                .filter(|kelvin| kelvin.is_finite()),
        )
    };
    let temperatures = problem
        .boxes
        .par_iter()
        .with_min_len(TARGETS_AT_ONCE)
        .map(measure)
        .collect();
    engine
        .timings
        .add_host(Account::Other, Temperature::NAME, milliseconds_since(started));
    Ok(temperatures)
}
