//! Reloads the user's own kernel when its file is saved.

use crate::search::gpu::user;
use crate::settings::Execution;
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
