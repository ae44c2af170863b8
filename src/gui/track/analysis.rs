//! Charts and statistics of the result as a whole. Picking a bar shows its targets on the map.

use super::accuracy::Accuracy;
use super::reference::Reference;
use crate::gui::Session;
use crate::gui::actions::{self, Action};
use crate::gui::commands::Command;
use crate::gui::map::Map;
use crate::gui::widgets::{chart, theme};
use crate::pipeline::{Derived, Same, Tracking};
use crate::products::selection::{Histogram, Quantity, Selection};
use crate::render::chart::{Chart, targets};
use crate::winds::Status;
use egui::Ui;
use std::sync::Arc;

const TABS: [&Action; 6] = [
    actions::REASONS,
    actions::HISTOGRAM,
    actions::SELECTION,
    actions::LINE,
    actions::ACCURACY,
    actions::REFERENCE,
];

type Counted = Arc<(Histogram, Chart)>;

pub struct Analysis {
    pub reference: Reference,
    accuracy: Accuracy,
    tab: &'static Action,
    quantity: Quantity,
    histogram: Derived<(Same<Tracking>, Quantity), Counted>,
    stationary: Derived<Same<Tracking>, usize>,
    profile: super::line::Profile,
    /// The line and the selection when they were last looked at.
    line: Option<crate::products::line::Line>,
    selection: Option<Selection>,
}

impl Default for Analysis {
    fn default() -> Self {
        Self {
            reference: Reference::default(),
            accuracy: Accuracy::default(),
            tab: actions::REASONS,
            quantity: Quantity::Speed,
            histogram: Derived::default(),
            stationary: Derived::default(),
            profile: Default::default(),
            line: None,
            selection: None,
        }
    }
}

/// Picking what is selected already lets it go.
fn pick(session: &mut Session, selection: Selection) {
    session.marks.selection = Some(selection).filter(|new| session.marks.selection.as_ref() != Some(new));
}

impl Analysis {
    pub fn collect(&mut self, session: &mut Session) {
        self.reference.collect(session);
        if std::mem::replace(&mut self.line, session.marks.line) != self.line && self.line.is_some() {
            self.tab = actions::LINE;
        }
        if self.selection != session.marks.selection {
            self.selection.clone_from(&session.marks.selection);
            if matches!(self.selection, Some(Selection::Inside(_))) {
                self.tab = actions::SELECTION;
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, map: &Map, commands: &mut Vec<Command>) {
        let asked = session.asked;
        if asked.is(actions::TEST_ON_MY_IMAGE) || asked.is(actions::BACK_TO_MY_FRAMES) {
            self.tab = actions::ACCURACY;
        }
        let row = ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
            asked.tabs(ui, &mut self.tab, &TABS);
            asked.button(ui, actions::EXPORT_ANALYSIS, self.tab != actions::SELECTION)
        });
        let Some(tracking) = session.tracking().cloned() else {
            return;
        };
        let shown = match self.tab {
            tab if tab == actions::REASONS => Some(self.reasons(ui, session, &tracking)),
            tab if tab == actions::HISTOGRAM => self.histogram(ui, session, &tracking),
            tab if tab == actions::LINE => self.profile.show(ui, session, &tracking, map.sketch.tool, commands),
            tab if tab == actions::ACCURACY => theme::scrolled(ui, |ui| self.accuracy.show(ui, session, &tracking)),
            tab if tab == actions::REFERENCE => {
                theme::scrolled(ui, |ui| self.reference.show(ui, session, &tracking, commands))
            }
            _ => return theme::scrolled(ui, |ui| statistics(ui, map)),
        };
        if row.inner {
            session.export_charts(shown.into_iter().collect());
        }
    }

    fn reasons(&mut self, ui: &mut Ui, session: &mut Session, tracking: &Arc<Tracking>) -> Chart {
        let stationary = self
            .stationary
            .follow(&mut session.live.workers, Same(tracking.clone()), |tracking| {
                let rows = tracking.rows();
                rows.accepted()
                    .filter(|&target| rows.is_stationary(target) == Some(true))
                    .count()
            });
        let mut reasons = targets::reasons(tracking);
        if let Some(count) = stationary.filter(|&&count| count > 0) {
            reasons.caption = format!("{count} of the accepted are flagged stationary.");
        }
        if let Some(place) = chart::fill(ui, &reasons) {
            pick(session, Selection::Status(Status::ALL[place]));
        }
        reasons
    }

    fn histogram(&mut self, ui: &mut Ui, session: &mut Session, tracking: &Arc<Tracking>) -> Option<Chart> {
        let offered = theme::variants().filter(|(quantity, _): &(Quantity, _)| quantity.applies_to(tracking));
        ui.horizontal(|ui| theme::choice(ui, "Of", &mut self.quantity, offered));
        if !self.quantity.applies_to(tracking) {
            self.quantity = Quantity::Speed;
        }
        let counted = self.histogram.follow(
            &mut session.live.workers,
            (Same(tracking.clone()), self.quantity),
            |(tracking, quantity)| {
                let histogram = Histogram::of(&tracking, quantity);
                let chart = targets::histogram(&tracking, &histogram);
                Arc::new((histogram, chart))
            },
        );
        let (histogram, drawn) = &*counted?.clone();
        if let Some(bin) = chart::fill(ui, drawn) {
            pick(session, histogram.selection(bin));
        }
        Some(drawn.clone())
    }
}

fn statistics(ui: &mut Ui, map: &Map) {
    let Some(lit) = map.spotlight.lit() else {
        theme::note(
            ui,
            "Shift+drag round some vectors, or click a reason or a bar of a histogram.",
        );
        return;
    };
    ui.strong(&lit.name);
    theme::facts(ui, "selection", &lit.statistics);
}
