//! The list of the map's layers, each with an eye, an opacity, and a scale with its range.

use crate::gui::Session;
use crate::gui::map::Map;
use crate::gui::widgets::icons::{self, Icon};
use crate::gui::widgets::inputs::Number;
use crate::gui::widgets::painter::{Screen, bounds};
use crate::gui::widgets::theme;
use crate::render::{Canvas, ColourBy, ColourMap, ColourScale, Glyph, Layer, MapStyle};
use egui::{Align, Layout, Ui, vec2};

const OPACITY_WIDTH: f32 = 56.0;
const STRIPS: usize = 48;

fn applies(layer: Layer, session: &Session) -> bool {
    let Some(scene) = session.scene() else { return false };
    match layer {
        Layer::Coastlines | Layer::Graticule => scene.navigation().is_some(),
        Layer::LeftOut => session
            .tracking()
            .is_some_and(|tracking| tracking.screened().left_out.is_some()),
        Layer::Filtered => session.settings.stages.filter.filter.is_some() || session.style.shows(layer),
        Layer::FromPinned => session.marks.pinned.is_some(),
        // It stays in the list while it is on, so that it can be turned off.
        Layer::Error => scene.truth.is_some() || session.style.shows(layer),
        _ => true,
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, map: &mut Map) {
    ui.spacing_mut().item_spacing.y = 2.0;
    for layer in Layer::FROM_THE_TOP {
        if !applies(layer, session) {
            continue;
        }
        ui.push_id(layer.title(), |ui| {
            heading(ui, layer, &mut session.style);
            if !session.style.shows(layer) {
                return;
            }
            let indented = egui::Frame::NONE.inner_margin(egui::Margin {
                left: icons::SIZE.x as i8 + 6,
                ..Default::default()
            });
            indented.show(ui, |ui| details(ui, layer, session, map));
        });
    }
}

fn heading(ui: &mut Ui, layer: Layer, style: &mut MapStyle) {
    ui.horizontal(|ui| {
        let is_open = style.shows(layer);
        let eye = Icon::Eye { is_open }.button(ui, &format!("Show {}", layer.title()));
        let title = egui::RichText::new(layer.title());
        let title = egui::Label::new(if is_open { title.strong() } else { title }).sense(egui::Sense::CLICK);
        if ui.add(title).on_hover_text(layer.about()).clicked() || eye.clicked() {
            style.show(layer, !is_open);
        }
        if !is_open {
            return;
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().slider_width = OPACITY_WIDTH.min(ui.available_width());
            ui.spacing_mut().interact_size.y = 12.0;
            let mut opacity = style.opacity(layer);
            let slider = ui.add(egui::Slider::new(&mut opacity, 0.0..=1.0).show_value(false));
            let slider = slider.accessible_name(format!("Opacity of {}", layer.title()));
            if slider
                .on_hover_text(format!("Opacity, {:.0} %", 100.0 * opacity))
                .changed()
            {
                style.opacities.insert(layer, opacity);
            }
        });
    });
}

fn details(ui: &mut Ui, layer: Layer, session: &mut Session, map: &mut Map) {
    match layer {
        Layer::Vectors => {
            ui.horizontal(|ui| vectors(ui, session));
            if session.style.band.0.is_some()
                || session.scene().is_some_and(|scene| scene.middle().metadata.is_kelvin())
            {
                ui.horizontal(|ui| pressures(ui, &mut session.style.band.0));
            }
        }
        Layer::Image => {
            let maps = theme::variants::<ColourMap>().map(|(map, name)| (Some(map), name));
            let maps = [(None, "auto".into())].into_iter().chain(maps);
            ui.horizontal(|ui| theme::choice(ui, "Colour map", &mut session.style.colour_map, maps));
        }
        _ => {}
    }
    if let Some(scale) = map.scale_of(layer, &session.style) {
        range(ui, layer, &scale, &mut session.style);
        ui.add_space(3.0);
    }
    if map.has_stopped_filling(layer) && ui.small_button("Fill in the rest").clicked() {
        map.pause_filling(false);
    }
}

