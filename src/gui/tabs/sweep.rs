//! Time against one setting, a line for each schedule; or a heatmap over two settings.

use crate::base::statistics::three_figures;
use crate::gui::painter::{Screen, colour};
use crate::gui::{Session, theme};
use crate::lab::bench::{self, Candidate};
use crate::pipeline::Task;
use crate::render::{ColourMap, ColourScale, Pen, draw_bar};

use crate::settings::presets::SCHEDULES;
use egui::Ui;
use egui_plot::{Line, PlotPoint, Points, Polygon, Text};
use std::time::Duration;

const TIME: Duration = Duration::from_secs(15);

type Axis = (&'static str, &'static [&'static str]);

const AXES: [Axis; 5] = [
    ("vector_length", &["32", "64", "128", "256", "512", "1024"]),
    ("sbox", &["8", "16", "24", "32", "48"]),
    ("bbox", &["40", "54", "72", "96"]),
    ("overlap", &["0", "25", "50", "75"]),
    ("tile_rows", &["8", "16", "32"]),
];

struct Swept {
    across: Axis,
    /// The second setting, for a heatmap.
    down: Option<Axis>,
    /// Each line or row: its name, and its time at each value.
    series: Vec<(String, Vec<Option<f64>>)>,
    report: bench::Report,
}

pub struct Sweep {
    across: Axis,
    down: Option<Axis>,
    schedules: Vec<&'static str>,
    task: Option<Task<Swept>>,
    swept: Option<Swept>,
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            across: AXES[0],
            down: None,
            schedules: vec!["shared-cells", "forum"],
            task: None,
            swept: None,
        }
    }
}

fn label(axis: Axis) -> String {
    crate::settings::field(axis.0)
        .map(|field| field.key.label.into())
        .unwrap_or_default()
}

fn marks(count: usize) -> impl Fn(egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    theme::even_marks(1.0, (count - 1) as f64)
}

impl Sweep {
    pub fn collect(&mut self, session: &mut Session) {
        self.swept = session.take(&mut self.task).or(self.swept.take());
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.horizontal(|ui| {
            if ui
                .add_enabled(
                    self.task.is_none() && !self.schedules.is_empty(),
                    egui::Button::new("Run the sweep"),
                )
                .clicked()
            {
                self.start(session);
            }
            theme::choice(ui, "Against", &mut self.across, AXES.map(|axis| (axis, label(axis))));
            self.down.take_if(|down| *down == self.across);
            let others = AXES
                .into_iter()
                .filter(|axis| *axis != self.across)
                .map(|axis| (Some(axis), label(axis)));
            theme::choice(
                ui,
                "and",
                &mut self.down,
                [(None, "a line per schedule".into())].into_iter().chain(others),
            );
            let config =
                egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            egui::containers::menu::MenuButton::new("Schedules")
                .config(config)
                .ui(ui, |ui| {
                    for name in SCHEDULES.iter().map(|schedule| schedule.name).chain(["cpu"]) {
                        if ui.checkbox(&mut self.schedules.contains(&name), name).changed()
                            && self.schedules.extract_if(.., |kept| *kept == name).count() == 0
                        {
                            self.schedules.push(name);
                        }
                    }
                });
            if let Some(Swept { report, .. }) = &self.swept {
                let is_of_others = !session.scene().is_some_and(|scene| report.origin.is_of(scene));
                let others = if is_of_others { "Of other frames: " } else { "" };
                let twins = report.schedules.iter().filter(|row| row.same_as.is_some()).count();
                let twins = (twins > 0).then(|| format!("{twins} points repeat another's work, and share its time. "));
                ui.add(egui::Label::new(format!("{}{others}{}", twins.unwrap_or_default(), report.title())).truncate());
            }
        });
        match &self.swept {
            Some(swept @ Swept { down: Some(down), .. }) => swept.heatmap(ui, *down),
            Some(swept) => swept.lines(ui),
            None => {
                _ = theme::note(
                    ui,
                    "Every point is verified. A heatmap is of the first schedule chosen. A refused point is left out.",
                )
            }
        }
    }

    fn start(&mut self, session: &mut Session) {
        let (Some(scene), mut settings, across, down, names) = (
            session.scene().cloned(),
            session.settings.clone(),
            self.across,
            self.down,
            self.schedules.clone(),
        ) else {
            return;
        };
        settings.execution.forget_changes();
        self.task = Some(session.live.workers.on_engine("Sweeping", move |tracker, progress| {
            let bases: Vec<Candidate> = match down {
                Some((key, values)) => values
                    .iter()
                    .map(|value| Candidate::named(names[0], &settings)?.with(key, value))
                    .collect::<Result<_, _>>()?,
                None => names
                    .iter()
                    .map(|name| Candidate::named(name, &settings))
                    .collect::<Result<_, _>>()?,
            };
            let candidates: Vec<_> = bases
                .iter()
                .flat_map(|base| across.1.iter().map(|value| base.with(across.0, value)))
                .collect::<Result<_, _>>()?;
            let report = bench::compare(tracker, &scene, &candidates, TIME, progress)?;
            let times = report
                .schedules
                .chunks(across.1.len())
                .map(|rows| rows.iter().map(|row| row.median_ms).collect());
            Ok(Swept {
                across,
                down,
                series: bases.into_iter().map(|base| base.name).zip(times).collect(),
                report,
            })
        }));
    }
}

