//! The panel under the map, a file for each tab.

mod accuracy;
mod boxes;
mod compare;
mod explain;
mod quality;
mod reference;
mod sweep;
mod timings;

use super::Session;
use super::commands::{Command, Purpose};
use super::loading::Measured;
use egui::Ui;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Timings,
    Compare,
    Sweep,
    Explain,
    Quality,
    Accuracy,
    Boxes,
    Reference,
}

const TABS: [(Tab, &str); 8] = [
    (Tab::Timings, "Where the time of the last search went"),
    (Tab::Compare, "Verify and time every schedule, or tune"),
    (Tab::Sweep, "Time against one setting or two"),
    (
        Tab::Explain,
        "What the schedule does, and how near it comes to the device's limits",
    ),
    (Tab::Quality, "Why targets were rejected"),
    (
        Tab::Accuracy,
        "Move your own image by a known flow, and measure the error",
    ),
    (Tab::Boxes, "Which boxes suit this imagery?"),
    (Tab::Reference, "Compare with other winds"),
];

#[derive(Default)]
pub struct Tabs {
    current: Tab,
    timings: timings::Timings,
    compare: compare::Compare,
    sweep: sweep::Sweep,
    explain: explain::Explain,
    accuracy: accuracy::Accuracy,
    boxes: boxes::Boxes,
    reference: reference::Reference,
}

impl Tabs {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        // Work goes on, and ends, while its tab is hidden.
        match session.measured.take() {
            Some(Measured::Benchmark(report)) => {
                self.compare.adopt(report, session);
                self.current = Tab::Compare;
            }
            Some(Measured::Study(study)) => (self.boxes.study, self.current) = (Some(study), Tab::Boxes),
            None => {}
        }
        self.timings.collect(session);
        self.compare.collect(session);
        self.sweep.collect(session);
        self.explain.collect(session);
        self.boxes.collect(session);
        self.reference.collect(session);
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            TABS.iter().for_each(|&(tab, about)| {
                _ = ui
                    .selectable_value(&mut self.current, tab, format!("{tab:?}"))
                    .on_hover_text(about)
            })
        });
        ui.separator();
        // The contents must not push the panel larger.
        let mut inside = ui.new_child(
            egui::UiBuilder::new()
                .id_salt(self.current as u8)
                .max_rect(ui.available_rect_before_wrap()),
        );
        inside.shrink_clip_rect(ui.available_rect_before_wrap().expand(2.0));
        ui.take_available_space();
        match self.current {
            Tab::Timings => self.timings.show(&mut inside, session),
            Tab::Compare => self.compare.show(&mut inside, session, commands),
            Tab::Sweep => self.sweep.show(&mut inside, session),
            Tab::Explain => self.explain.show(&mut inside, session, commands),
            Tab::Quality => quality::show(&mut inside, session),
            Tab::Accuracy => self.accuracy.show(&mut inside, session),
            Tab::Boxes => self.boxes.show(&mut inside, session, commands),
            Tab::Reference => self.reference.show(&mut inside, session, commands),
        }
    }

    pub fn use_file(&mut self, purpose: Purpose, path: PathBuf, session: &mut Session) {
        match purpose {
            Purpose::SaveBenchmark | Purpose::BenchmarkTable | Purpose::BenchmarkChart => {
                self.compare.save(purpose, path, session)
            }
            Purpose::SaveStudy | Purpose::StudyTable => self.boxes.save(purpose, path, session),
            Purpose::LoadBenchmark => self.compare.load_baseline(&path, session),
            _ => self.reference.load(path, session),
        }
    }
}

fn scrolled<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(20.0)
        .show(ui, contents)
        .inner
}
