//! What is done with a file that the user has chosen.

use super::App;
use crate::base::atomic;
use crate::base::error::{Error, Result};
use crate::export::{self, Gate, Kind};
use crate::formats::mask;
use crate::gui::commands::Purpose;
use crate::gui::session::Notice;
use crate::gui::shell::dialogs::{Chosen, Dialog};
use crate::gui::shell::outputs;
use crate::gui::{Session, Source, actions};
use crate::image::reading::ReadOptions;
use crate::jobs::nowcast::{Nowcast, USUAL_STEPS};
use crate::jobs::trace::Trace;
use crate::jobs::{animation, heatmap};
use crate::lab::emit::{self, Language};
use crate::products::tracks::Track;
use crate::render::MapFigure;
use crate::render::sheet::figure_kind;
use crate::search::gpu::user;
use crate::settings::presets;
use std::path::{Path, PathBuf};

impl App {
    pub(super) fn use_files(
        &mut self,
        Chosen {
            purpose,
            paths,
            is_forced,
        }: Chosen,
    ) {
        let path = paths[0].clone();
        let gate = outputs::gate(&self.session, &self.tables, is_forced);
        let admitted = match purpose {
            Purpose::Program(language) => write_program(&mut self.session, language, &path, gate),
            _ => outputs::admit(&gate, purpose, &path),
        };
        match admitted.and_then(|()| self.use_admitted(purpose, paths)) {
            Ok(()) => {}
            Err(Error::NotOurs { path: file, cause }) => {
                let named = format!("{}: {cause}", file.file_name().unwrap_or_default().display());
                let cause = if file == path { cause } else { named };
                self.open_dialog(Dialog::Replace(purpose, path, cause));
            }
            Err(refusal) => self.session.notice = Some(Notice::Failed(refusal)),
        }
    }

    fn use_admitted(&mut self, purpose: Purpose, paths: Vec<PathBuf>) -> Result<()> {
        let (session, path) = (&mut self.session, paths[0].clone());
        if matches!(
            purpose,
            Purpose::Profile | Purpose::ReferenceWinds | Purpose::LoadBenchmark
        ) {
            self.tables.extend(paths.iter().cloned());
        }
        match purpose {
            Purpose::Program(_) => {}
            Purpose::Frames if path.extension().is_some_and(|ending| ending == "wgsl") => session.load_kernel(&path),
            Purpose::Kernel => session.load_kernel(&path),
            Purpose::NewKernel => {
                atomic::write(&path, |out| out.write_all(user::TEMPLATE.as_bytes()))?;
                session.load_kernel(&path);
            }
            Purpose::Frames | Purpose::Folder | Purpose::LoadPreset | Purpose::OpenBenchmark => {
                session.open(Source::Files(paths, ReadOptions::default()), 0)
            }
            Purpose::SavePreset => {
                let settings = session.settings.clone();
                session.save(path, move |path| presets::save(&settings, path))
            }
            Purpose::Export(format) => {
                let tracking = session.result_to_export()?;
                if let Some(why) = export::warning_about(&tracking, format) {
                    return Err(Error::file(&path, why.replace("is empty", "would be empty")));
                }
                let references = self.analysis.reference.loaded();
                session.save(path, move |path| {
                    let mut tracking = (*tracking).clone();
                    // The Reference tab has shown why a reference does not suit, and that must not cost the export.
                    _ = references.map(|references| tracking.validate(&references));
                    export::save(&tracking, format, path)
                })
            }
            Purpose::Figure(_) => self.save_figure(path)?,
            Purpose::Heatmap(measure) => {
                let tracking = session.result_to_export()?;
                session.save_on_engine(path, move |tracker, path, progress| {
                    heatmap::save(tracker, &tracking, measure, path, progress).map(drop)
                });
            }
            Purpose::Field => {
                let tracking = session.result_to_export()?;
                session.save_on_engine(path, move |tracker, path, progress| {
                    export::field::write(&tracking, &*tracker.field(&tracking, progress)?, path)
                });
            }
            Purpose::Nowcast => save_nowcast(session, path)?,
            Purpose::Tracks => save_tracks(session, self.map.followed.tracks(), path)?,
            Purpose::LineProfile => {
                let line = session
                    .marks
                    .line
                    .ok_or(Error::Frames("draw a line on the map first".into()))?;
                let tracking = session.result_to_export()?;
                session.save(path, move |path| export::write_line(&tracking, line, path));
            }
            Purpose::Screenshot => self.screenshot.ask(path),
            Purpose::Animation => save_loop(session, path)?,
            Purpose::Mask => {
                session
                    .scene()
                    .map(|scene| mask::read(&path, scene.middle()))
                    .transpose()?;
                session.settings.set("mask", path.to_string_lossy())?;
            }
            Purpose::Profile => session.settings.stages.height.profile = Some(crate::winds::Profile::read(&path)?),
            Purpose::Model | Purpose::WaterVapour | Purpose::CloudMask => {
                let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
                session.settings.set(purpose.setting().unwrap_or_default(), names)?;
            }
            Purpose::ReferenceWinds => {
                self.analysis.reference.load(paths, session);
                self.commands
                    .push(crate::gui::commands::Command::Act(actions::REFERENCE));
            }
            Purpose::LoadBenchmark => self.tune.load_baseline(&path, session)?,
            Purpose::RunTable
            | Purpose::SaveBenchmark
            | Purpose::BenchmarkTable
            | Purpose::SaveStudy
            | Purpose::StudyTable => self.tune.save(purpose, path, session)?,
        }
        Ok(())
    }

