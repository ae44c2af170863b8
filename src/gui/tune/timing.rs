//! Logs each result, and replaces its single time with a fair one: verified, warm, and in turn with any other.

use super::log::Log;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::statistics::{Comparison, three_figures};
use crate::gui::Session;
use crate::image::scene::Scene;
use crate::lab::bench::whole;
use crate::lab::runs::Run;
use crate::lab::study::{Trial, known_motion};
use crate::pipeline::{Same, Task, Tracker, Tracking};
use crate::search::gpu::Schedule;
use crate::settings::Settings;

type Timed = Vec<(Run, Option<Schedule>)>;

#[derive(Default)]
pub struct Timing {
    logged: Option<Same<Tracking>>,
    /// The result and the pinned one that were last set to be timed, so that a failure is not repeated.
    attempted: Option<(Same<Tracking>, Option<Same<Tracking>>)>,
    of_result: Option<Task<Timed>>,
    of_selected: Option<Task<Timed>>,
    /// How the present result's time compares with the pinned one's.
    pub verdict: Option<String>,
}

fn schedule_of(tracking: &Tracking) -> Option<Schedule> {
    tracking.run.gpu.as_ref().map(|gpu| gpu.schedule)
}

fn time(tracker: &mut Tracker, scene: &Scene, all: &[Settings], progress: &Progress) -> Result<Timed> {
    let subjects: Vec<_> = all.iter().map(|settings| (scene, settings)).collect();
    let (timed, known) = (whole::time(tracker, &subjects, progress)?, known_motion(scene));
    let run = |timed: &whole::Timed| {
        let single = Run::of_tracking(&timed.tracking);
        let trial = Run::of_trial(
            &Trial::of(timed, &known, progress)?,
            &single.origin,
            timed.tracking.settings.clone(),
        );
        Ok((
            Run {
                name: single.name,
                ..trial
            },
            schedule_of(&timed.tracking),
        ))
    };
    timed.iter().map(run).collect()
}

/// How long one run takes for each unit of another's time, if the samples tell them apart.
fn times_as_long(run: &Run, other: &Run) -> Option<String> {
    match Comparison::of(&run.samples_ms, &other.samples_ms) {
        Comparison::SpeedUp(ratio) => Some(three_figures(1.0 / ratio)),
        Comparison::NoClearDifference | Comparison::TooFewSamples => None,
    }
}

fn verdict(present: &Run, pinned: &Run) -> String {
    let opening = times_as_long(present, pinned)
        .map_or("No clear difference from the pinned run's time".into(), |ratio| {
            format!("The search takes {ratio}x the pinned run's time")
        });
    let [own, other] = [present, pinned].map(|run| run.interval_ms.unwrap_or_default().map(three_figures).join(" - "));
    format!(
        "{opening}: {own} ms against {other} ms. Both were verified, then timed warm and in turn, {} times.",
        present.samples_ms.len()
    )
}

impl Timing {
    pub fn collect(&mut self, session: &mut Session, log: &mut Log, is_watched: bool, is_passing: bool) {
        if let Some(timed) = session.take(&mut self.of_result) {
            self.verdict = timed.get(1).map(|(pinned, _)| verdict(&timed[0].0, pinned));
            timed.into_iter().for_each(|(run, schedule)| _ = log.put(run, schedule));
        }
        if let Some(timed) = session.take(&mut self.of_selected) {
            log_together(timed, log);
        }
        let Some(result) = session.final_result().cloned().map(Same) else {
            // A moved slider must not wait for it.
            (self.attempted, self.of_result, self.verdict, self.logged, log.current) = (None, None, None, None, None);
            return;
        };
        if is_passing {
            return;
        }
        if self.logged.replace(result.clone()).as_ref() != Some(&result) {
            let count = log.entries().len();
            log.current = Some(log.put(Run::of_tracking(&result), schedule_of(&result)));
            if log.entries().len() > count && !self.was_restored(log) {
                log.chart_the_sliders();
            }
        }
        self.time_result(session, log, result, is_watched);
    }

    /// Trying one of an experiment's rows leaves that experiment in the chart.
    fn was_restored(&self, log: &Log) -> bool {
        let Some(current) = log.current.and_then(|number| log.find(number)) else {
            return false;
        };
        log.charted()
            .iter()
            .any(|run| run.number != current.number && run.settings == current.settings)
    }

    fn time_result(&mut self, session: &mut Session, log: &Log, result: Same<Tracking>, is_watched: bool) {
        let subject = (result, session.pinned().cloned().map(Same));
        if self.attempted.as_ref() == Some(&subject) {
            return;
        }
        self.verdict = None;
        let lacks_time = log
            .current
            .and_then(|number| log.find(number))
            .is_some_and(|run| !run.is_verified);
        if subject.1.is_none() && !(is_watched && lacks_time) {
            (self.attempted, self.of_result) = (None, None);
            return;
        }
        let (result, pinned) = self.attempted.insert(subject).clone();
        let all: Vec<Settings> = [&result]
            .into_iter()
            .chain(&pinned)
            .map(|tracking| tracking.settings.clone())
            .collect();
        let note = if pinned.is_some() {
            "Timing both runs"
        } else {
            "Timing this run"
        };
        self.of_result = Some(session.live.workers.on_engine(note, move |tracker, progress| {
            time(tracker, &result.scene, &all, progress)
        }));
    }

    pub fn time_selected(&mut self, session: &mut Session, log: &Log) {
        let Some(scene) = session.scene().cloned() else { return };
        let mut all: Vec<Settings> = Vec::new();
        let usable = log.selected().filter(|run| run.time_ms.is_some());
        for settings in usable.filter_map(|run| super::table::settings_of(run, session)) {
            all.extend(Some(settings).filter(|settings| !all.contains(settings)));
        }
        self.of_selected = Some(
            session
                .live
                .workers
                .on_engine("Timing the selected", move |tracker, progress| {
                    time(tracker, &scene, &all, progress)
                }),
        );
    }
}

/// Each is set against the first, and they become the selection.
fn log_together(timed: Timed, log: &mut Log) {
    let mut runs = timed.into_iter();
    let Some((first, schedule)) = runs.next() else { return };
    let mut numbers = vec![log.put(first.clone(), schedule)];
    for (mut run, schedule) in runs {
        let remark = times_as_long(&run, &first).map_or("no clear difference from".into(), |ratio| {
            format!("{ratio}x the time of")
        });
        run.remarks.push(format!("{remark} run {}", numbers[0]));
        numbers.push(log.put(run, schedule));
    }
    log.select(|entry| numbers.contains(&entry.run.number));
}
