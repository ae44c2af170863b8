//! What the schedule does: its loops, memory and kernels, a roofline, and the code.

use crate::gpu::Rates;
use crate::gui::commands::{Command, Purpose};
use crate::gui::{Session, bars, theme};
use crate::lab::emit::Language;
use crate::lab::explain::Explanation;
use crate::pipeline::Task;
use egui::Ui;
use egui_plot::{Line, Points};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    Loops,
    Kernels,
    Roofline,
    Memory,
    Program(Language),
    Wgsl,
}

const PAGES: [(Page, &str); 8] = [
    (Page::Loops, "Loops"),
    (Page::Kernels, "Kernels"),
    (Page::Roofline, "Roofline"),
    (Page::Memory, "Memory"),
    (Page::Program(Language::Fortran), "OpenACC Fortran"),
    (Page::Program(Language::C), "OpenACC C"),
    (Page::Program(Language::Cuda), "CUDA"),
    (Page::Wgsl, "WGSL"),
];

#[derive(Default)]
pub struct Explain {
    page: Page,
    kernel: usize,
    rates: Option<Rates>,
    has_asked_for_rates: bool,
    measuring: Option<Task<Rates>>,
}

impl Explain {
    pub fn collect(&mut self, session: &mut Session) {
        self.rates = session.take(&mut self.measuring).or(self.rates);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
        let forecast = match session.forecast() {
            Some(Ok(forecast)) => forecast,
            Some(Err(refusal)) => return drop(ui.colored_label(theme::bad(ui), format!("Refused: {refusal}"))),
            None => {
                return drop(theme::note(
                    ui,
                    "This explains a GPU schedule. Choose the gpu engine, which accepts a software adapter too.",
                ));
            }
        };
        if !std::mem::replace(&mut self.has_asked_for_rates, true) {
            self.measuring = Some(
                session
                    .live
                    .workers
                    .on_engine("Measuring the device's peak rates", |tracker, _| {
                        tracker.engines.gpu()?.rates()
                    }),
            );
        }
        let run = session.tracking().map(|tracking| &tracking.run);
        let timings = run
            .filter(|run| session.is_up_to_date() && run.uncompiled.is_empty())
            .map(|run| &run.timings);
        let explanation = Explanation::of(&forecast, timings, self.rates);
        ui.horizontal(|ui| {
            PAGES
                .iter()
                .for_each(|&(page, name)| _ = ui.radio_value(&mut self.page, page, name));
            if let Page::Program(language) = self.page {
                commands.extend(Command::Choose(Purpose::Program(language)).item(ui, true));
            }
            if self.page == Page::Wgsl {
                self.kernel = self.kernel.min(explanation.kernels.len() - 1);
                theme::choice(
                    ui,
                    "Kernel",
                    &mut self.kernel,
                    explanation.kernels.iter().map(|kernel| kernel.name.into()).enumerate(),
                );
                if ui.button("Copy").clicked() {
                    ui.ctx().copy_text(explanation.kernels[self.kernel].wgsl.clone());
                }
            }
        });
        let code = |ui: &mut Ui, text: &str| {
            _ = ui.add(egui::Label::new(egui::RichText::new(text).monospace()).selectable(true))
        };
        match self.page {
            Page::Loops => super::scrolled(ui, |ui| {
                ui.label(session.settings.execution.label(run.is_some_and(|run| run.is_tuned())));
                theme::facts(ui, "loops", &explanation.loops);
                ui.label(theme::heading("Knobs with no effect here"));
                theme::facts(ui, "idle", &explanation.idle_knobs);
            }),
            Page::Kernels => super::scrolled(ui, |ui| kernels(ui, &explanation)),
            Page::Roofline => roofline(ui, &explanation),
            Page::Memory => super::scrolled(ui, |ui| theme::facts(ui, "memory", &explanation.memory)),
            Page::Program(language) => match session.program(language) {
                Ok(program) => super::scrolled(ui, |ui| code(ui, &program.routine())),
                Err(refusal) => _ = ui.colored_label(theme::bad(ui), refusal.to_string()),
            },
            Page::Wgsl => super::scrolled(ui, |ui| code(ui, &explanation.kernels[self.kernel].wgsl)),
        }
    }
}

fn kernels(ui: &mut Ui, explanation: &Explanation) {
    egui::Grid::new("kernels")
        .striped(true)
        .min_row_height(14.0)
        .show(ui, |ui| {
            Explanation::KERNEL_HEADINGS
                .iter()
                .for_each(|heading| _ = ui.weak(*heading));
            ui.end_row();
            for kernel in &explanation.kernels {
                explanation
                    .kernel_cells(kernel)
                    .into_iter()
                    .for_each(|cell| _ = ui.label(cell));
                ui.end_row();
            }
        });
    theme::note(
        ui,
        format!(
            "Only the time is measured, in one run that may be cold; the rest is modelled. {}",
            explanation.rates_text().unwrap_or_default()
        ),
    );
}

fn roofline(ui: &mut Ui, explanation: &Explanation) {
    let Some(rates) = explanation.rates else { return };
    let plot = theme::plot("roofline")
        .legend(egui_plot::Legend::default().position(egui_plot::Corner::RightBottom))
        .show_x(false)
        .show_y(false);
    let plot = plot
        .x_axis_label("Modelled operations for each byte of memory traffic")
        .y_axis_label("GFLOP/s")
        .include_x(5.5)
        .set_margin_fraction(egui::vec2(0.0, 0.1));
    let plot = plot.x_grid_spacer(theme::log_marks).y_grid_spacer(theme::log_marks);
    plot.x_axis_formatter(|mark, _| theme::power_of_ten(mark.value))
        .y_axis_formatter(|mark, _| theme::power_of_ten(mark.value))
        .show(ui, |plot| {
            let roof = [0.1, rates.gflops / rates.gigabytes_per_second, 1e4]
                .map(|intensity: f64| [intensity.log10(), rates.roof_gflops(intensity).log10()]);
            plot.line(
                Line::new("measured roof", roof.to_vec())
                    .color(egui::Color32::GRAY)
                    .width(2.0),
            );
            for (kernel, gflops) in explanation
                .kernels
                .iter()
                .filter_map(|kernel| Some((kernel, kernel.gflops().filter(|&rate| rate > 0.0)?)))
            {
                plot.points(
                    Points::new(kernel.name, [kernel.operations_per_byte().log10(), gflops.log10()])
                        .radius(5.0)
                        .color(bars::colour(kernel.name)),
                );
            }
        });
}
