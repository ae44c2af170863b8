//! The controls of the user's own kernel.

use crate::gui::Session;
use crate::gui::commands::{Command, Purpose};
use crate::gui::widgets::{inputs, theme};
use crate::search::gpu::user::{self, Constant};
use egui::Ui;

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
        commands.extend(Command::UnloadKernel.item(ui, true));
        let name = egui::Label::new(path.file_name().unwrap_or_default().display().to_string());
        ui.add(name.truncate()).on_hover_text(path.display().to_string());
    });
    theme::note(
        ui,
        format!(
            "Reloaded when saved, checked on every search, and {}.",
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
    } else if let Ok(number) = value.parse::<f64>() {
        ui.label(&constant.name);
        let field = match value.parse::<i64>() {
            Ok(_) => inputs::Number::new(inputs::Number::ANY, 0.25).whole(),
            Err(_) => inputs::Number::new(inputs::Number::ANY, (number.abs() / 100.0).max(1e-6)),
        };
        value = field
            .show(ui, &constant.name, number)
            .map_or(value, |number| number.to_string());
    }
    Some(value).filter(|value| *value != constant.value)
}
