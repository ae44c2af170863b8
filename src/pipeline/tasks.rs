//! Work on other threads. Dropping a task cancels it, so a newer request replaces an older one by assignment.

use super::Tracker;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak, mpsc};
use std::thread::JoinHandle;
use std::time::Instant;

pub type Job = Box<dyn FnOnce(&mut Tracker) + Send>;
type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Task<T> {
    progress: Arc<Progress>,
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
    /// To whoever owns the engine and its device.
    jobs: mpsc::Sender<Job>,
    /// With none, work that needs no engine joins the same queue.
    engine_thread: Option<JoinHandle<()>>,
    wake: Wake,
    /// Of every task that a user should see running.
    shown: Vec<(Weak<Progress>, Instant)>,
}

impl Workers {
    /// `wake` is called, on a worker's thread, whenever a task has finished.
    pub fn new(mut tracker: Tracker, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let engine_thread = std::thread::spawn(move || {
            for job in queue {
                // A job that panics drops its sender, which its task reports.
                _ = catch_unwind(AssertUnwindSafe(|| job(&mut tracker)));
            }
        });
        Self {
            jobs,
            engine_thread: Some(engine_thread),
            wake: Arc::new(wake),
            shown: Vec::new(),
        }
    }

    /// With no threads: nothing runs until the caller takes it from the queue.
    pub fn by_hand() -> (Self, mpsc::Receiver<Job>) {
        let (jobs, queue) = mpsc::channel();
        (
            Self {
                jobs,
                engine_thread: None,
                wake: Arc::new(|| ()),
                shown: Vec::new(),
            },
            queue,
        )
    }

    /// A task, and what finishes it. One with a note is shown, and can be cancelled.
    fn start<T>(&mut self, note: &str) -> (Task<T>, Finisher<T>) {
        let (progress, (sender, outcome)) = (Arc::new(Progress::default()), mpsc::channel());
        progress.say(note);
        self.shown.retain(|(progress, _)| progress.strong_count() > 0);
        self.shown
            .extend((!note.is_empty()).then(|| (Arc::downgrade(&progress), Instant::now())));
        (
            Task {
                progress: progress.clone(),
                outcome,
            },
            Finisher {
                progress,
                sender,
                wake: self.wake.clone(),
            },
        )
    }

    /// Queues something that cannot be cancelled, and has no outcome.
    pub fn tell_engine(&self, job: impl FnOnce(&mut Tracker) + Send + 'static) {
        // If the queue has gone, so has the job's sender, which its task reports.
        _ = self.jobs.send(Box::new(job));
    }

    /// Queues work for the engine's thread.
    pub fn on_engine<T: Send + 'static>(
        &mut self,
        note: &str,
        work: impl FnOnce(&mut Tracker, &Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let (task, finisher) = self.start(note);
        self.tell_engine(move |tracker| finisher.run(|progress| work(tracker, progress)));
        task
    }

    /// Starts work that needs no engine on a thread of its own.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        note: &str,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        if self.engine_thread.is_none() {
            return self.on_engine(note, |_, progress| work(progress));
        }
        let (task, finisher) = self.start(note);
        std::thread::spawn(move || finisher.run(work));
        task
    }

    /// The unfinished tasks that are shown, oldest first, each with when it began.
    pub fn running(&self) -> Vec<(Arc<Progress>, Instant)> {
        let alive = self
            .shown
            .iter()
            .filter_map(|(progress, started)| Some((progress.upgrade()?, *started)));
        alive.filter(|(progress, _)| progress.check().is_ok()).collect()
    }

    /// Whether any task, shown or not, has still to finish.
    pub fn is_busy(&self) -> bool {
        // Each holds the waker until it ends.
        Arc::strong_count(&self.wake) > 1
    }

    pub fn cancel_all(&self) {
        self.running().iter().for_each(|(progress, _)| progress.cancel());
    }
}

/// Waits for the device to be closed. NVIDIA's driver crashes if the process ends while another thread is closing one.
impl Drop for Workers {
    fn drop(&mut self) {
        self.cancel_all();
        // The thread ends when its queue has no sender.
        self.jobs = mpsc::channel().0;
        _ = self.engine_thread.take().map(JoinHandle::join);
    }
}

struct Finisher<T> {
    progress: Arc<Progress>,
    sender: mpsc::Sender<Result<T>>,
    wake: Wake,
}

impl<T> Finisher<T> {
    fn run(self, work: impl FnOnce(&Progress) -> Result<T>) {
        // Nobody is listening if the task was dropped.
        _ = self
            .sender
            .send(self.progress.check().and_then(|()| work(&self.progress)));
        (self.wake)();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closing_cancels_the_engines_work_and_waits_for_it() {
        let (mut workers, (report, reports)) = (Workers::new(Tracker::new(), || ()), mpsc::channel());
        let _task = workers.on_engine("endless", move |_, progress| {
            _ = report.send("begun");
            while progress.check().is_ok() {}
            std::thread::sleep(std::time::Duration::from_millis(50));
            Ok(report.send("ended"))
        });
        assert_eq!(reports.recv(), Ok("begun"));
        drop(workers);
        assert_eq!(reports.try_recv(), Ok("ended"));
    }
}
