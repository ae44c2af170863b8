//! One result for a whole sequence, from the peaks of its summed correlation.

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::formats::images::Sequence;
use crate::motion::{Given, Passes, Refinement, Screened};
use crate::pipeline::{Tracker, Tracking};
use crate::search::ensemble::Ensemble;
use crate::settings::Settings;

pub struct Summed {
    /// Its frames are the first scene's.
    pub tracking: Tracking,
    /// Why each scene that could not be read was left out.
    pub left_out: Vec<Error>,
}

/// Only the plain search is summed, since every later match is of one scene's pixels.
fn plain(settings: &Settings) -> Settings {
    let mut plain = settings.clone();
    let stages = &mut plain.stages;
    (stages.passes, stages.refine, stages.matching) = (Passes::default(), Refinement::default(), Default::default());
    stages.detail.split_layers = false;
    plain
}

pub fn run(tracker: &mut Tracker, sequence: &Sequence, asked: &Settings, progress: &Progress) -> Result<Summed> {
    let (mut settings, mut left_out, mut count) = (plain(asked), Vec::new(), 0);
    let is_simplified = settings != *asked;
    (settings.stages.held.is_off, settings.stages.pull.is_off) = (true, true);
    settings.set("max_pull", serde_json::Value::Null)?;
    let mut summed: Option<(Tracking, Ensemble)> = None;
    for nth in (0..sequence.scene_count()).filter(|&nth| !sequence.spans_gap(nth)) {
        progress.advance(nth, sequence.scene_count())?;
        let Ok(scene) = sequence.scene(nth).map_err(|why| left_out.push(why)) else {
            continue;
        };
        let tracking = tracker.track_with(&scene, &settings, &progress.part())?;
        let (first, ensemble) = match &mut summed {
            Some(summed) => summed,
            none => none.insert((tracking.clone(), Ensemble::new(&tracking.search())?)),
        };
        first.scene.check_is_like(&scene).map_err(Error::Frames)?;
        if !have_one_interval(first, &tracking) {
            let names = [&first.scene, &scene].map(|scene| &scene.middle().name);
            return Err(Error::Frames(format!(
                "the intervals at {} and {} differ, so their peaks would not add up",
                names[0], names[1]
            )));
        }
        ensemble.add(&tracking.search(), progress)?;
        count += 1;
    }
    let (first, ensemble) = summed.ok_or_else(|| {
        left_out
            .first()
            .cloned()
            .unwrap_or(Error::Frames("every triplet spans a gap".into()))
    })?;
    let mut scene = first.scene.clone();
    scene
        .notes
        .extend(is_simplified.then(|| {
            "an ensemble sums the plain search, so passes, levels, refinement and layers are not used".into()
        }));
    let across_gaps = (0..sequence.scene_count())
        .filter(|&nth| sequence.spans_gap(nth))
        .count();
    (scene.notes)
        .extend((across_gaps > 0).then(|| format!("{across_gaps} triplets span a gap in time, and are not summed")));
    let has_blocks = first.table.get::<Screened>().compression.is_some();
    let untested = "the frames have been JPEGs, whose own 8 px blocks add up in an ensemble and can hold its matches back \
                    on smooth cloud; that is tested only without --ensemble";
    scene.notes.extend(has_blocks.then(|| untested.into()));
    settings.stages.evidence.are_scores_low = true;
    settings.stages.matching.given = Some(Given(ensemble.matches(&first.search()).into()));
    let mut tracking = tracker.track_with(&scene, &settings, &progress.part())?;
    tracking.ensemble = Some(count);
    Ok(Summed { tracking, left_out })
}

fn have_one_interval(first: &Tracking, other: &Tracking) -> bool {
    const SAME_SHARE: f64 = 0.02;
    let [first, other] = [first, other].map(|tracking| tracking.scales().intervals_s.iter().flatten());
    first.zip(other).all(|(a, b)| (a - b).abs() <= SAME_SHARE * a)
}
