//! The values that a study goes through, and their combinations.

use crate::base::error::{Error, Result};
use crate::export::command_for;
use crate::image::scene::Scene;
use crate::pipeline::Engines;
use crate::settings::{EngineKind, Settings};

const MAX_TRIALS: usize = 1000;

/// What the list of spacings is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    Overlap,
    Step,
}

/// Values with commas between them. An empty list leaves its setting as it is.
#[derive(Debug, Clone)]
pub struct Lists {
    pub target_boxes: String,
    pub search_boxes: String,
    pub spacing: Spacing,
    pub spacings: String,
    pub vector_lengths: String,
}

impl Default for Lists {
    fn default() -> Self {
        Self {
            target_boxes: "16,24,32,48".into(),
            search_boxes: "46,54,62,78".into(),
            spacing: Spacing::Overlap,
            spacings: String::new(),
            vector_lengths: String::new(),
        }
    }
}

/// At least one, and no two alike.
pub struct Combinations {
    pub(super) settings: Vec<Settings>,
}

impl Lists {
    /// By their keys, without the empty ones.
    fn given(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let lists = [
            ("sbox", &self.target_boxes),
            ("bbox", &self.search_boxes),
            (
                if self.spacing == Spacing::Step {
                    "step"
                } else {
                    "overlap"
                },
                &self.spacings,
            ),
            ("vector_length", &self.vector_lengths),
        ];
        lists.into_iter().filter(|(_, list)| !list.trim().is_empty())
    }

    /// The `sweep` command that runs this study.
    pub fn command(&self, scene: &Scene, base: &Settings) -> String {
        let (mut others, defaults, mut words) = (base.clone(), Settings::default().to_map(), vec!["sweep".to_owned()]);
        for (key, list) in self.given() {
            words.push(format!("--{}={list}", key.replace('_', "-")));
            let replaced = if key == "step" { "overlap" } else { key };
            others
                .set(replaced, defaults.get(replaced).cloned())
                .expect("defaults are allowed");
        }
        command_for(&words.iter().map(String::as_str).collect::<Vec<_>>(), scene, &others)
    }

    /// Those that leave room to search.
    pub fn combinations(&self, base: &Settings) -> Result<Combinations> {
        let mut base = base.clone();
        base.execution.user_kernel()?;
        if !self.vector_lengths.trim().is_empty() && !Engines::wants_gpu(&base.execution) {
            if base.execution.engine != EngineKind::Auto {
                return Err(Error::Settings(
                    "only the GPU has a vector length; choose the gpu engine".into(),
                ));
            }
            base.execution.engine = EngineKind::Gpu;
        }
        let mut all = vec![base];
        for (key, list) in self.given() {
            let with = |mut settings: Settings, value: &str| settings.set_text(key, value.trim()).map(|()| settings);
            all = all
                .iter()
                .flat_map(|settings| list.split(',').map(|value| with(settings.clone(), value)))
                .take(MAX_TRIALS + 1)
                .collect::<Result<_>>()?;
            if all.len() > MAX_TRIALS {
                return Err(Error::Settings(format!(
                    "a sweep takes at most {MAX_TRIALS} combinations"
                )));
            }
        }
        let work = |settings: &Settings| {
            let spec = settings.spec().ok().filter(|spec| spec.reach() > 0)?;
            Some((
                spec.target_box,
                spec.reach(),
                spec.step,
                settings.execution.resolve(None).vector_length,
            ))
        };
        let mut seen = std::collections::HashSet::new();
        all.retain(|settings| work(settings).is_some_and(|work| seen.insert(work)));
        if all.is_empty() {
            return Err(Error::Settings(
                "no search box in the sweep is larger than a target box".into(),
            ));
        }
        Ok(Combinations { settings: all })
    }
}

/// For a combination that has not run.
pub fn label(settings: &Settings) -> String {
    let (boxes, step) = (&settings.stages.targets, settings.spec().map_or(0, |spec| spec.step));
    super::trial::label(
        [boxes.sbox, boxes.bbox, step],
        settings.execution.resolve(None).vector_length,
    )
}
