//! Work on threads of its own while the caller does other work, such as on the next few items of a stream.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{Scope, ScopedJoinHandle};

/// The outcomes of `work` in the items' order. Up to `width` more are under way, each on a thread of its own, so
/// memory does not grow with the stream.
pub fn ahead<'scope, Item: Send + 'scope, Outcome: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    items: impl IntoIterator<Item = Item>,
    width: usize,
    work: impl Fn(Item) -> Outcome + Send + Sync + 'scope,
) -> impl Iterator<Item = Outcome> {
    let (mut items, work) = (items.into_iter().fuse(), Arc::new(work));
    let mut running = VecDeque::<ScopedJoinHandle<Outcome>>::new();
    std::iter::from_fn(move || {
        // One starts for each that is taken, or the queue would drain. More start only while the caller would wait.
        for item in items.by_ref().take(width - running.len()) {
            let work = work.clone();
            running.push_back(scope.spawn(move || work(item)));
            if running[0].is_finished() {
                break;
            }
        }
        running.pop_front().map(outcome_of)
    })
}

/// Does both at once. `rayon::join` would move `own` into the pool, which holds a batch up by a tenth.
pub fn beside_the_pool<Own, Other: Send>(
    own: impl FnOnce() -> Own,
    other: impl FnOnce() -> Other + Send,
) -> (Own, Other) {
    std::thread::scope(|scope| {
        let other = scope.spawn(other);
        (own(), outcome_of(other))
    })
}

/// A panic goes on in the caller.
pub fn outcome_of<Outcome>(thread: ScopedJoinHandle<Outcome>) -> Outcome {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::ahead;
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::time::Duration;

    #[test]
    fn the_queue_stays_full_while_the_caller_is_the_slower() {
        const WIDTH: usize = 3;
        let (drawn, first_ones) = (AtomicUsize::new(0), Barrier::new(WIDTH));
        let items = (0..10).inspect(|_| _ = drawn.fetch_add(1, SeqCst));
        let work = |item: usize| {
            if item < WIDTH {
                first_ones.wait();
            }
            item
        };
        std::thread::scope(|scope| {
            for (nth, outcome) in ahead(scope, items, WIDTH, work).enumerate() {
                assert_eq!((outcome, drawn.load(SeqCst)), (nth, 10.min(nth + WIDTH)));
                std::thread::sleep(Duration::from_millis(5));
            }
        });
    }
}
