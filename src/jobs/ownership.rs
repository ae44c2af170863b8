//! Whether the results that a batch would write over are of something else, and not merely out of date.

use super::results::{NOT_A_RESULT, Results};
use crate::base::error::{Error, Result};
use crate::base::hash;
use crate::base::named::Named;
use crate::export::{Format, Input, Provenance};
use crate::formats::images::{Entry, Sequence};
use crate::formats::ours;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const VARIABLE_FLAG: &str = "--variable";
const MEAN_FLAG: &str = "--mean";

/// What a result says that it is of.
struct Claim {
    format: Format,
    variable: Option<String>,
    /// Its middle frame's file, with the hash that the frame had if that was recorded.
    middle: Option<(PathBuf, Option<String>)>,
}

impl Claim {
    fn of_json(made: &Provenance) -> Self {
        let middle = made.inputs.iter().nth_back(1);
        Self {
            format: Format::Json,
            variable: made.reading.variable.clone(),
            middle: middle.and_then(|input| Some((input.paths.first()?.into(), Some(input.hash.clone())))),
        }
    }

    /// By its recorded command, in which the middle frame is the file of the same name as our `own`.
    fn of_export(results: &Results, format: Format, own: &Entry, own_variable: Option<&str>) -> Option<Self> {
        let (words, is_whole) =
            ours::command_in(&ours::head_of(&results.path(format))).filter(|_| results.is_ours(format))?;
        let variable = variable_in(&words, is_whole, own_variable);
        let middle = (words.iter().map(Path::new)).find(|path| path.file_name() == own.paths[0].file_name());
        Some(Self {
            format,
            variable: variable.map(String::from),
            middle: middle.map(|path| (path.into(), None)),
        })
    }
}

fn value_of<'a>(flag: &str, words: &'a [String]) -> Option<&'a str> {
    let mut parts = words.iter().flat_map(|word| word.splitn(2, '='));
    parts.by_ref().find(|&part| part == flag).and(parts.next())
}

/// A command that has been cut short may have named our `own`.
fn variable_in<'a>(words: &'a [String], is_whole: bool, own: Option<&'a str>) -> Option<&'a str> {
    value_of(VARIABLE_FLAG, words).or(own.filter(|_| !is_whole))
}

/// That of a frame, which has to be decoded for it.
pub fn channel_of(sequence: &Sequence, index: usize) -> Option<String> {
    sequence.frame(index).ok()?.metadata.channel.clone()
}

fn names(title: &str, channel: &str) -> bool {
    format!(", {title}").contains(&format!(", {channel}, "))
}

/// What a result is of, if it was asked for with another variable. To name the default one is to ask for the same.
fn other_variable(
    sequence: &Sequence,
    index: usize,
    theirs: Option<&str>,
    title: impl Fn() -> Option<String>,
) -> Option<String> {
    let is_the_same = match (sequence.options.variable.as_deref(), theirs) {
        (Some(own), None) => title().is_some_and(|title| names(&title, own)),
        (None, Some(theirs)) => channel_of(sequence, index).is_some_and(|own| own == theirs),
        (own, theirs) => own == theirs,
    };
    (!is_the_same).then(|| format!("another variable, {}", theirs.unwrap_or("the default one")))
}

/// Likewise by its title, which tells files that hold one variable each.
fn other_channel(sequence: &Sequence, index: usize, title: String) -> Option<String> {
    (!names(&title, &channel_of(sequence, index)?)).then(|| format!("another variable, in {title}"))
}

/// The user has named its file, so one of other frames is replaced, as any earlier output is.
pub fn check_mean(sequence: &Sequence, path: &Path) -> Result<()> {
    let (head, own) = (ours::head_of(path), sequence.options.variable.as_deref());
    let (words, is_whole) = ours::command_in(&head).unwrap_or_default();
    let (variable, title) = (variable_in(&words, is_whole, own), || ours::title_in(&head));
    let other = || other_variable(sequence, 0, variable, title).or_else(|| other_channel(sequence, 0, title()?));
    let cause = if !ours::may_be_our_mean(&head) {
        NOT_A_RESULT.into()
    } else if let Some(whose) = other() {
        format!("it is the result of {whose}")
    } else {
        return Ok(());
    };
    let path = path.into();
    Err(Error::NotOurs { path, cause })
}

