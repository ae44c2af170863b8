//! The threads that run the stages.
//!
//! A result takes dozens of short parallel passes. From outside a pool each would first wake a thread and at last be
//! woken by one, which takes as long as the pass. The pool is a tracker's own, so nothing else queues behind a search.

use rayon::{ThreadPool, ThreadPoolBuilder};

#[derive(Default)]
pub struct Threads(Option<ThreadPool>);

impl Threads {
    /// A caller that is already in a pool has chosen its threads.
    pub fn run<T: Send>(&mut self, work: impl FnOnce() -> T + Send) -> T {
        if rayon::current_thread_index().is_some() {
            return work();
        }
        if self.0.is_none() {
            self.0 = ThreadPoolBuilder::new()
                .num_threads(rayon::current_num_threads())
                .build()
                .ok();
        }
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}
