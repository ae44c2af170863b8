use super::arguments::SettingFlags;
use super::outputs::Replacing;
use super::terminal;
use crate::base::error::{Error, Result};
use crate::export::{self, Format, Gate};
use crate::formats::images::Sequence;
use crate::formats::winds::References;
use crate::image::reading::ReadOptions;
use crate::jobs::batch::{Batch, Shard};
use crate::jobs::results::Results;
use crate::jobs::{ensemble, ownership};
use crate::pipeline::Tracker;
use crate::settings::Settings;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(
    after_help = "A result is named after its middle frame, or a pair's first. A rerun skips those already made from the same inputs and settings. \
                  Other files, and results of another variable or other frames, are replaced only with --force; but an earlier result of the same variable at --mean is replaced.\n\n\
                        Example:\n  parallel nephoscope batch archive/ --out winds/ --shard {}/4 ::: 1 2 3 4"
)]
pub struct Arguments {
    /// Image files, or a folder of them
    #[arg(value_name = "INPUT", required = true)]
    paths: Vec<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Do only the Ith of N equal parts, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = parse_shard)]
    shard: Shard,
    /// Formats to write beside the JSON
    #[arg(long, value_enum, value_delimiter = ',', value_name = "FORMAT,...")]
    also: Vec<Format>,
    /// Exactly these formats. Without json, a rerun tracks everything again
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        value_name = "FORMAT,...",
        conflicts_with = "also"
    )]
    formats: Vec<Format>,
    /// Write each target's mean and RMS over the whole sequence: .csv, .json, .nc or .vtk
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    mean: Option<PathBuf>,
    /// Write one result, named ensemble, from the peaks of the correlation summed over the whole sequence
    #[arg(long, conflicts_with_all = ["shard", "mean", "reference"])]
    ensemble: bool,
    /// Compare each result with soundings, a model or other winds, and gather that in validation.json
    #[arg(long, value_name = "FILE", action = clap::ArgAction::Append)]
    reference: Vec<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    settings: SettingFlags,
}

fn parse_shard(text: &str) -> Result<Shard, String> {
    let number = |text: &str| text.parse::<u32>().ok().map(|number| number as usize);
    let shard = text.split_once('/').and_then(|(index, count)| {
        Some(Shard {
            index: number(index)?,
            count: number(count)?,
        })
    });
    shard
        .filter(|shard| (1..=shard.count).contains(&shard.index))
        .ok_or("give I/N with I from 1 to N, as in 2/8".into())
}

