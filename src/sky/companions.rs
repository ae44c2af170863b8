//! Other images of the same moments as the frames, on the same grid.

use crate::base::error::{Error, Result};
use crate::formats::images::Sequence;
use crate::formats::mask::{self, check_is_on_grid};
use crate::image::frame::Frame;
use crate::image::mask::Mask;
use crate::image::reading::ReadOptions;
use crate::image::scene::Scene;

use jiff::Timestamp;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The channels and products of one scan begin within this share of the time between scans.
const SAME_SCAN_SHARE: f64 = 0.1;
/// One file may give a short scan's start, and another its middle.
const SAME_SCAN_S: f64 = 10.0;
/// ABI's binary mask, and NWC SAF's.
const MASK_VARIABLES: [&str; 3] = ["BCM", "cma", "cloud_mask"];

/// The place of the entry that is nearest to a time, and how many seconds from it that is.
fn nearest(sequence: &Sequence, time: Option<Timestamp>) -> Option<(usize, f64)> {
    let apart = |place: usize| {
        Some((
            place,
            sequence.entries[place].time?.duration_since(time?).as_secs_f64().abs(),
        ))
    };
    (0..sequence.entries.len())
        .filter_map(apart)
        .min_by(|a, b| a.1.total_cmp(&b.1))
}

fn shortest_interval(scene: &Scene) -> f64 {
    scene.intervals().into_iter().flatten().reduce(f64::min).unwrap_or(0.0)
}

fn is_same_scan(seconds_apart: f64, scene: &Scene) -> bool {
    seconds_apart <= SAME_SCAN_S.max(SAME_SCAN_SHARE * shortest_interval(scene))
}

fn seconds_apart(a: &Frame, b: &Frame) -> Option<f64> {
    Some(a.metadata.time?.duration_since(b.metadata.time?).as_secs_f64().abs())
}

fn no_water_vapour_for(like: &Frame) -> Error {
    let time = like.metadata.time.map(|time| format!(" ({time})")).unwrap_or_default();
    Error::Frames(format!(
        "no water-vapour image is of the same scan as {}{time}",
        like.name
    ))
}

/// Those that came with the frames, if they suit them.
pub fn own_water_vapour(scene: &Scene) -> Result<Vec<Arc<Frame>>> {
    let checked = |(nth, like): (usize, &Arc<Frame>)| {
        let suits = |image: &&Arc<Frame>| seconds_apart(image, like).is_none_or(|seconds| is_same_scan(seconds, scene));
        let image = scene.companions.water_vapour.get(nth).filter(suits);
        let image = image.ok_or_else(|| no_water_vapour_for(like))?;
        check_is_on_grid(image, like, "the water-vapour image").map(|()| image.clone())
    };
    scene.frames.iter().enumerate().map(checked).collect()
}

/// One for each frame. `words` are whole paths, or the name of a variable.
pub fn water_vapour(words: &[String], scene: &Scene) -> Result<Vec<Arc<Frame>>> {
    let (paths, names): (Vec<_>, Vec<_>) = words.iter().partition(|word| Path::new(word).is_absolute());
    if let [first, second, ..] = names[..] {
        return Err(Error::Settings(format!(
            "water_vapour takes one variable, and neither {first} nor {second} is a file"
        )));
    }
    let mut own_files: Vec<&PathBuf> = scene.frames.iter().flat_map(|frame| &frame.paths).collect();
    own_files.dedup();
    let options = ReadOptions {
        variable: names.first().map(|&name| name.clone()),
        pairs: false,
        ..scene.options.clone()
    };
    let listed = match (&paths[..], &own_files[..]) {
        ([], []) => {
            return Err(Error::Settings(format!(
                "water_vapour: {} is not a file, and these frames have no variables",
                words[0]
            )));
        }
        ([], own) => Sequence::list(own, &options),
        (paths, _) => Sequence::list(paths, &options),
    };
    let sequence = listed?;
    let is_sound = sequence.entries.iter().any(|entry| entry.fault.is_none());
    let frame = |(nth, like): (usize, &Arc<Frame>)| {
        let by_name = sequence
            .entries
            .iter()
            .position(|entry| paths.is_empty() && entry.name == like.name && entry.paths == like.paths);
        let place = by_name.or(match nearest(&sequence, like.metadata.time) {
            Some((place, seconds)) => is_same_scan(seconds, scene).then_some(place),
            None => (is_sound && sequence.entries.len() == scene.frames.len()).then_some(nth),
        });
        let Some(place) = place else {
            sequence.first_fault()?;
            return Err(no_water_vapour_for(like));
        };
        let frame = sequence.frame(place)?;
        check_is_on_grid(&frame, like, "the water-vapour image").map(|()| frame)
    };
    let frames = scene.frames.iter().enumerate().map(frame).collect::<Result<_>>();
    frames.map_err(|error| match error {
        Error::Choice { path, cause, choices } => Error::file(
            &path,
            format!("{cause}; name one after --water-vapour: {}", choices.join(", ")),
        ),
        other => other,
    })
}

/// The one nearest in time to the middle frame.
pub fn cloud_image(paths: &[PathBuf], scene: &Scene) -> Result<Arc<Frame>> {
    let mut sequence = Sequence::list(paths, &ReadOptions::default())?;
    if let Err(Error::Choice { path, choices, .. }) = sequence.first_fault() {
        let several = || {
            Error::file(
                &path,
                format!(
                    "it holds several images, and none is named {}",
                    MASK_VARIABLES.join(" or ")
                ),
            )
        };
        let variable = choices
            .into_iter()
            .find(|name| MASK_VARIABLES.contains(&name.as_str()))
            .ok_or_else(several)?;
        sequence = Sequence::list(
            paths,
            &ReadOptions {
                variable: Some(variable),
                ..ReadOptions::default()
            },
        )?;
    }
    let place = match nearest(&sequence, scene.middle().metadata.time) {
        Some((place, _)) => place,
        None if sequence.entries.len() == 1 => 0,
        None => {
            sequence.first_fault()?;
            return Err(Error::file(
                &paths[0],
                "there are several cloud masks, and no times to choose one by",
            ));
        }
    };
    sequence.frame(place)
}

pub fn cloud_mask(image: &Frame, scene: &Scene, notes: &mut Vec<String>) -> Result<Mask> {
    let middle = scene.middle();
    if let Some(seconds) = seconds_apart(image, middle).filter(|&seconds| !is_same_scan(seconds, scene)) {
        let apart = format!("the cloud mask is {seconds:.0} s from the time of {}", middle.name);
        if seconds > (1.0 + SAME_SCAN_SHARE) * shortest_interval(scene) {
            return Err(image.refusal(apart));
        }
        notes.push(format!("{}: {apart}, so its clouds have moved", image.name));
    }
    // Where the mask does not know, a wind must earn its place by the other tests.
    mask::of_frame(image, middle, "the cloud mask")
}
