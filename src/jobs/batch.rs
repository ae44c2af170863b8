//! Tracks every triplet of a sequence, with reading, searching and writing overlapped.

use super::results::Results;
use super::validation::Gathered;
use super::{feed, ownership, stems};
use crate::base::ahead::{ahead, outcome_of};
use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::export::{self, Format, Gate, Provenance};
use crate::formats::images::Sequence;
use crate::image::scene::Scene;
use crate::pipeline::{Begun, Prospect, Tracker, Tracking};
use crate::products::mean::Mean;
use crate::settings::Settings;
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::Path;
use std::sync::mpsc;

/// One of several runs that split a sequence between them.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// Consecutive triplets stay together, since they share frames.
    fn of(self, total: usize) -> std::ops::Range<usize> {
        total * (self.index - 1) / self.count..total * self.index / self.count
    }
}

pub struct Batch<'a> {
    pub sequence: &'a Sequence,
    pub settings: &'a Settings,
    pub folder: &'a Path,
    /// Only the JSON says what is already done, so without it everything is tracked again.
    pub formats: &'a [Format],
    /// Where the mean is to go, if it is to be gathered. For that, everything is tracked again too.
    pub mean: Option<&'a Path>,
    pub shard: Shard,
    pub gate: Gate,
    pub references: Option<&'a crate::formats::winds::References>,
}

#[derive(Default)]
pub struct Outcome {
    pub mean: Option<Mean>,
    pub written: usize,
    pub already_done: usize,
    /// By the name of the middle frame.
    pub across_gaps: Vec<String>,
    pub failed: Vec<(String, Error)>,
    /// Results that were written, but could not be compared with the reference.
    pub unjudged: Vec<(String, Error)>,
    /// Those that were written, but are on another grid than the mean.
    pub not_in_mean: Vec<(String, Error)>,
    /// Triplets that were not tracked, and whose earlier results no longer held.
    pub set_aside: Vec<String>,
    /// Whether that of an earlier run was set aside, since this one has changed its results.
    pub has_stale_validation: bool,
    /// The means in the folder that are of results which this run has replaced.
    pub old_means: Vec<String>,
    /// Results in the folder that are of no triplet of this sequence, and were made in another way.
    pub strays: Vec<String>,
    /// Other exports there, of which no JSON says how they were made.
    pub unvouched: Vec<String>,
    pub validation: Option<crate::products::validation::Summary>,
}

/// How a triplet's existing result compares with what this run would make.
#[derive(PartialEq)]
enum Standing {
    Done,
    /// There is none, or its exports or its reference have changed.
    ToDo,
    OtherFrames,
    /// It was made with other settings, or by another version.
    OtherRecipe,
}

/// Warnings that differ only in their counts are given once. Each result holds its own.
fn kind_of(warning: &str) -> String {
    warning.replace(|letter: char| letter.is_ascii_digit(), "")
}

