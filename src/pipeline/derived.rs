//! Something that is worked out on another thread, whenever what it is made from changes.

use super::tasks::{Task, Workers, finished};
use std::sync::Arc;

/// Equal only to itself, which is quicker to tell than equal contents.
pub struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> std::ops::Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The old value stays until the new one is ready. Changes that come meanwhile are taken together.
pub struct Derived<From, Value> {
    asked: Option<From>,
    task: Option<Task<Value>>,
    value: Option<Value>,
}

impl<From, Value> Default for Derived<From, Value> {
    fn default() -> Self {
        Self {
            asked: None,
            task: None,
            value: None,
        }
    }
}

impl<From: Clone + PartialEq + Send + 'static, Value: Send + 'static> Derived<From, Value> {
    /// Takes the new value, if it is ready.
    pub fn collect(&mut self) {
        if let Some(outcome) = finished(&mut self.task) {
            // The work cannot fail unless it panics, which has been printed. Nothing is better than a stale value.
            self.value = outcome.ok();
        }
    }

    pub fn follow(
        &mut self,
        workers: &mut Workers,
        from: From,
        work: impl FnOnce(From) -> Value + Send + 'static,
    ) -> Option<&Value> {
        self.collect();
        if self.task.is_none() && self.asked.as_ref() != Some(&from) {
            self.asked = Some(from.clone());
            self.task = Some(workers.spawn("", move |_| Ok(work(from))));
        }
        self.value()
    }

    pub fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }
}
