//! Drawing a mask, a region, a line or a lasso on the map, and the controls for what has been drawn.

use crate::gui::Session;
use crate::gui::commands::{Command, Purpose, Tool};
use crate::gui::widgets::painter::Screen;
use crate::gui::widgets::theme::note;
use crate::image::mask::Ring;
use crate::products::line::Line;
use crate::products::selection::Selection;
use crate::render::{Rgba, Strokes, View};
use egui::Ui;

const MASK_INK: Rgba = [255, 110, 110, 255];
const LASSO_INK: Rgba = [255, 235, 60, 255];
const LINE_INK: Rgba = [255, 130, 255, 255];
const REGION_INK: Rgba = [110, 255, 150, 255];
/// A drawn outline gets a corner each time that the pointer has gone this far, in points.
const CORNER_SPACING: f64 = 6.0;

#[derive(Default)]
pub struct Sketch {
    pub tool: Option<Tool>,
    /// Where the pointer has been in this drag, in the image.
    path: Ring,
}

impl Sketch {
    /// Takes up a tool, or puts it down again.
    pub fn toggle(&mut self, tool: Tool) {
        *self = Self {
            tool: Some(tool).filter(|_| self.tool != Some(tool)),
            path: Vec::new(),
        };
    }

    /// Of a line, which is done at the second.
    pub fn add_end(&mut self, position: [f64; 2], session: &mut Session) {
        self.path.push(position);
        if let [start, .., end] = self.path[..]
            && Line([start, end]).pixels() >= 1.0
        {
            session.marks.line = Some(Line([start, end]));
            *self = Self::default();
        }
    }

    /// Returns whether a drag is its own.
    pub fn interact(&mut self, ui: &Ui, response: &egui::Response, view: &View, session: &mut Session) -> bool {
        if response.drag_started() && ui.input(|input| input.modifiers.shift) {
            self.tool = self.tool.or(Some(Tool::Lasso));
        }
        let Some((tool, size)) = self.tool.zip(session.scene().map(|scene| scene.middle().size())) else {
            return false;
        };
        if response.hovered() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        if matches!(tool, Tool::Line | Tool::Follow) {
            return false;
        }
        let under = |point: egui::Pos2| {
            let position = view.image_from_screen(point.into());
            [0, 1].map(|axis| (position[axis].clamp(-0.5, size[axis] as f64 - 0.5) * 10.0).round() / 10.0)
        };
        if response.drag_started() {
            self.path = Vec::from_iter(ui.input(|input| input.pointer.press_origin()).map(under));
        }
        if let Some((point, last)) = response.interact_pointer_pos().map(under).zip(self.path.last())
            && (tool == Tool::Region || (point[0] - last[0]).hypot(point[1] - last[1]) * view.zoom > CORNER_SPACING)
        {
            self.path.truncate(if tool == Tool::Region { 1 } else { usize::MAX });
            self.path.push(point);
        }
        if response.drag_stopped() {
            self.finish(tool, size, session);
        }
        true
    }

    fn finish(&mut self, tool: Tool, size: [usize; 2], session: &mut Session) {
        let (stages, path) = (&mut session.settings.stages, std::mem::take(&mut self.path));
        match (tool, &path[..]) {
            (Tool::Mask, [_, _, _, ..]) => stages.screen.exclude.get_or_insert_default().push(path),
            (Tool::Lasso, _) => {
                session.marks.selection = (path.len() > 2).then_some(Selection::Inside(path));
                self.tool = None;
            }
            (Tool::Region, [a, b]) => {
                // Too small a region would hold no target.
                let side = |axis: usize| {
                    ((a[axis] - b[axis]).abs().round() as usize)
                        .max(stages.targets.sbox)
                        .min(size[axis])
                };
                let start = |axis: usize| (a[axis].min(b[axis]).ceil().max(0.0) as usize).min(size[axis] - side(axis));
                stages.targets.region = Some([start(0), start(1), side(0), side(1)].map(|pixels| pixels as u32));
                self.tool = None;
            }
            _ => {}
        }
    }

