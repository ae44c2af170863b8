//! What a result records about how it was made: enough to repeat it, and to know when that is needless.

use crate::base::json::to_map;
use crate::image::reading::ReadOptions;
use crate::image::scene::{Scene, Series};
use crate::pipeline::Tracking;
use crate::settings::Settings;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub hash: String,
    pub time: Option<Timestamp>,
    #[serde(default)]
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Provenance {
    pub version: String,
    pub command: String,
    pub inputs: Vec<Input>,
    pub reading: ReadOptions,
    pub settings: Map<String, Value>,
    /// Of the mask's file, which the settings only name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask_hash: Option<String>,
    /// Likewise of the files of a model, another channel or a cloud mask.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ancillary_stamp: Option<String>,
    /// Only if a filter took the background of a longer sequence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<Background>,
    /// The hashes of the files that a batch wrote beside this one, by format.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub exports: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Background {
    /// The sequence's files or folders.
    pub inputs: Vec<String>,
    pub stamp: Option<String>,
}

fn absolute(path: &PathBuf) -> String {
    std::path::absolute(path)
        .unwrap_or(path.clone())
        .to_string_lossy()
        .into_owned()
}

/// The sequence that a result depends on beyond its own frames, with its place there.
fn series_behind<'a>(scene: &'a Scene, settings: &Settings) -> Option<&'a (std::sync::Arc<dyn Series>, usize)> {
    scene
        .series
        .as_ref()
        .filter(|_| settings.stages.filter.takes_background())
}

impl Input {
    pub fn all_of(scene: &Scene) -> Vec<Self> {
        let input = |frame: &std::sync::Arc<crate::image::frame::Frame>| Self {
            name: frame.name.clone(),
            hash: frame.hash.clone(),
            time: frame.metadata.time,
            paths: frame.paths.iter().map(absolute).collect(),
        };
        scene.frames.iter().map(input).collect()
    }

    /// Whether these are the frames of a scene.
    pub fn are_of(inputs: &[Self], scene: &Scene) -> bool {
        inputs
            .iter()
            .map(|input| &input.hash)
            .eq(scene.frames.iter().map(|frame| &frame.hash))
    }
}

impl Provenance {
    pub fn of(tracking: &Tracking) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            command: command_line(tracking),
            inputs: Input::all_of(&tracking.scene),
            reading: tracking.scene.options.clone(),
            settings: tracking.settings.to_map(),
            mask_hash: tracking.settings.stages.screen.mask_hash.clone(),
            ancillary_stamp: tracking.settings.stages.sky.stamp.clone(),
            background: series_behind(&tracking.scene, &tracking.settings).map(|(series, _)| Background {
                inputs: series.inputs().iter().map(absolute).collect(),

                stamp: series.stamp(),
            }),
            exports: BTreeMap::new(),
        }
    }
}

/// The files to name for some frames, each given by its name and its files. One that holds several of the frames is
/// named once, and one that was given twice is named twice.
pub fn files_of<'a, P: PartialEq>(frames: impl IntoIterator<Item = (&'a str, &'a [P])>) -> Vec<&'a P> {
    let mut named: Vec<(&str, &[P])> = Vec::new();
    for (name, paths) in frames {
        if !named.iter().any(|earlier| earlier.1 == paths && earlier.0 != name) {
            named.push((name, paths));
        }
    }
    named.into_iter().flat_map(|(_, paths)| paths).collect()
}

/// A POSIX shell command that gives the same vectors.
pub fn command_line(tracking: &Tracking) -> String {
    let of_track = || command_for(&["track"], &tracking.scene, &tracking.settings);
    tracking.command.clone().unwrap_or_else(of_track)
}

/// `verb` is the command, with any flags of its own.
pub fn command_for(verb: &[&str], scene: &Scene, settings: &Settings) -> String {
    let (paths, arguments) = inputs_of(scene, settings);
    command_on(verb, paths, arguments, scene, settings)
}

/// It names the same frames from any folder.
pub fn command_with_whole_paths(tracking: &Tracking) -> String {
    let (paths, arguments) = inputs_of(&tracking.scene, &tracking.settings);
    let paths = Vec::from_iter(paths.into_iter().map(absolute).map(PathBuf::from));
    command_on(
        &["track"],
        paths.iter().collect(),
        arguments,
        &tracking.scene,
        &tracking.settings,
    )
}

/// The files, and the flags that choose a scene among them.
fn inputs_of<'a>(scene: &'a Scene, settings: &Settings) -> (Vec<&'a PathBuf>, Vec<String>) {
    match series_behind(scene, settings) {
        Some((series, nth)) => (series.inputs().iter().collect(), vec![format!("--triplet={}", nth + 1)]),
        None => (own_files(scene), scene.arguments.clone()),
    }
}

/// For the scene's whole sequence, and the features that those tracks start from.
pub fn trace_command(scene: &Scene, settings: &Settings, tracks: &[crate::products::tracks::Track]) -> String {
    let (paths, mut arguments) = match &scene.series {
        Some((series, _)) => (series.inputs().iter().collect(), Vec::new()),
        None => (own_files(scene), scene.arguments.clone()),
    };
    let starts = tracks.iter().map(|track| track.points[0]);
    arguments.extend(
        starts
            .clone()
            .take(1)
            .map(|start| format!("--from={}", start.frame + 1)),
    );
    arguments.extend(starts.map(|start| format!("--at={},{}", start.position[0], start.position[1])));
    command_on(&["trace"], paths, arguments, scene, settings)
}

fn own_files(scene: &Scene) -> Vec<&PathBuf> {
    files_of(scene.frames.iter().map(|frame| (&*frame.name, &*frame.paths)))
}

fn command_on(
    verb: &[&str],
    paths: Vec<&PathBuf>,
    arguments: Vec<String>,
    scene: &Scene,
    settings: &Settings,
) -> String {
    let mut words: Vec<String> = ["nephoscope"].iter().chain(verb).map(|&word| word.into()).collect();
    words.extend(arguments);
    // A name that begins with a dash must not be taken for a flag.
    words.extend(paths.iter().map(|path| path.to_string_lossy()).map(|path| {
        if path.starts_with('-') {
            format!("./{path}")
        } else {
            path.into()
        }
    }));
    for (name, value) in to_map(&scene.options) {
        let flag = format!("--{}", name.replace('_', "-"));
        words.extend(match value {
            Value::Null | Value::Bool(false) => None,
            Value::Bool(true) => Some(flag),
            Value::String(text) => Some(format!("{flag}={text}")),
            number => Some(format!("{flag}={number}")),
        });
    }
    words.extend(settings.flags());
    quoted(&words)
}

pub fn quoted(words: &[String]) -> String {
    let quote = |word: &str| {
        shlex::Quoter::new()
            .allow_nul(true)
            .quote(word)
            .map_or(String::new(), String::from)
    };
    let quoted = |word: &String| match word.split_once('=').filter(|_| word.starts_with("--")) {
        Some((flag, value)) => format!("{flag}={}", quote(value)),
        None => quote(word),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}