impl Swept {
    fn plot<'a>(&self) -> egui_plot::Plot<'a> {
        let values = self.across.1;
        let plot = theme::plot("sweep")
            .show_x(false)
            .show_y(false)
            .x_grid_spacer(marks(values.len()))
            .x_axis_label(label(self.across));
        plot.x_axis_formatter(|mark, _| values.get(mark.value as usize).unwrap_or(&"").to_string())
            .include_x(-0.5)
            .include_x(values.len() as f64 - 0.5)
    }

    fn lines(&self, ui: &mut Ui) {
        let plot = self
            .plot()
            .legend(egui_plot::Legend::default())
            .include_x(self.across.1.len() as f64 + 0.3)
            .y_axis_label("ms")
            .y_grid_spacer(theme::log_marks);
        plot.set_margin_fraction(egui::vec2(0.0, 0.25))
            .y_axis_formatter(|mark, _| theme::power_of_ten(mark.value))
            .show(ui, |plot| {
                for (n, (name, times)) in self.series.iter().enumerate() {
                    let points: Vec<[f64; 2]> = times
                        .iter()
                        .enumerate()
                        .filter_map(|(x, ms)| Some([x as f64, (*ms)?.log10()]))
                        .collect();
                    for &[x, y] in &points {
                        plot.text(
                            Text::new(
                                "",
                                PlotPoint::new(x, y),
                                egui::RichText::new(format!("{}\n", three_figures(10f64.powf(y))))
                                    .size(12.0)
                                    .line_height(Some(9.0)),
                            )
                            .anchor(egui::Align2::CENTER_BOTTOM),
                        );
                    }
                    plot.line(Line::new(name, points.clone()).color(theme::series(n)).width(2.0));
                    plot.points(Points::new(name, points).color(theme::series(n)).radius(3.0));
                }
            });
    }

    fn heatmap(&self, ui: &mut Ui, down: Axis) {
        let times = self
            .series
            .iter()
            .flat_map(|series| series.1.iter().flatten())
            .map(|&ms| ms as f32);
        let range = times.fold(None, |range: Option<[f32; 2]>, ms| {
            Some(range.map_or([ms; 2], |[low, high]| [low.min(ms), high.max(ms)]))
        });
        let title = format!("{}, ms", self.series[0].0.split(' ').next().unwrap_or_default());
        let (scale, whole) = (
            ColourScale {
                title,
                map: ColourMap::Viridis,
                range: range.unwrap_or([0.0, 1.0]),
            },
            ui.available_rect_before_wrap(),
        );
        draw_bar(
            &mut Screen::new(ui.painter()),
            &scale,
            [whole.right() - 140.0, whole.top() + 30.0],
            130.0,
            Pen {
                unit: 1.0,
                ink: ui.visuals().text_color().to_array(),
            },
        );
        let plot = self
            .plot()
            .width(whole.width() - 155.0)
            .y_axis_label(label(down))
            .y_grid_spacer(marks(down.1.len()))
            .set_margin_fraction(egui::Vec2::ZERO);
        plot.y_axis_formatter(|mark, _| down.1.get(mark.value as usize).unwrap_or(&"").to_string())
            .show(ui, |plot| {
                for (y, x, ms) in self.series.iter().enumerate().flat_map(|(y, series)| {
                    series
                        .1
                        .iter()
                        .enumerate()
                        .map(move |(x, ms)| (y as f64, x as f64, *ms))
                }) {
                    let fill = ms.map_or(egui::Color32::DARK_GRAY, |ms| colour(scale.colour(ms as f32)));
                    let corners =
                        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[across, up]| [x + across, y + up]);
                    plot.polygon(
                        Polygon::new("", corners.to_vec())
                            .fill_color(fill)
                            .stroke(egui::Stroke::new(1.0, fill))
                            .allow_hover(false),
                    );
                    let ink = if fill.g() > 150 {
                        egui::Color32::BLACK
                    } else {
                        egui::Color32::WHITE
                    };
                    plot.text(
                        Text::new(
                            "",
                            PlotPoint::new(x, y),
                            egui::RichText::new(ms.map_or("refused".into(), three_figures)).size(12.0),
                        )
                        .color(ink),
                    );
                }
            });
    }
}