impl Batch<'_> {
    pub fn run(&self, tracker: &mut Tracker, progress: &Progress) -> Result<Outcome> {
        std::fs::create_dir_all(self.folder).map_err(|cause| Error::file(self.folder, cause))?;
        let names = (0..self.sequence.scene_count()).map(|scene| self.name(scene));
        let results: Vec<_> = stems::of(names)
            .iter()
            .map(|stem| Results::new(self.folder, stem))
            .collect();
        let scenes = self.shard.of(self.sequence.scene_count());

        // Found now, or every thread below would look for it.
        self.background_stamp();
        let stand = |nth: usize| self.standing(nth, &results[nth]);
        let standings: Vec<_> = scenes.clone().into_par_iter().map(stand).collect();
        let standings = standings.into_iter().collect::<Result<Vec<_>>>()?;
        let (mut outcome, mut wanted, mut outdated) = (Outcome::default(), Vec::new(), Vec::new());
        let gathered = self
            .references
            .map(|_| Gathered::admitted(self.folder, self.shard, self.sequence, &self.gate))
            .transpose()?;
        let replaces_results = standings
            .iter()
            .any(|standing| matches!(standing, Standing::OtherRecipe | Standing::OtherFrames));
        for (scene, standing) in scenes.clone().zip(standings) {
            if self.sequence.spans_gap(scene) {
                outcome.across_gaps.push(self.name(scene).into());
                outdated.extend((standing == Standing::OtherRecipe).then_some(scene));
            } else if standing == Standing::Done && self.mean.is_none() {
                outcome.already_done += 1;
            } else {
                wanted.push(scene);
            }
        }
        Results::admit(
            wanted.iter().map(|&nth| &results[nth]),
            self.formats,
            &self.gate,
            self.mean,
        )?;
        if let Some(path) = self.mean.filter(|_| !self.gate.is_forced) {
            ownership::check_mean(self.sequence, path)?;
        }
        if let Some((nth, scene)) = wanted
            .first()
            .and_then(|&nth| Some((nth, self.sequence.scene(nth).ok()?)))
        {
            self.formats
                .iter()
                .try_for_each(|&format| format.check_suits(&scene, &results[nth].path(format)))?;
        }
        // Another shard's unfinished file may not show its lock to this machine.
        if self.shard.count == 1 {
            atomic::remove_abandoned(self.folder);
        }
        tracker.engines.prospect = Some(Prospect::of(wanted.len()));
        self.track_all(tracker, &wanted, &results, &mut outcome, &mut outdated, progress)?;
        for nth in outdated {
            outcome
                .set_aside
                .extend(results[nth].set_aside()?.then(|| self.name(nth).into()));
        }
        self.judge_others(&results, &mut outcome)?;
        if outcome.written + outcome.set_aside.len() > 0 {
            outcome.has_stale_validation = Gathered::set_aside(self.folder, self.shard, gathered.is_some())?;
        }
        if replaces_results {
            outcome.old_means = ownership::other_means_in(self.folder, self.mean);
        }
        let of_results = || {
            scenes
                .filter(|&nth| !self.sequence.spans_gap(nth))
                .filter_map(|nth| results[nth].validation())
                .collect()
        };
        outcome.validation = gathered.map(|gathered| gathered.write(of_results())).transpose()?;
        Ok(outcome)
    }

    /// Results in the folder that are of no triplet of this sequence may be those of another part of an archive. So they
    /// are left where they are, unless their frames have been written over.
    fn judge_others(&self, all: &[Results], outcome: &mut Outcome) -> Result<()> {
        let own: HashSet<_> = all.iter().map(|results| results.path(Format::Json)).collect();
        let files = std::fs::read_dir(self.folder).into_iter().flatten().flatten();
        let others = files.filter(|file| !own.contains(&file.path()));
        let mut names = Vec::from_iter(others.filter_map(|file| file.file_name().into_string().ok()));
        names.sort();
        outcome.unvouched = self.unvouched_among(&names, all);
        let has_outlived_a_frame = ownership::outliving_a_frame_of(self.sequence);
        for name in names {
            let Some(results) = name.strip_suffix(".json").map(|stem| Results::new(self.folder, stem)) else {
                continue;
            };
            match results.provenance() {
                Some(made) if has_outlived_a_frame(&made) => {
                    outcome.set_aside.extend(results.set_aside()?.then_some(name));
                }
                Some(made) if !self.has_same_recipe(&made) => outcome.strays.push(name),
                _ => {}
            }
        }
        Ok(())
    }

    /// Of the `names` in the folder, the exports that this run has not written and that no JSON describes.
    fn unvouched_among(&self, names: &[String], own: &[Results]) -> Vec<String> {
        let tracked = (own.iter().enumerate()).filter(|&(nth, _)| !self.sequence.spans_gap(nth));
        let tracked = HashSet::<_>::from_iter(tracked.map(|(_, results)| results.path(Format::Json)));
        let is_unvouched = |name: &&String| {
            Results::of_export(self.folder, name).is_some_and(|results| {
                let json = results.path(Format::Json);
                !tracked.contains(&json) && !json.exists()
            })
        };
        names.iter().filter(is_unvouched).cloned().collect()
    }

    fn background_stamp(&self) -> Option<String> {
        self.sequence
            .series
            .as_ref()
            .filter(|_| self.settings.stages.filter.takes_background())?
            .stamp()
    }

    /// A result from before a setting existed was made as that setting's default would make it.
    fn has_same_recipe(&self, made: &Provenance) -> bool {
        made.version == env!("CARGO_PKG_VERSION")
            && made.reading == self.sequence.options
            && made.mask_hash == self.settings.stages.screen.mask_hash
            && made.background.as_ref().and_then(|background| background.stamp.clone()) == self.background_stamp()
            && made.ancillary_stamp == self.settings.stages.sky.stamp
            && Settings::default()
                .with_keys(&made.settings)
                .is_ok_and(|settings| settings == *self.settings)
    }

    /// Adds the triplets that fail to `outdated`.
    fn track_all(
        &self,
        tracker: &mut Tracker,
        wanted: &[usize],
        files: &[Results],
        outcome: &mut Outcome,
        outdated: &mut Vec<usize>,
        progress: &Progress,
    ) -> Result<()> {
        let first = wanted
            .first()
            .map(|&nth| self.sequence.frame(self.sequence.frames_of(nth).start));
        let (at_once, written_at_once) = first.and_then(Result::ok).map_or((1, 1), |frame| {
            (feed::files_at_once(&frame), feed::results_at_once(&frame))
        });
        // Each stage waits for the next to take its work, so memory does not grow with the sequence.
        let ((to_search, scenes), (to_write, results)) = (
            mpsc::sync_channel(0),
            mpsc::sync_channel::<(usize, Result<Tracking>)>(0),
        );
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let scenes = feed::scenes(scope, self.sequence, wanted, &self.settings.stages, at_once);
                let begin = |(nth, scene): (usize, Result<Scene>)| {
                    (
                        nth,
                        scene.and_then(|scene| Begun::new(scene, self.settings, &progress.part())),
                    )
                };
                ahead(scope, scenes, at_once, begin).try_for_each(|begun| to_search.send(begun).ok())
            });
            let searching = scope.spawn(move || {
                // A result that the reference cannot judge is still true, and is kept.
                let mut unjudged = Vec::new();
                let mut track = |nth: usize, begun: Result<Begun>| {
                    let mut tracking = tracker.finish(begun?, self.settings, &progress.part())?;
                    let judged = self.references.map(|references| tracking.validate(references));
                    unjudged.extend(judged.and_then(Result::err).map(|why| (self.name(nth).to_owned(), why)));
                    Ok(tracking)
                };
                _ = (scenes.into_iter()).try_for_each(|(nth, begun)| to_write.send((nth, track(nth, begun))).ok());
                unjudged
            });
            let mut warned = HashSet::new();
            let announce = |(nth, tracking): &(usize, Result<Tracking>)| {
                let warnings = tracking.iter().flat_map(Tracking::warnings);
                for warning in warnings.filter(|warning| warned.insert(kind_of(warning))) {
                    progress.announce(format!("warning, first at {}: {warning}", self.name(*nth)));
                }
            };
            let write = |(nth, tracking): (usize, Result<Tracking>)| {
                let written = |mut tracking: Tracking| {
                    // With no JSON beside an export, only its command says whose it is.
                    if !self.formats.contains(&Format::Json) {
                        tracking.command = Some(export::command_with_whole_paths(&tracking));
                    }
                    let warnings = files[nth].write(&tracking, self.formats)?;
                    (warnings.iter()).for_each(|warning| progress.announce(format!("warning: {warning}")));
                    Ok(tracking)
                };
                (nth, tracking.and_then(written))
            };
            let written = ahead(scope, results.into_iter().inspect(announce), written_at_once, write);
            for (done, (nth, tracking)) in written.enumerate() {
                if let Some(tracking) = self.mean.and(tracking.as_ref().ok()) {
                    let mean = outcome.mean.get_or_insert_with(|| Mean::starting_with(tracking));
                    let fault = mean.add(tracking).err();
                    outcome
                        .not_in_mean
                        .extend(fault.map(|why| (self.name(nth).into(), why)));
                }
                match tracking {
                    Ok(_) => outcome.written += 1,
                    Err(error @ (Error::Settings(_) | Error::Cancelled)) => return Err(error),
                    Err(error) => {
                        outcome.failed.push((self.name(nth).into(), error));
                        outdated.push(nth);
                    }
                }
                progress.say(format!(
                    "{} of {} {}s",
                    done + 1,
                    wanted.len(),
                    self.sequence.scene_noun()
                ));
                progress.advance(done + 1, wanted.len())?;
            }
            outcome.unjudged = outcome_of(searching);
            Ok(())
        })
    }

    fn name(&self, scene: usize) -> &str {
        &self.sequence.entries[self.sequence.frames_of(scene).end - 2].name
    }

    fn standing(&self, scene: usize, results: &Results) -> Result<Standing> {
        let made = results.provenance();
        if !self.gate.is_forced {
            ownership::check(self.sequence, scene, results, made.as_ref())?;
        }
        let Some(made) = made else {
            return Ok(Standing::ToDo);
        };
        if !self.has_same_recipe(&made) {
            return Ok(Standing::OtherRecipe);
        }
        let frames = self.sequence.frames_of(scene);
        // A frame that cannot be read is not done, and tracking it will say why.
        let is_unchanged = |(index, input): (usize, &export::Input)| {
            input.time == self.sequence.entries[index].time
                && self.sequence.hash(index).is_ok_and(|hash| hash == input.hash)
        };
        if made.inputs.len() != frames.len() || !frames.zip(&made.inputs).all(is_unchanged) {
            return Ok(Standing::OtherFrames);
        }
        let is_done = self.references.is_none_or(|references| {
            results
                .validation()
                .is_some_and(|own| own.reference == references.stamp)
        }) && results
            .hashes(self.formats)
            .iter()
            .all(|(format, hash)| made.exports.get(format) == Some(hash));
        Ok(if is_done { Standing::Done } else { Standing::ToDo })
    }
}
