//! The arguments that several commands share.

use crate::base::error::{Error, Result};
use crate::base::keys::{Group, Key, Values};
use crate::formats::images::Sequence;
use crate::image::reading::ReadOptions;
use crate::image::scene::Scene;
use crate::jobs::footage::Footage;
use crate::lab::simulated::{BuiltIn, HEADLINE_SIDE};
use crate::settings::{Settings, as_text, field, keys};
use clap::{Arg, ArgMatches, Command};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const CALIBRATE: &str = "calibrate";

#[derive(clap::Args)]
#[group(skip)]
pub struct Input {
    /// Image files, or a folder of them
    #[arg(value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
    /// A built-in simulated scene, in place of files
    #[arg(long, value_enum, conflicts_with = "paths", help_heading = "Reading")]
    pub scene: Option<BuiltIn>,
    /// Side of the headline scene, in pixels. Any other than the default is also that of the layers scene
    #[arg(long, value_name = "N", default_value_t = HEADLINE_SIDE as u16, value_parser = clap::value_parser!(u16).range(32..=22_000), help_heading = "Reading")]
    pub scene_size: u16,
    /// Seed of anything simulated
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Reading")]
    pub seed: u16,
    /// Which triplet of a longer sequence, or with --pairs which pair, counted from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Reading")]
    pub triplet: Option<u32>,
    #[command(flatten)]
    pub reading: ReadOptions,
}

impl Input {
    /// `otherwise` is the scene to use if neither files nor a scene are named.
    pub fn scene(&self, otherwise: Option<BuiltIn>) -> Result<Scene> {
        if self.paths.is_empty() {
            let nothing = || Error::Settings("name two or three image files, a folder, or --scene cyclone".into());
            let scene = self.scene.or(otherwise).ok_or_else(nothing)?;
            return scene.generate_in_memory(self.scene_size.into(), self.seed.into());
        }
        match self.triplet {
            None => Scene::open(&self.paths, &self.reading),
            Some(triplet) => self.sequence()?.scene(triplet as usize - 1),
        }
    }

    /// It has at least one scene, and the one that was asked for.
    fn sequence(&self) -> Result<Sequence> {
        let sequence = Sequence::list(&self.paths, &self.reading)?;
        let (count, noun) = (sequence.scene_count(), sequence.scene_noun());
        match self.triplet {
            Some(nth) if nth as usize > count => {
                sequence.first_fault()?;
                Err(Error::Settings(format!(
                    "there is no {noun} {nth}: the input holds {count}"
                )))
            }
            None if count == 0 => sequence.check_is_one_scene().map(|()| sequence),
            _ => Ok(sequence),
        }
    }

    /// Every frame, and which of their scenes was asked for, from 0.
    pub fn footage(&self) -> Result<(Footage, Option<usize>)> {
        if self.paths.is_empty() {
            return Ok((Footage::Scene(self.scene(None)?.into()), None));
        }
        let sequence = self.sequence()?;
        // A lone scene repeats them as its own warnings.
        super::terminal::warn(sequence.notes.iter().filter(|_| sequence.scene_count() > 1).cloned());
        Ok((
            Footage::Files(sequence.into()),
            self.triplet.map(|nth| nth as usize - 1),
        ))
    }
}

/// A flag for every setting, made from the table of keys.
#[derive(Default)]
pub struct SettingFlags {
    preset: Option<PathBuf>,
    given: Vec<(&'static str, String)>,
}

impl SettingFlags {
    pub fn is_empty(&self) -> bool {
        self.preset.is_none() && self.given.is_empty()
    }

    /// Takes a preset, unless one was named or a flag changes the boxes. Returns whether it did.
    pub fn start_from(&mut self, preset: &str) -> bool {
        let is_free = self.preset.is_none() && !["sbox", "bbox"].iter().any(|key| self.names(key));
        self.preset = self.preset.take().or(is_free.then(|| preset.into()));
        is_free
    }

    /// The files that the flags name.
    pub fn files(&self) -> Vec<PathBuf> {
        let is_file =
            |key: &Key| matches!(key.values, Values::Other { placeholder, .. } if placeholder.starts_with("FILE"));
        let named = self
            .given
            .iter()
            .filter(|(name, _)| keys().any(|key| key.name == *name && is_file(key)));
        let of_sky = self.settings().map(|settings| settings.files()).unwrap_or_default();
        named
            .map(|(_, path)| path.into())
            .chain(self.preset.clone())
            .chain(of_sky)
            .collect()
    }

    /// Whether the user asked for a setting by its flag.
    pub fn names(&self, key: &str) -> bool {
        self.given.iter().any(|(name, text)| *name == key && text != "off")
    }

    /// Removes a flag that this command reads as a list.
    pub fn take_list(&mut self, key: &str) -> Option<Vec<String>> {
        let place = self.given.iter().position(|given| given.0 == key)?;
        Some(
            self.given
                .remove(place)
                .1
                .split(',')
                .map(|item| item.trim().to_owned())
                .collect(),
        )
    }

