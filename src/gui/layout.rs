//! Lays a workspace's panes out in columns. Any of them can be resized, collapsed, or made to fill the window.

use super::widgets::icons::Icon;
use super::widgets::theme;
use super::workspace::{Column, Pane, Workspace};
use egui::{Align, CursorIcon, Rect, Sense, Ui, UiBuilder, vec2};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const HEADER: f32 = 24.0;
const PADDING: egui::Vec2 = vec2(7.0, 5.0);
const LEAST_SIDE_WIDTH: f32 = 240.0;
const LEAST_MAIN_WIDTH: f32 = 360.0;
const LEAST_HEIGHT: f32 = 110.0;
/// How near the pointer must come to a divider.
const GRIP: f32 = 3.0;
/// In a narrow window, the order in which columns give way.
const GIVING_WAY: [usize; 3] = [2, 0, 3];

/// What the user has changed of one workspace. A column is known by its first pane.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    widths: BTreeMap<Pane, f32>,
    upper_shares: BTreeMap<Pane, f32>,
    collapsed: BTreeSet<Pane>,
    pub filling: Option<Pane>,
}

/// What the layout needs of whoever has the panes.
pub trait Panes {
    fn show(&mut self, ui: &mut Ui, pane: Pane);
    /// Whether it has anything to show. Only the inspector comes and goes.
    fn is_present(&self, pane: Pane) -> bool;
    fn close_inspector(&mut self);
}

impl Layout {
    pub fn toggle_collapsed(&mut self, pane: Pane) {
        if !self.collapsed.remove(&pane) {
            self.collapsed.insert(pane);
        }
        self.filling = None;
    }

    pub fn toggle_filling(&mut self, pane: Pane) {
        self.filling = Some(pane).filter(|_| self.filling != Some(pane));
    }

    pub fn reveal(&mut self, pane: Pane) {
        self.collapsed.remove(&pane);
        self.filling.take_if(|filling| *filling != pane);
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: Workspace, panes: &mut dyn Panes) {
        let whole = ui.available_rect_before_wrap();
        ui.painter().rect_filled(whole, 0.0, ui.visuals().panel_fill);
        self.filling
            .take_if(|pane| !panes.is_present(*pane) || workspace.panes().all(|own| own != *pane));
        if let Some(pane) = self.filling {
            return self.pane(ui, pane, whole, panes);
        }
        let columns: Vec<&Column> = workspace
            .columns()
            .iter()
            .filter(|column| panes.is_present(column.panes[0]))
            .collect();
        let (widths, main) = self.widths(&columns, whole.width());
        let (mut left, mut dividers) = (whole.left(), Vec::new());
        for (n, (column, width)) in columns.iter().zip(&widths).enumerate() {
            let rect = Rect::from_x_y_ranges(left..=left + width.unwrap_or(HEADER), whole.y_range());
            match width {
                Some(_) => self.column(ui, column, rect, panes),
                None => self.strip(ui, column, rect),
            }
            left = rect.right();
            ui.painter()
                .vline(left, whole.y_range(), ui.visuals().widgets.noninteractive.bg_stroke);
            dividers.extend(
                main.filter(|&main| main != n && width.is_some())
                    .map(|main| (column.panes[0], rect, n < main)),
            );
        }
        let spare = main.and_then(|main| widths[main]).unwrap_or(0.0) - LEAST_MAIN_WIDTH;
        for (pane, rect, is_left) in dividers {
            let edge = if is_left { rect.right() } else { rect.left() };
            let grip = Rect::from_x_y_ranges(edge - GRIP..=edge + GRIP, whole.y_range());
            if let Some(pointer) = dragged(ui, grip, (pane, "width"), CursorIcon::ResizeHorizontal) {
                let width = if is_left {
                    pointer.x - rect.left()
                } else {
                    rect.right() - pointer.x
                };
                self.widths
                    .insert(pane, width.min(rect.width() + spare).floor().max(LEAST_SIDE_WIDTH));
            }
        }
    }

    /// `None` for a column that is only a strip; and which column takes the room that is left.
    fn widths(&self, columns: &[&Column], whole: f32) -> (Vec<Option<f32>>, Option<usize>) {
        let own = |column: &&Column| {
            let width = self
                .widths
                .get(&column.panes[0])
                .copied()
                .or(column.width)
                .unwrap_or(0.0);
            column
                .panes
                .iter()
                .any(|pane| !self.collapsed.contains(pane))
                .then_some(width.max(LEAST_SIDE_WIDTH))
        };
        let mut widths: Vec<Option<f32>> = columns.iter().map(own).collect();
        let open = (0..columns.len()).filter(|&n| widths[n].is_some());
        let Some(main) = open.max_by_key(|&n| columns[n].width.is_none()) else {
            return (widths, None);
        };
        widths[main] = Some(0.0);
        let left_over =
            |widths: &[Option<f32>]| whole - widths.iter().map(|width| width.unwrap_or(HEADER)).sum::<f32>();
        for n in GIVING_WAY.into_iter().filter(|&n| n != main && n < columns.len()) {
            let lacking = (LEAST_MAIN_WIDTH - left_over(&widths)).max(0.0);
            widths[n] = widths[n]
                .map(|width| width - lacking)
                .filter(|&width| width >= LEAST_SIDE_WIDTH);
        }
        widths[main] = Some(left_over(&widths));
        (widths, Some(main))
    }