pub fn run(arguments: Arguments) -> Result<()> {
    let settings = arguments.settings.settings()?;
    settings.spec()?;
    let sequence = Sequence::list(&arguments.paths, &arguments.reading)?;
    if sequence.scene_count() == 0 || sequence.entries.iter().all(|entry| entry.fault.is_some()) {
        sequence.check_is_one_scene()?;
    }
    terminal::warn(sequence.notes.clone());
    let frames: Vec<_> = sequence.entries.iter().flat_map(|entry| entry.paths.clone()).collect();
    let gate = arguments.replacing.gate_for_files(&frames, &arguments.reading);
    let gate = gate.guarding(arguments.settings.files()).guarding(settings.files());
    let gate = gate.guarding(References::files(&arguments.reference));
    let formats = match arguments.formats.is_empty() {
        true => [&arguments.also[..], &[Format::Json]].concat(),
        false => arguments.formats.clone(),
    };
    if arguments.ensemble {
        return run_ensemble(&sequence, &settings, &formats, &gate, &arguments.out);
    }
    if !arguments.reference.is_empty() && !formats.contains(&Format::Json) {
        return Err(Error::Settings(
            "--reference keeps its figures in each result's JSON, so --formats must hold json".into(),
        ));
    }
    arguments.mean.as_deref().map(export::mean::mean_kind).transpose()?;
    let references = super::track::read_references(&arguments.reference)?;
    let batch = Batch {
        mean: arguments.mean.as_deref(),
        references: references.as_ref(),
        gate,
        sequence: &sequence,
        settings: &settings,
        folder: &arguments.out,
        formats: &formats,
        shard: arguments.shard,
    };
    let outcome = terminal::with_progress(|progress| batch.run(&mut Tracker::new(), progress))?;
    let noun = sequence.scene_noun();

    terminal::warn(
        outcome
            .across_gaps
            .iter()
            .map(|name| format!("the triplet around {name} spans a gap in time, and was not tracked")),
    );
    let channels = "every triplet spans a gap; if the frames are of several channels, name those of one, as in *_C13*";
    terminal::warn((outcome.across_gaps.len() == sequence.scene_count()).then(|| channels.to_owned()));
    let set_aside = |name| format!("the earlier result for {name} no longer holds, and now ends in .stale");
    terminal::warn(outcome.set_aside.iter().map(set_aside));
    let stale_validation = "the earlier validation no longer holds, and now ends in .stale";
    terminal::warn(outcome.has_stale_validation.then(|| stale_validation.to_owned()));
    let old_mean =
        |name| format!("{name} is left in the folder, but is the mean of results that have now been replaced");
    terminal::warn(outcome.old_means.iter().map(old_mean));
    terminal::warn(outcome.strays.first().map(|first| {
        let count = outcome.strays.len();
        format!("results of other frames and other settings are left in the folder: {count}, such as {first}")
    }));
    terminal::warn(outcome.unvouched.first().map(|first| {
        let count = outcome.unvouched.len();
        format!("exports that are not of this run are left in the folder, and with no JSON beside them may be out of date: {count}, such as {first}")
    }));
    outcome
        .failed
        .iter()
        .for_each(|(name, error)| terminal::tell(format!("failed: the {noun} around {name}: {error}")));
    let (written, done, failed) = (outcome.written, outcome.already_done, outcome.failed.len());
    terminal::tell(format!(
        "{written} written to {}, {done} skipped as already done, {failed} failed",
        arguments.out.display()
    ));
    if let Some(summary) = &outcome.validation {
        terminal::tell(format!("Collocated: {}", summary.overall.count));
        let none = "no reference wind was near enough in place, pressure and time; track one triplet to see which";
        terminal::warn((summary.overall.count == 0).then(|| none.to_owned()));
        summary
            .plain_rows()
            .iter()
            .for_each(|(label, value)| terminal::tell(format!("{label}: {value}")));
    }
    if let Some(path) = &arguments.mean {
        let mut mean = outcome
            .mean
            .ok_or_else(|| Error::file(path, format!("no {noun} could be tracked, so there is no mean")))?;
        mean.first.command = Some(super::command_line());
        export::mean::write(&mean, path)?;
        terminal::tell(format!("The mean of {} is in {}", mean.results, path.display()));
    }
    all_were(&outcome.unjudged, "compared with the reference")?;
    all_were(&outcome.not_in_mean, "added to the mean")?;
    all_tracked(failed, noun)
}

/// For results that were written, but of which something more was asked.
fn all_were(faults: &[(String, Error)], what: &str) -> Result<()> {
    faults.first().map_or(Ok(()), |(name, why)| {
        let count = faults.len();
        Err(Error::Frames(format!(
            "{count} of the results could not be {what}, first that for {name}: {why}"
        )))
    })
}

fn all_tracked(failed: usize, noun: &str) -> Result<()> {
    if failed > 0 {
        Err(Error::Frames(format!("{failed} of the {noun}s could not be tracked")))
    } else {
        Ok(())
    }
}

fn run_ensemble(
    sequence: &Sequence,
    settings: &Settings,
    formats: &[Format],
    gate: &Gate,
    folder: &Path,
) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;
    let results = Results::new(folder, "ensemble");
    if !gate.is_forced {
        ownership::check_ensemble(sequence, &results)?;
    }
    Results::admit([&results], formats, gate, None)?;
    let mut summed =
        terminal::with_progress(|progress| ensemble::run(&mut Tracker::new(), sequence, settings, progress))?;
    summed.tracking.command = Some(super::command_line());
    terminal::warn(summed.tracking.warnings());
    summed
        .left_out
        .iter()
        .for_each(|why| terminal::tell(format!("failed: {why}")));
    terminal::warn(results.write(&summed.tracking, formats)?);
    let (count, noun) = (summed.tracking.ensemble.unwrap_or_default(), sequence.scene_noun());
    terminal::tell(format!(
        "The ensemble of {count} {noun}s is in {}: {}",
        folder.display(),
        summed.tracking.summary()
    ));
    all_tracked(summed.left_out.len(), noun)
}
