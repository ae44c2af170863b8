//! The window. It holds no algorithm: panes show [`Session`]'s state and ask it for work, which other threads do.

mod actions;
mod app;
mod code;
mod commands;
mod explained;
mod layout;
mod loading;
mod map;
mod memory;
mod on_engine;
mod pinned;
mod session;
mod settings;
mod shell;
mod track;
mod tune;
mod watch;
mod widgets;
mod workspace;

pub use app::{App, Launch};
pub use loading::Source;
pub use workspace::Workspace;

use crate::base::error::{Error, Result};
use session::Session;
use std::sync::{Arc, OnceLock};

pub fn run(launch: Launch, size: Option<[usize; 2]>) -> Result<()> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).unwrap_or_default();
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size(size.unwrap_or([1440, 900]).map(|side| side as f32))
        .with_min_inner_size([640.0, 360.0])
        .with_app_id("nephoscope")
        .with_icon(icon);
    let (failure, options) = (
        Arc::new(OnceLock::new()),
        eframe::NativeOptions {
            viewport,
            ..Default::default()
        },
    );
    let create = |creation: &eframe::CreationContext| {
        let graphics = creation
            .wgpu_render_state
            .as_ref()
            .ok_or("the window has no wgpu device")?;
        let mut app = App::new(&creation.egui_ctx, graphics, launch);
        (app.screenshot.failure, app.dialogs.uses_system) = (failure.clone(), true);
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native("Nephoscope", options, Box::new(create)).map_err(|cause| match cause {
        eframe::Error::WinitEventLoop(_) | eframe::Error::Winit(_) => Error::NoDisplay,
        // eframe's own error cannot leave its thread.
        cause => Error::Window(cause.to_string()),
    })?;
    failure.get().cloned().map_or(Ok(()), Err)
}