    fn column(&mut self, ui: &mut Ui, column: &Column, rect: Rect, panes: &mut dyn Panes) {
        let &[upper, lower] = column.panes else {
            return self.pane(ui, column.panes[0], rect, panes);
        };
        let share = self.upper_shares.get(&upper).copied().unwrap_or(column.upper_share);
        let are_collapsed = [upper, lower].map(|pane| self.collapsed.contains(&pane));
        let split = match are_collapsed {
            [true, _] => HEADER,
            [_, true] => rect.height() - HEADER,
            _ => (share * rect.height())
                .min(rect.height() - LEAST_HEIGHT)
                .max(LEAST_HEIGHT)
                .round(),
        };
        let (above, below) = rect.split_top_bottom_at_y(rect.top() + split);
        self.pane(ui, upper, above, panes);
        self.pane(ui, lower, below, panes);
        let grip = Rect::from_x_y_ranges(rect.x_range(), below.top() - GRIP..=below.top() + GRIP);
        if are_collapsed == [false; 2]
            && let Some(pointer) = dragged(ui, grip, (upper, "height"), CursorIcon::ResizeVertical)
        {
            self.upper_shares
                .insert(upper, (pointer.y - rect.top()) / rect.height());
        }
    }

    fn pane(&mut self, ui: &mut Ui, pane: Pane, rect: Rect, panes: &mut dyn Panes) {
        let (header, body) = rect.split_top_bottom_at_y(rect.top() + HEADER);
        let is_filling = self.filling == Some(pane);
        let is_collapsed = self.collapsed.contains(&pane) && !is_filling;
        ui.painter().rect_filled(header, 0.0, theme::header_fill(ui));
        let row = UiBuilder::new()
            .id_salt((pane, "header"))
            .max_rect(header.shrink2(vec2(PADDING.x, 0.0)));
        let row = &mut ui.new_child(row.layout(egui::Layout::left_to_right(Align::Center)));
        row.label(theme::heading(&format!("{pane:?}")));
        row.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            if pane == Pane::Inspector && Icon::Close.button(ui, "Close the inspector").clicked() {
                panes.close_inspector();
            }
            let (icon, verb) = if is_collapsed {
                (Icon::Expand, "Expand")
            } else {
                (Icon::Collapse, "Collapse")
            };
            if icon.button(ui, &format!("{verb} {pane:?}")).clicked() {
                self.toggle_collapsed(pane);
            }
            let (icon, verb) = if is_filling {
                (Icon::Restore, "Put back")
            } else {
                (Icon::Fill, "Fill the window with")
            };
            if icon.button(ui, &format!("{verb} {pane:?}")).clicked() {
                self.toggle_filling(pane);
            }
        });
        if !is_collapsed {
            let mut inside = ui.new_child(
                UiBuilder::new()
                    .scope_id(egui::Id::unique(pane))
                    .max_rect(body.shrink2(PADDING)),
            );
            inside.set_clip_rect(body);
            panes.show(&mut inside, pane);
        }
    }

    /// A column too narrow for anything but its panes' names.
    fn strip(&mut self, ui: &mut Ui, column: &Column, rect: Rect) {
        ui.painter().rect_filled(rect, 0.0, theme::header_fill(ui));
        let mut top = rect.top();
        for &pane in column.panes {
            let name = ui.painter().layout_no_wrap(
                format!("{pane:?}").to_uppercase(),
                egui::FontId::proportional(11.5),
                ui.visuals().text_color(),
            );
            let tab = Rect::from_x_y_ranges(rect.x_range(), top..=top + name.size().x + HEADER);
            let response = ui.interact(tab, egui::Id::unique((pane, "strip")), Sense::click());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Expand {pane:?}")));
            if response.hovered() || response.has_focus() {
                ui.painter()
                    .rect_filled(tab, 0.0, ui.visuals().widgets.hovered.weak_bg_fill);
            }
            let corner = tab.center_top() + vec2(name.size().y / 2.0, HEADER / 2.0);
            let text = egui::epaint::TextShape::new(corner, name, ui.visuals().text_color());
            ui.painter().add(text.with_angle(std::f32::consts::FRAC_PI_2));
            // One that was not collapsed has no room beside the others.
            if response.clicked() && !self.collapsed.remove(&pane) {
                self.filling = Some(pane);
            }
            top = tab.bottom();
        }
    }
}

/// Where the pointer has dragged a divider to.
fn dragged(ui: &Ui, grip: Rect, name: (Pane, &str), cursor: CursorIcon) -> Option<egui::Pos2> {
    let response = ui
        .interact(grip, egui::Id::unique(name), Sense::DRAG)
        .on_hover_and_drag_cursor(cursor);
    if response.hovered() || response.dragged() {
        ui.painter()
            .rect_filled(grip.shrink(GRIP - 1.0), 0.0, ui.visuals().selection.bg_fill);
    }
    response.interact_pointer_pos().filter(|_| response.dragged())
}
