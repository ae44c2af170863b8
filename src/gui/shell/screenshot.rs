//! A picture of the window, taken once it has come to rest.

use crate::base::error::{Error, Result};
use crate::export;
use crate::gui::Session;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// For a menu or a dialog to fade, and for what other threads have finished to be collected.
const FRAMES_TO_SETTLE: u32 = 8;

#[derive(Default)]
pub struct Screenshot {
    /// The file, and the frames that have passed at rest.
    wanted: Option<(PathBuf, u32)>,
    /// Whether the window was opened only for this.
    pub closes: bool,
    /// What went wrong, if so.
    pub failure: Arc<OnceLock<Error>>,
}

impl Screenshot {
    pub fn ask(&mut self, path: PathBuf) {
        self.wanted = Some((path, 0));
    }

    pub fn update(&mut self, context: &egui::Context, session: &mut Session, is_settled: bool) {
        if let Some(error) = session.failure().filter(|_| self.closes) {
            _ = self.failure.set(error.clone());
            context.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        let Some((_, rested)) = &mut self.wanted else { return };
        *rested = if is_settled || !self.closes { *rested + 1 } else { 0 };
        context.request_repaint_after_secs(if *rested == 0 { 0.1 } else { 0.0 });
        let Some((path, _)) = self.wanted.take_if(|(_, rested)| *rested >= FRAMES_TO_SETTLE) else {
            return;
        };

        let (sender, picture) = std::sync::mpsc::channel();
        context.request_screenshot(move |image| _ = sender.send(image));
        let command = session
            .tracking()
            .map(|tracking| export::command_line(tracking))
            .unwrap_or_default();
        let (failure, closer) = (self.failure.clone(), self.closes.then(|| context.clone()));
        session.save(path, move |path: &Path| {
            let save = |image: Arc<egui::ColorImage>| {
                let rgba: Vec<u8> = image.pixels().iter().flat_map(|pixel| pixel.to_array()).collect();
                export::write_png(path, image.resolution(), &rgba, None, &command)
            };
            let saved: Result<()> = picture
                .recv()
                .map_err(|_| Error::file(path, "the window gave no picture"))
                .and_then(save);
            if let Some(context) = closer {
                _ = saved.clone().map_err(|error| failure.set(error));
                context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
            saved
        });
    }
}