/// What these frames cannot give is not offered.
fn pressures(ui: &mut Ui, band: &mut Option<[f32; 2]>) {
    const HIGH_CLOUD_HPA: [f32; 2] = [100.0, 400.0];
    let (mut is_on, mut ends) = (band.is_some(), band.unwrap_or(HIGH_CLOUD_HPA));
    ui.checkbox(&mut is_on, "Only")
        .accessible_name("Filter by pressure")
        .on_hover_text("Draw only the winds between two pressures");
    ui.add_enabled_ui(is_on, |ui| {
        for (end, name, range) in [
            (0, "Least pressure", 0.0..=ends[1].into()),
            (1, "Greatest pressure", ends[0].into()..=1100.0),
        ] {
            ends[end] = Number::new(range, 2.0)
                .whole()
                .show(ui, name, ends[end].into())
                .map_or(ends[end], |hpa| hpa as f32);
            ui.label(["to", "hPa"][end]);
        }
    });
    *band = is_on.then_some(ends);
}

fn vectors(ui: &mut Ui, session: &mut Session) {
    let Some(tracking) = session.tracking().cloned() else {
        return;
    };
    let (style, has_winds) = (&mut session.style, tracking.scales().has_winds());
    if has_winds || style.glyph == Glyph::Barbs {
        theme::tabs(
            ui,
            &mut style.glyph,
            theme::variants().filter(|(glyph, _)| *glyph != Glyph::None),
        );
    }
    let is_offered = |(by, _): &(ColourBy, String)| match by {
        _ if *by == style.colour_by => true,
        ColourBy::Height => tracking.scene.middle().metadata.is_kelvin(),
        ColourBy::Quality => has_winds && tracking.scene.frames.len() == 3,
        ColourBy::Speed | ColourBy::Score => true,
    };
    let offered: Vec<_> = theme::variants().filter(is_offered).collect();
    theme::choice(ui, "by", &mut style.colour_by, offered).accessible_name("Coloured by");
}

fn range(ui: &mut Ui, layer: Layer, scale: &ColourScale, style: &mut MapStyle) {
    let mut range = scale.range;
    let span = f64::from((range[1] - range[0]).abs()).max(1e-30);
    let figures = (f64::from(range[0].abs().max(range[1].abs())) / span).log10().max(0.0) as usize + 3;
    let field = Number::new(f32::MIN.into()..=f32::MAX.into(), span / 200.0).in_figures(figures.min(8));
    let mut end = |ui: &mut Ui, end: usize| {
        let name = format!("{} of {}", ["Low end", "High end"][end], layer.title());
        range[end] = field
            .show(ui, &name, range[end].into())
            .map_or(range[end], |value| value as f32);
    };
    ui.horizontal(|ui| {
        end(ui, 0);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            end(ui, 1);
            let (response, painter) =
                ui.allocate_painter(vec2(ui.available_width().max(1.0), 10.0), egui::Sense::hover());
            let strips: Vec<_> = (0..STRIPS)
                .map(|strip| scale.map.at((strip as f32 + 0.5) / STRIPS as f32))
                .collect();
            Screen::new(&painter).image(bounds(response.rect), [STRIPS, 1], &strips);
        });
    });
    if range != scale.range {
        style.set_range(layer, Some(range));
    }
    let is_set = style.range(layer).is_some();
    if scale.title != layer.title() || is_set {
        ui.horizontal(|ui| {
            ui.spacing_mut().interact_size.y = 12.0;
            if is_set
                && ui
                    .small_button("Auto")
                    .accessible_name(format!("Automatic range of {}", layer.title()))
                    .clicked()
            {
                style.set_range(layer, None);
            }
            theme::note(ui, &scale.title);
        });
    }
}