/// The names of those in a folder that were written as a `--mean`, apart from our `own`.
pub fn other_means_in(folder: &Path, own: Option<&Path>) -> Vec<String> {
    let is_a_mean = |name: &String| {
        let (words, _) = ours::command_in(&ours::head_of(&folder.join(name))).unwrap_or_default();
        value_of(MEAN_FLAG, &words).is_some_and(|path| Path::new(path).ends_with(name))
    };
    let files = folder.read_dir().into_iter().flatten().flatten();
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    let mut means = Vec::from_iter(
        names
            .filter(|name| own.is_none_or(|own| !own.ends_with(name)))
            .filter(is_a_mean),
    );
    means.sort();
    means
}

/// Tells whether a result was made from one of the sequence's files, when that held something else.
pub fn outliving_a_frame_of(sequence: &Sequence) -> impl Fn(&Provenance) -> bool {
    let place = |(index, entry): (usize, &Entry)| Some((std::path::absolute(&entry.paths[0]).ok()?, index));
    let index_of: HashMap<PathBuf, usize> = sequence.entries.iter().enumerate().filter_map(place).collect();
    move |made| {
        let has_changed = |input: &Input| {
            let index = input.paths.first().and_then(|path| index_of.get(Path::new(path)));
            index.is_some_and(|&index| sequence.hash(index).is_ok_and(|hash| hash != input.hash))
        };
        made.reading == sequence.options && made.inputs.iter().any(has_changed)
    }
}

/// For the results of a scene. `made` is what their JSON says, if there is one.
pub fn check(sequence: &Sequence, scene: usize, results: &Results, made: Option<&Provenance>) -> Result<()> {
    check_unless(sequence, scene, results, made, |own, theirs| own == theirs)
}

/// An ensemble is out of date, and no other's, if its folder has gained or lost frames.
pub fn check_ensemble(sequence: &Sequence, results: &Results) -> Result<()> {
    let is_kin = |own: &Path, theirs: &Path| own.parent() == theirs.parent();
    check_unless(sequence, 0, results, results.provenance().as_ref(), is_kin)
}

fn check_unless(
    sequence: &Sequence,
    scene: usize,
    results: &Results,
    made: Option<&Provenance>,
    is_kin: fn(&Path, &Path) -> bool,
) -> Result<()> {
    let (index, variable) = (sequence.frames_of(scene).end - 2, sequence.options.variable.as_deref());
    let own = &sequence.entries[index];
    let of_export = |&format: &Format| Claim::of_export(results, format, own, variable);
    let claims = match made {
        Some(made) => vec![Claim::of_json(made)],
        None => Format::OFFERED.iter().filter_map(of_export).collect(),
    };
    // Frames that have been moved, or copied, are still the same ones.
    let other_frame = |(path, hash): (PathBuf, Option<String>)| {
        let (ours, theirs) = (own.paths[0].canonicalize().ok()?, path.canonicalize().ok()?);
        let differs = || match hash {
            Some(hash) => sequence.hash(index).is_ok_and(|own| own != hash),
            None => hash::of_file(&ours) != hash::of_file(&theirs),
        };
        (!is_kin(&ours, &theirs) && differs()).then_some(theirs)
    };
    // Its title is all that is left of frames that have gone. Only one that has changed is decoded.
    let of_other_channel = || {
        let middle = made?.inputs.iter().nth_back(1)?;
        sequence.hash(index).ok().filter(|own| *own != middle.hash)?;
        other_channel(sequence, index, results.title()?)
    };
    for claim in claims {
        let whose = other_variable(sequence, index, claim.variable.as_deref(), || results.title())
            .or_else(|| Some(format!("another frame, {}", other_frame(claim.middle?)?.display())))
            .or_else(of_other_channel);
        if let Some(whose) = whose {
            return Err(results.not_ours(claim.format, format!("it is the result of {whose}")));
        }
    }
    Ok(())
}
