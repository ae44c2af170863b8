//! Times all the stages of some settings, warm and in turn, so that two results can be compared fairly.

use super::trial::{CLOCK_RISE, FIRST_CLOCK_RISE};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::image::scene::Scene;
use crate::pipeline::{Run, Tracker, Tracking};
use crate::settings::Settings;
use std::time::{Duration, Instant};

const LEAST_SAMPLES: usize = 5;
const MOST_SAMPLES: usize = 15;
/// For each of the things timed, once it has its least samples.
const TIME_EACH: Duration = Duration::from_millis(500);

pub struct Timed {
    pub tracking: Tracking,
    pub runs: Vec<Run>,
}

impl Timed {
    /// Of the search and refinement.
    pub fn times_ms(&self) -> Vec<f64> {
        self.runs
            .iter()
            .map(|run| run.timings.search_ms + run.timings.refine_ms)
            .collect()
    }

    pub fn median_run(&self) -> &Run {
        let mut runs: Vec<&Run> = self.runs.iter().collect();
        runs.sort_by(|a, b| a.timings.kernels_ms().total_cmp(&b.timings.kernels_ms()));
        runs[runs.len() / 2]
    }
}

/// Each is verified against float64 first.
pub fn time(tracker: &mut Tracker, subjects: &[(&Scene, &Settings)], progress: &Progress) -> Result<Vec<Timed>> {
    let mut all = Vec::new();
    for &(scene, settings) in subjects {
        if !tracker.verify(scene, settings, &progress.part())?.passed() {
            return Err(Error::WrongAnswer {
                schedule: settings.execution.short_label(),
            });
        }
        let tracking = tracker.track_with(scene, settings, &progress.part())?;
        all.push(Timed {
            tracking,
            runs: Vec::new(),
        });
    }
    let (mut clock_rise, mut deadline) = (FIRST_CLOCK_RISE, None);
    for round in 0..MOST_SAMPLES {
        for Timed { tracking, runs } in &mut all {
            let is_on_gpu = tracking.run.gpu.is_some();
            // This run brings back the frames and the kept stages that the other subject displaced.
            if subjects.len() > 1 {
                tracker.repeat(&tracking.scene, &tracking.settings, &progress.part())?;
            }
            if is_on_gpu {
                tracker
                    .engines
                    .gpu()?
                    .warm_up(std::mem::replace(&mut clock_rise, CLOCK_RISE))?;
            }
            runs.push(
                tracker
                    .repeat(&tracking.scene, &tracking.settings, &progress.part())?
                    .run,
            );
        }
        let deadline = *deadline.get_or_insert_with(|| Instant::now() + TIME_EACH * subjects.len() as u32);
        if round + 1 >= LEAST_SAMPLES && Instant::now() > deadline {
            break;
        }
    }
    Ok(all)
}