    fn save_figure(&mut self, path: PathBuf) -> Result<()> {
        let (session, sheet, kind) = (&mut self.session, self.memory.sheet, figure_kind(&path));
        if let Some(charts) = self.dialogs.charts.clone() {
            session.save(path, move |path| sheet.save(&charts, kind, path, ""));
            return Ok(());
        }
        let (tracking, pinned, style) = (
            session.result_to_export()?,
            session.pinned().cloned(),
            session.style.clone(),
        );
        session.save_on_engine(path, move |tracker, path, progress| {
            let figure = MapFigure::new(tracker, &tracking, pinned.as_deref(), &style, progress)?;
            sheet.save(&figure, kind, path, &export::command_line(&tracking))
        });
        Ok(())
    }
}

fn write_program(session: &mut Session, language: Language, folder: &Path, gate: Gate) -> Result<()> {
    emit::save(&session.program(language)?.files()?, folder, gate)?;
    session.notice = Some(Notice::Done(format!(
        "Wrote {}; run make check there",
        folder.display()
    )));
    Ok(())
}

/// From the triplet that is shown.
fn save_nowcast(session: &mut Session, path: PathBuf) -> Result<()> {
    let (mut tracking, style) = ((*session.result_to_export()?).clone(), session.style.clone());
    tracking.command = Some(export::command_for(&["nowcast"], &tracking.scene, &tracking.settings));
    let is_loop = Purpose::Nowcast.output(&path)? == Some(Kind::Gif);
    session.save_on_engine(path, move |tracker, path, progress| {
        let nowcast = Nowcast::new(tracker, &tracking, USUAL_STEPS, progress)?;
        if is_loop {
            nowcast.write_gif(tracker, &style, path, progress)
        } else {
            nowcast.gridded().write_netcdf(path)
        }
    });
    Ok(())
}

/// Those that have been clicked or, with none, all that the sequence holds.
fn save_tracks(session: &mut Session, clicked: &[Track], path: PathBuf) -> Result<()> {
    let loaded = session
        .loaded
        .clone()
        .ok_or(Error::Frames("open some frames first".into()))?;
    let (settings, mut tracks) = (session.settings.clone(), clicked.to_vec());
    let is_table = Purpose::Tracks.output(&path)? == Some(Kind::CSV);
    let command = export::trace_command(&loaded.scene, &settings, clicked);
    session.save_on_engine(path, move |tracker, path, progress| {
        if tracks.is_empty() {
            tracks = Trace {
                footage: &loaded.footage(),
                settings: &settings,
                first: 0,
                starts: &[],
            }
            .run(tracker, progress)?;
        }
        match is_table {
            true => export::tracks::write_csv(&tracks, &command, path),
            false => export::tracks::write_geojson(&tracks, loaded.scene.navigation().is_some(), &command, path),
        }
    });
    Ok(())
}

fn save_loop(session: &mut Session, path: PathBuf) -> Result<()> {
    let sequence = session.loaded.as_ref().and_then(|loaded| loaded.sequence.clone());
    let (sequence, _) = sequence.ok_or(Error::Frames("a loop needs a folder of frames".into()))?;
    let (settings, style) = (session.settings.clone(), session.style.clone());
    let chore = session
        .live
        .workers
        .on_engine("Drawing the loop", move |tracker, progress| {
            let saved = animation::save(tracker, &sequence, &settings, &style, &path, progress)?;
            let said = format!("Saved {} triplets to {}", saved.triplets, path.display());
            Ok(match saved.left_out.first() {
                Some(why) => Notice::Warning(format!("{said}, and left out {}. {why}", saved.left_out.len())),
                None => Notice::Done(said),
            })
        });
    session.keep(chore);
    Ok(())
}
