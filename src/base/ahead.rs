//! Work on the next few items of a stream while the caller deals with the last.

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
        while running.len() < width && !running.front().is_some_and(ScopedJoinHandle::is_finished) {
            let Some(item) = items.next() else { break };
            let work = work.clone();
            running.push_back(scope.spawn(move || work(item)));
        }
        let outcome = running.pop_front()?.join();
        Some(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
