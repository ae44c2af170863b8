//! From what the user asked to open, to a scene that is ready to draw. It runs off the window's thread.

use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::progress::Progress;
use crate::export::{Provenance, files_of};
use crate::formats::fetch;
use crate::formats::images::Sequence;
use crate::image::reading::ReadOptions;
use crate::image::scene::Scene;
use crate::jobs::footage::Footage;
use crate::lab::bench::Report;
use crate::lab::simulated::BuiltIn;
use crate::lab::study::Study;
use crate::render::{Mipmap, Outlines};
use crate::settings::Settings;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug, Clone)]
pub enum Source {
    /// With the headline scene's side, and a seed.
    BuiltIn(BuiltIn, usize, u32),
    /// Frames, a folder, or one saved result or preset.
    Files(Vec<PathBuf>, ReadOptions),
    Download(fetch::Request),
}

#[derive(Clone)]
pub struct Loaded {
    pub source: Source,
    pub scene: Scene,
    /// With the place of the scene in it.
    pub sequence: Option<(Arc<Sequence>, usize)>,
    pub mipmaps: Vec<Arc<Mipmap>>,
    pub outlines: Arc<Outlines>,
}

/// A saved result brings settings as well as frames, and a preset only settings.
#[derive(Default)]
pub struct Opened {
    pub loaded: Option<Loaded>,
    pub settings: Option<Settings>,
    pub measured: Option<Measured>,
}

/// Saved times, which bring neither.
pub enum Measured {
    Benchmark(Report),
    Study(Study),
}

impl Opened {
    pub fn frames(loaded: Loaded) -> Self {
        Self {
            loaded: Some(loaded),
            ..Self::default()
        }
    }
}

impl Loaded {
    pub fn new(source: Source, scene: Scene, sequence: Option<(Arc<Sequence>, usize)>) -> Self {
        let mipmaps = scene
            .frames
            .iter()
            .map(|frame| Arc::new(Mipmap::of(frame.clone())))
            .collect();
        Self {
            source,
            mipmaps,
            outlines: Outlines::of(scene.middle()).into(),
            scene,
            sequence,
        }
    }

    pub fn of_triplet(source: Source, sequence: Arc<Sequence>, nth: usize) -> Result<Self> {
        Ok(Self::new(source, sequence.scene(nth)?, Some((sequence, nth))))
    }

    /// Its files in order, how they are read and its place among them, if no times fix that order.
    pub fn order(&self) -> Option<(Vec<PathBuf>, ReadOptions, usize)> {
        let (Source::Files(_, options), Some((sequence, nth))) = (&self.source, &self.sequence) else {
            return None;
        };
        let paths: Vec<_> = sequence.entries.iter().map(|entry| entry.paths[0].clone()).collect();
        let is_free = self.scene.intervals().is_none() && paths.windows(2).all(|pair| pair[0] != pair[1]);
        is_free.then(|| (paths, options.clone(), *nth))
    }

    pub fn footage(&self) -> Footage {
        self.sequence.as_ref().map_or_else(
            || Footage::Scene(self.scene.clone().into()),
            |(sequence, _)| Footage::Files(sequence.clone()),
        )
    }

    /// The place of the scene's first frame in that.
    pub fn first_frame(&self) -> usize {
        self.sequence
            .as_ref()
            .map_or(0, |(sequence, nth)| sequence.frames_of(*nth).start)
    }

    pub fn spans_gap(&self) -> bool {
        self.sequence
            .as_ref()
            .is_some_and(|(sequence, nth)| sequence.spans_gap(*nth))
    }
}

pub fn open(source: Source, triplet: usize, progress: &Progress) -> Result<Opened> {
    let (paths, options) = match &source {
        Source::BuiltIn(scene, side, seed) => {
            return Ok(Opened::frames(Loaded::new(
                source.clone(),
                scene.generate_in_memory(*side, *seed)?,
                None,
            )));
        }
        Source::Download(request) => (
            fetch::fetch(request, &fetch::default_folder(), fetch::USUAL_TIMEOUT, progress)?,
            ReadOptions::default(),
        ),
        Source::Files(paths, options) => match &paths[..] {
            [path]
                if path
                    .extension()
                    .is_some_and(|ending| ending == "json" || ending == "geojson") =>
            {
                return reopen(path);
            }
            _ => (paths.clone(), options.clone()),
        },
    };
    let sequence = Sequence::list(&paths, &options)?;
    if sequence.entries.len() <= 3 {
        sequence.check_is_one_scene()?;
    }
    // A bad frame at the start of a long sequence should not keep the rest from opening.
    let is_sound = |&nth: &usize| !sequence.has_bad_frame(nth);
    let nth = (triplet.min(sequence.scene_count() - 1)..sequence.scene_count())
        .find(is_sound)
        .unwrap_or(0);
    Loaded::of_triplet(Source::Files(paths, options), sequence.into(), nth).map(Opened::frames)
}

fn reopen(path: &Path) -> Result<Opened> {
    let file = json::read(path)?;
    let measured = match () {
        () if file.contains_key("schedules") => Some(Measured::Benchmark(Report::load(path)?)),
        () if file.contains_key("trials") => Some(Measured::Study(Study::load(path)?)),
        () => None,
    };
    if measured.is_some() {
        return Ok(Opened {
            measured,
            ..Opened::default()
        });
    }
    let settings = Some(Settings::preset(path)?);
    // No one scene would give an ensemble's vectors.
    let is_ensemble = file.contains_key("ensemble");
    let Some(made) = serde_json::from_value::<Provenance>(file.into())
        .ok()
        .filter(|_| !is_ensemble)
    else {
        return Ok(Opened {
            settings,
            ..Opened::default()
        });
    };
    let files = files_of(made.inputs.iter().map(|input| (&*input.name, &*input.paths)));
    let files = made
        .background
        .as_ref()
        .map_or(files, |background| background.inputs.iter().collect());
    let paths: Vec<PathBuf> = files.into_iter().map(PathBuf::from).collect();
    if paths.is_empty() || !paths.iter().all(|path| path.exists()) {
        return Ok(Opened {
            settings,
            ..Opened::default()
        });
    }
    let sequence = Sequence::list(&paths, &made.reading)?;
    let is_first = |&nth: &usize| sequence.entries[sequence.frames_of(nth).start].name == made.inputs[0].name;
    let nth = (0..sequence.scene_count())
        .find(is_first)
        .ok_or_else(|| Error::file(path, "its frames are no longer in their files"))?;
    let loaded = Loaded::of_triplet(Source::Files(paths, made.reading), sequence.into(), nth)?;
    Ok(Opened {
        loaded: Some(loaded),
        settings,
        measured: None,
    })
}
