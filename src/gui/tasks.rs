//! Work on other threads. Dropping a task cancels it, so a newer request replaces an older one by assignment.

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::pipeline::tracker::Tracker;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::Instant;

type Job = Box<dyn FnOnce(&mut Tracker) + Send>;

pub struct Task<T> {
    pub progress: Arc<Progress>,
    pub started: Instant,
    outcome: mpsc::Receiver<Result<T>>,
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// The outcome, once, when the task in the slot has finished. A cancelled one leaves nothing.
pub fn finished<T>(slot: &mut Option<Task<T>>) -> Option<Result<T>> {
    let task = slot.as_ref()?;
    let outcome = match task.outcome.try_recv() {
        _ if task.progress.check().is_err() => Err(Error::Cancelled),
        Ok(outcome) => outcome,
        Err(mpsc::TryRecvError::Empty) => return None,
        Err(mpsc::TryRecvError::Disconnected) => Err(Error::Internal),
    };
    *slot = None;
    Some(outcome).filter(|outcome| !matches!(outcome, Err(Error::Cancelled)))
}

pub struct Workers {
    context: egui::Context,
    /// To the one thread that owns the engine and its device.
    jobs: mpsc::Sender<Job>,
    /// Of every task that should show in the status bar.
    shown: Vec<(std::sync::Weak<Progress>, Instant)>,
}

impl Workers {
    pub fn new(context: &egui::Context, mut tracker: Tracker) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        std::thread::spawn(move || {
            queue.into_iter().for_each(|job| _ = catch_unwind(AssertUnwindSafe(|| job(&mut tracker))))
        });
        Self { context: context.clone(), jobs, shown: Vec::new() }
    }

    /// A task, and what finishes it. One with a note shows in the status bar, where it can be cancelled.
    fn start<T>(&mut self, note: &str) -> (Task<T>, Finisher<T>) {
        let (progress, (sender, outcome)) = (Arc::new(Progress::default()), mpsc::channel());
        progress.say(note);
        self.shown.retain(|(progress, _)| progress.strong_count() > 0);
        self.shown.extend((!note.is_empty()).then(|| (Arc::downgrade(&progress), Instant::now())));
        (
            Task { progress: progress.clone(), started: Instant::now(), outcome },
            Finisher { progress, sender, context: self.context.clone() },
        )
    }

    /// Queues work for the engine's thread.
    pub fn on_engine<T: Send + 'static>(
        &mut self,
        note: &str,
        work: impl FnOnce(&mut Tracker, &Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let (task, finisher) = self.start(note);
        _ = self.jobs.send(Box::new(move |tracker| finisher.run(|progress| work(tracker, progress))));
        task
    }

    /// Starts work that needs no engine on a thread of its own.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        note: &str,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let (task, finisher) = self.start(note);
        std::thread::spawn(move || finisher.run(work));
        task
    }

    /// The unfinished tasks, oldest first, each with when it began.
    pub fn running(&self) -> Vec<(Arc<Progress>, Instant)> {
        let alive = self.shown.iter().filter_map(|(progress, started)| Some((progress.upgrade()?, *started)));
        alive.filter(|(progress, _)| progress.check().is_ok()).collect()
    }

    pub fn cancel_all(&self) {
        self.running().iter().for_each(|(progress, _)| progress.cancel());
    }
}

struct Finisher<T> {
    progress: Arc<Progress>,
    sender: mpsc::Sender<Result<T>>,
    context: egui::Context,
}

impl<T> Finisher<T> {
    fn run(self, work: impl FnOnce(&Progress) -> Result<T>) {
        _ = self.sender.send(self.progress.check().and_then(|()| work(&self.progress)));
        self.context.request_repaint();
    }
}
