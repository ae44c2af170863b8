//! The selected targets: a veil over all the others, and their statistics.

use crate::gui::Session;
use crate::gui::widgets::painter::texture;
use crate::pipeline::{Derived, Same, Tracking};
use crate::products::selection::{Selection, statistics};
use crate::render::{Band, Field, Rgba};
use egui::TextureHandle;

const VEILED: Rgba = [0, 0, 0, 160];
/// Arrows are thinned, and rejected targets may have none, so scattered targets need a mark of their own.
const PICKED: Rgba = [255, 235, 60, 110];

pub struct Lit {
    pub name: String,
    pub count: usize,
    pub statistics: Vec<(String, String)>,
    pub veil: TextureHandle,
    pub extent: [[f64; 2]; 2],
}

#[derive(Default)]
pub struct Spotlight(Derived<((Same<Tracking>, Selection), Band), Lit>);

fn light(context: &egui::Context, tracking: &Tracking, selection: &Selection, band: Band) -> Lit {
    let (rows, targets, mut chosen) = (tracking.rows(), tracking.targets(), selection.rows(tracking));
    chosen.retain(|&row| band.holds(&rows, row));
    let (cells, max_side) = (
        [targets.lattice.columns, targets.lattice.rows],
        context.input(|input| input.max_texture_side),
    );
    let size = cells.map(|count| count.min(max_side));
    let lit = if matches!(selection, Selection::Inside(_)) {
        [0; 4]
    } else {
        PICKED
    };
    let mut colours = vec![VEILED; size[0] * size[1]];
    for cell in 0..targets.lattice.count() {
        if targets
            .in_cell(cell)
            .is_some_and(|target| rows.legs.rows_of(target).any(|row| chosen.binary_search(&row).is_ok()))
        {
            colours[cell / cells[0] * size[1] / cells[1] * size[0] + cell % cells[0] * size[0] / cells[0]] = lit;
        }
    }
    Lit {
        name: selection.name(),
        count: chosen.len(),
        statistics: statistics(tracking, &chosen),
        veil: texture(context, size, colours),
        extent: Field::extent_of(targets),
    }
}

impl Spotlight {
    pub fn follow(&mut self, context: &egui::Context, session: &mut Session) {
        let Some(subject) = session
            .tracking()
            .cloned()
            .map(Same)
            .zip(session.marks.selection.clone())
        else {
            *self = Self::default();
            return;
        };
        let context = context.clone();
        self.0.follow(
            &mut session.live.workers,
            (subject, session.style.band),
            move |((tracking, selection), band)| light(&context, &tracking, &selection, band),
        );
    }

    pub fn lit(&self) -> Option<&Lit> {
        self.0.value()
    }
}