    pub fn draw(&self, screen: &mut Screen, view: &View, session: &Session) {
        let stages = &session.settings.stages;
        let drawing = |tool: Tool| Some(&self.path).filter(|path| self.tool == Some(tool) && path.len() > 1);
        let masks = stages.screen.exclude.iter().flatten().chain(drawing(Tool::Mask));
        let lasso = match &session.marks.selection {
            Some(Selection::Inside(ring)) => drawing(Tool::Lasso).or(Some(ring)),
            _ => drawing(Tool::Lasso),
        };
        for (ring, ink) in masks
            .map(|ring| (ring, MASK_INK))
            .chain(lasso.map(|ring| (ring, LASSO_INK)))
        {
            let points: Vec<_> = ring
                .iter()
                .chain(ring.first())
                .map(|&corner| view.screen_from_image(corner))
                .collect();
            screen.line(&points, 1.5, ink);
        }
        let begun = self.path.iter().filter(|_| self.tool == Some(Tool::Line));
        let ends = session
            .marks
            .line
            .map(|line| line.0.map(|end| view.screen_from_image(end)));
        ends.iter().for_each(|ends| screen.line(ends, 2.0, LINE_INK));
        for end in begun
            .map(|&end| view.screen_from_image(end))
            .chain(ends.map(|[start, _]| start))
        {
            screen.ring(end, 4.0, LINE_INK);
        }
        let set = stages.targets.region.map(|region| {
            let [x, y, width, height] = region.map(f64::from);
            [[x - 0.5, y - 0.5], [x + width - 0.5, y + height - 0.5]]
        });
        let drawing = self
            .path
            .first_chunk()
            .copied()
            .filter(|_| self.tool == Some(Tool::Region));
        drawing
            .or(set)
            .into_iter()
            .for_each(|corners| screen.outline(view, corners, REGION_INK));
    }
}

pub fn controls(ui: &mut Ui, session: &mut Session, tool: Option<Tool>, commands: &mut Vec<Command>) {
    let mut cleared = Vec::new();
    let mut offer_to_clear = |ui: &mut Ui, key: &'static str, what: String, label: &str| {
        ui.horizontal(|ui| {
            cleared.extend(ui.small_button(label).clicked().then_some(key));
            ui.add(egui::Label::new(egui::RichText::new(what).weak()).truncate());
        });
    };
    ui.horizontal_wrapped(|ui| {
        commands.extend(Command::Draw(Tool::Mask).toggle(ui, tool == Some(Tool::Mask)));
        commands.extend(Command::Draw(Tool::Region).toggle(ui, tool == Some(Tool::Region)));
        commands.extend(Command::Choose(Purpose::Mask).item(ui, true));
    });
    let (screen, boxes) = (&session.settings.stages.screen, &session.settings.stages.targets);
    if let Some(path) = &screen.mask {
        offer_to_clear(
            ui,
            "mask",
            path.file_name().unwrap_or_default().display().to_string(),
            "Unload the mask",
        );
    }
    if let Some(rings) = &screen.exclude {
        offer_to_clear(ui, "exclude", format!("{} drawn", rings.len()), "Clear the outlines");
    }
    if let Some([x, y, width, height]) = boxes.region {
        offer_to_clear(ui, "region", format!("{x},{y},{width},{height}"), "Clear the region");
    }
    for key in cleared {
        let outcome = session.settings.set(key, "off").map(drop);
        session.checked(outcome);
    }
    if let Some(screened) = session
        .tracking()
        .map(|tracking| tracking.screened())
        .filter(|it| it.left_out.is_some())
    {
        note(
            ui,
            format!(
                "Left out, in red: {} px masked, {} px of marks",
                screened.masked.unwrap_or(0),
                screened.marked
            ),
        );
    }
}