    /// Removes a flag that this command takes several of.
    pub fn take_all(&mut self, key: &str) -> Vec<String> {
        self.given
            .extract_if(.., |given| given.0 == key)
            .map(|(_, text)| text)
            .collect()
    }

    pub fn settings(&self) -> Result<Settings> {
        if self.given.iter().filter(|given| given.0 == "kernel").count() > 1 {
            return Err(Error::Settings("only bench takes more than one --kernel".into()));
        }
        let mut settings = self
            .preset
            .as_ref()
            .map_or_else(|| Ok(Settings::default()), Settings::preset)?;
        self.given.iter().try_for_each(|(key, text)| match *key {
            "define" if text != "off" => settings.add_definitions(text),
            _ => settings.set_text(key, text),
        })?;
        Ok(settings)
    }
}

/// Turns `--regroup false` into `--regroup=false`. A switch cannot simply take the next word, which may be a frame.
pub fn with_switches_joined(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_switch = |word: &OsString| {
        let name = word.to_str().and_then(|word| word.strip_prefix("--"));
        name.and_then(|name| field(name).ok())
            .is_some_and(|field| matches!(field.key.values, Values::Switch))
    };
    let mut joined: Vec<OsString> = Vec::new();
    for word in words {
        let is_value = ["true", "false", "on", "off"].iter().any(|value| word == *value);
        match joined.last_mut().filter(|last| is_value && is_switch(last)) {
            Some(switch) => switch.extend(["=".into(), word]),
            None => joined.push(word),
        }
    }
    joined
}

fn takes_several(key: &Key) -> bool {
    matches!(key.values, Values::Other { placeholder, .. } if placeholder.ends_with("..."))
}

fn flag(key: &'static Key, defaults: &serde_json::Map<String, serde_json::Value>) -> Arg {
    let default = defaults
        .get(key.name)
        .filter(|value| !value.is_null())
        .map(|value| format!(" [default: {}]", as_text(value)));
    let heading = match key.group {
        Group::Search => "Search",
        Group::Pixels => "Choosing pixels",
        Group::Quality => "Quality (a threshold of \"off\" skips its test)",
        Group::Winds => "Winds",
        Group::Engine | Group::Knob => "Engine and schedule",
    };
    let flag = Arg::new(key.name)
        .long(key.flag())
        .help(format!("{}{}", key.help, default.unwrap_or_default()))
        .help_heading(heading);
    let flag = if key.name.contains('_') {
        flag.alias(key.name)
    } else {
        flag
    };
    match key.values {
        Values::Whole { .. } | Values::Real { .. } => flag.value_name("N").allow_negative_numbers(true),
        Values::OneOf(names) => flag.value_name("NAME").value_parser(names.to_vec()),
        Values::Switch => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        Values::Other { placeholder, .. } if takes_several(key) => flag
            .value_name(placeholder.trim_end_matches('.'))
            .num_args(1..)
            .action(clap::ArgAction::Append),
        Values::Other { placeholder, .. } => flag.value_name(placeholder).allow_negative_numbers(true),
    }
}

impl clap::Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        let names: Vec<_> = crate::settings::presets::PRESETS
            .iter()
            .map(|preset| preset.name)
            .collect();
        let help = format!(
            "Settings to start from, which flags override: {}, or a saved preset or result",
            names.join(", ")
        );
        let preset = Arg::new("preset")
            .long("preset")
            .value_name("NAME|FILE")
            .value_parser(clap::value_parser!(PathBuf));
        let defaults = Settings::default().to_map();
        let command = command
            .arg(preset.help(help).help_heading("Search"))
            .args(keys().map(|key| flag(key, &defaults)));
        let calibrate = Arg::new(CALIBRATE)
            .long(CALIBRATE)
            .value_name("X1,Y1,X2,Y2,LENGTH")
            .value_parser(super::values::calibration)
            .conflicts_with("pixel_size")
            .help("The pixel size from two points a known length apart, as in 40,12,840,15,50mm")
            .help_heading("Winds");
        let repeatable = |flag: Arg| flag.action(clap::ArgAction::Append);
        command
            .arg(calibrate)
            .mut_arg("step", |step| step.conflicts_with("overlap"))
            .mut_arg("kernel", repeatable)
            .mut_arg("define", repeatable)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let texts = |key: &Key| {
            let words: Vec<String> = matches.get_many(key.name).into_iter().flatten().cloned().collect();
            if takes_several(key) && words.len() > 1 {
                vec![serde_json::Value::from(words).to_string()]
            } else {
                words
            }
        };
        let given = keys().flat_map(|key| texts(key).into_iter().map(|text| (key.name, text)));
        Ok(Self {
            preset: matches.get_one("preset").cloned(),
            given: given
                .chain(
                    matches
                        .get_one::<f64>(CALIBRATE)
                        .map(|metres| ("pixel_size", metres.to_string())),
                )
                .collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds from 0.01 to 86400".into())
}
