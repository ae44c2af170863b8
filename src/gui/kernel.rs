//! The user's own kernel in the window: its controls, and the watch that reloads it when its file is saved.

use super::commands::{Command, Purpose};
use super::{Session, theme};
use crate::search::gpu::user::{self, Constant};
use crate::settings::Execution;
use egui::Ui;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The file is read and not asked for its time, which some file systems keep only to the second.
const READ_EVERY: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Watch {
    /// The file, and whether it has changed. Its thread ends when this is dropped.
    watched: Option<(PathBuf, Arc<AtomicBool>)>,
}

impl Watch {
    /// Returns whether the kernel was read again.
    pub fn update(&mut self, execution: &mut Execution, context: &egui::Context) -> bool {
        self.watched
            .take_if(|(path, _)| Some(&*path) != execution.kernel.as_ref());
        let Some(path) = execution.kernel.clone() else {
            return false;
        };
        let (_, has_changed) = self.watched.get_or_insert_with(|| {
            let has_changed = Arc::new(AtomicBool::new(false));
            let (flag, file, context) = (Arc::downgrade(&has_changed), path.clone(), context.clone());
            let mut known = execution.kernel_text.clone().and_then(Result::ok);
            std::thread::spawn(move || {
                while let Some(flag) = flag.upgrade() {
                    let text = user::read(&file).ok().map(Arc::from);
                    if std::mem::replace(&mut known, text) != known {
                        flag.store(true, Ordering::Relaxed);
                        context.request_repaint();
                    }
                    drop(flag);
                    std::thread::sleep(READ_EVERY);
                }
            });
            (path, has_changed)
        });
        let is_stale = has_changed.swap(false, Ordering::Relaxed);
        if is_stale {
            execution.read_kernel();
        }
        is_stale
    }
}

pub fn controls(ui: &mut Ui, session: &mut Session, commands: &mut Vec<Command>) {
    let execution = &mut session.settings.execution;
    let Some(path) = execution.kernel.clone() else {
        ui.horizontal_wrapped(|ui| {
            commands.extend(
                [Purpose::Kernel, Purpose::NewKernel]
                    .map(|purpose| Command::Choose(purpose).item(ui, true))
                    .into_iter()
                    .flatten(),
            );
        });
        return;
    };
    ui.horizontal(|ui| {
        if ui.small_button("Unload the kernel").clicked() {
            execution.forget_changes();
        }
        let name = egui::Label::new(path.file_name().unwrap_or_default().display().to_string());
        ui.add(name.truncate()).on_hover_text(path.display().to_string());
    });
    theme::note(
        ui,
        format!(
            "Reloaded when saved, verified on every search, and {}.",
            user::HOW_IT_RUNS
        ),
    );
    for constant in execution
        .user_kernel()
        .iter()
        .flatten()
        .flat_map(|kernel| &kernel.constants)
    {
        if let Some(value) = ui.horizontal(|ui| edit(ui, constant)).inner {
            execution.define(&constant.name, &value);
        }
    }
    if execution.define.is_some() && ui.small_button("Use the file's constants").clicked() {
        execution.define = None;
    }
}

/// Returns the new value if the user has changed it.
fn edit(ui: &mut Ui, constant: &Constant) -> Option<String> {
    let mut value = constant.value.clone();
    if let Ok(mut is_on) = value.parse::<bool>() {
        ui.checkbox(&mut is_on, &constant.name);
        value = is_on.to_string();
    } else if !constant.choices.is_empty() {
        let own = Some(&constant.value).filter(|own| !constant.choices.contains(own));
        let choices = own
            .into_iter()
            .chain(&constant.choices)
            .map(|choice| (choice.clone(), choice.clone()));
        theme::choice(ui, &constant.name, &mut value, choices);
    } else if let Ok(mut number) = value.parse::<f64>() {
        let (label, is_whole) = (ui.label(&constant.name), value.parse::<i64>().is_ok());
        let field = egui::DragValue::new(&mut number).update_while_editing(false);
        let field = if is_whole {
            field.max_decimals(0)
        } else {
            field.custom_formatter(|number, _| number.to_string())
        };
        if ui.add(field).labelled_by(label.id).changed() {
            value = if is_whole { number.round() } else { number }.to_string();
        }
    }
    Some(value).filter(|value| *value != constant.value)
}
