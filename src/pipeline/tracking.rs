//! A finished result, with everything needed to say how it was made.

use crate::base::error::Result;
use crate::image::scene::Scene;
use crate::motion::{Motion, Scales, Status, Vector};
use crate::search::gpu::{AdapterInfo, Compiler, Plan, Schedule};
use crate::search::{SearchTimings, cpu, milliseconds_since};
use crate::settings::{Engine, Fields, Settings};

use std::sync::Arc;
use std::time::Instant;

/// What ran, and how long it took.
#[derive(Debug, Clone, Default)]
pub struct Run {
    pub engine: Engine,
    pub adapter: Option<AdapterInfo>,
    pub schedule: Option<Schedule>,
    pub is_tuned: bool,
    /// Plans that would have been faster, had they been compiled.
    pub uncompiled: Vec<(Compiler, Plan)>,
    pub timings: SearchTimings,
    /// The host's work between and after the kernels: sub-pixel fits, choosing retries, and temperatures.
    pub fit_ms: f64,
    /// Navigation and quality.
    pub vectors_ms: f64,
    pub warnings: Vec<String>,
}

impl Run {
    pub fn engine_label(&self) -> String {
        match (&self.adapter, self.engine) {
            (Some(adapter), _) => {
                format!("{} ({}{})", adapter.name, adapter.backend, if adapter.software { ", software" } else { "" })
            }
            (None, Engine::Reference) => "float64 reference".into(),
            (None, _) => cpu::description(),
        }
    }
}

/// The vectors of one scene.
#[derive(Debug, Clone)]
pub struct Tracking {
    pub(crate) scene: Scene,
    pub(crate) settings: Settings,
    pub(crate) motion: Arc<Motion>,
    pub(crate) scales: Scales,
    pub(crate) run: Run,
    vectors: Vec<Vector>,
    counts: [(Status, usize); Status::ALL.len()],
}

impl Tracking {
    pub(crate) fn new(scene: Scene, settings: Settings, motion: Arc<Motion>, mut run: Run) -> Result<Self> {
        let (started, scales) = (Instant::now(), Scales::of(&scene, &settings.0)?);
        let vectors = motion.vectors(&scales, settings.0.profile.as_ref(), &settings.0.thresholds);
        run.vectors_ms = milliseconds_since(started);
        let mut counts = Status::ALL.map(|status| (status, 0));
        vectors.iter().for_each(|vector| counts[vector.status as usize].1 += 1);
        Ok(Self { scene, settings, motion, scales, run, vectors, counts })
    }

    /// One for every target, in row order, rejected ones included.
    pub fn vectors(&self) -> &[Vector] {
        &self.vectors
    }

    /// Anything that a user should know about this result.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = [&self.run.warnings[..], &self.scales.warnings].concat();
        for frame in &self.scene.frames {
            warnings.extend(frame.metadata.warnings.iter().map(|warning| format!("{}: {warning}", frame.name)));
            warnings.extend(frame.raster.range().is_none().then(|| format!("{}: every pixel is missing", frame.name)));
        }
        let commonest = self.counts().into_iter().max_by_key(|count| count.1).map(|count| count.0);
        if let Some(reason) = commonest.filter(|_| self.counts[0].1 == 0) {
            warnings.push(format!("no vector passed; the commonest reason is {}", reason.name()));
        }
        warnings
    }

    /// The same search under other thresholds, scales or profile, if that is all that differs.
    pub(crate) fn rejudged(&self, scene: &Scene, settings: &Settings) -> Option<Result<Self>> {
        let (old, new) = (&self.settings.0, settings.0.clone());
        // The pyramid and retries weigh the legs by their intervals, so there a new one needs a new search.
        let dt = if old.levels > 1 || old.retry { new.dt.clone() } else { old.dt.clone() };
        let with_old_judgement =
            Fields { thresholds: old.thresholds, dt, pixel_size: old.pixel_size, profile: old.profile.clone(), ..new };
        let is_same_search = self.scene.is_same_as(scene) && with_old_judgement == *old;
        is_same_search.then(|| Self::new(scene.clone(), settings.clone(), self.motion.clone(), self.run.clone()))
    }

    /// How far an accepted vector of a simulated scene is from the true motion, in pixels.
    pub(crate) fn error(&self, target: usize) -> Option<f32> {
        let vector = Some(&self.vectors[target]).filter(|vector| vector.is_ok())?;
        let truth = self.scene.truth.as_ref()?.at(vector.position()).map(|pixels| pixels as f32);
        Some(crate::motion::distance(vector.displacement()?, truth))
    }

    /// Targets of each status, in the order of the tests.
    pub(crate) fn counts(&self) -> [(Status, usize); Status::ALL.len()] {
        self.counts
    }

    /// The fastest motion whose peak is inside the search, in pixels and, at the image's centre, in m/s.
    pub(crate) fn fastest(&self) -> (usize, Option<f64>) {
        let pixels = crate::motion::pyramid::fastest(&self.motion.spec, self.settings.0.levels);
        (pixels, self.scales.speed_of(pixels as f64, self.scene.middle().size().map(|side| side as f64 / 2.0)))
    }

    pub(crate) fn summary(&self) -> String {
        let [(_, ok), rejected @ ..] = self.counts();
        let reasons: Vec<_> = rejected
            .iter()
            .filter(|count| count.1 > 0)
            .map(|(status, count)| format!("{count} {}", status.name()))
            .collect();
        let reasons = if reasons.is_empty() { String::new() } else { format!(" ({})", reasons.join(", ")) };
        format!("{ok} of {} targets ok{reasons}", self.vectors.len())
    }
}
