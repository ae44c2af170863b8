//! Something that the engine works out anew whenever what it is made from changes.

use super::Session;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::pipeline::{Task, Tracker};

/// The old value stays until the new one is ready. Work that fails or is cancelled is not asked for again.
pub struct OnEngine<From, Value> {
    asked: Option<From>,
    task: Option<Task<Value>>,
    value: Option<(From, Value)>,
}

impl<From, Value> Default for OnEngine<From, Value> {
    fn default() -> Self {
        Self {
            asked: None,
            task: None,
            value: None,
        }
    }
}

impl<From: Clone + PartialEq + Send + 'static, Value: Send + 'static> OnEngine<From, Value> {
    /// Returns the value with what it was made from.
    pub fn follow(
        &mut self,
        session: &mut Session,
        note: &str,
        from: From,
        work: impl FnOnce(From, &mut Tracker, &Progress) -> Result<Value> + Send + 'static,
    ) -> Option<&(From, Value)> {
        if self.task.is_some() {
            let made = session.take(&mut self.task);
            if self.task.is_none() {
                self.value = self.asked.clone().zip(made);
            }
        }
        if self.task.is_none() && self.asked.as_ref() != Some(&from) {
            self.asked = Some(from.clone());
            self.task = Some(
                session
                    .live
                    .workers
                    .on_engine(note, move |tracker, progress| work(from, tracker, progress)),
            );
        }
        self.value()
    }

    pub fn asked(&self) -> Option<&From> {
        self.asked.as_ref()
    }

    pub fn value(&self) -> Option<&(From, Value)> {
        self.value.as_ref()
    }
}
