//! Settings that are kept for comparison, and their result on the frames that are open.

use crate::base::error::Result;
use crate::pipeline::{Same, Task, Tracking, Workers, finished};
use std::sync::Arc;

pub struct Pinned {
    tracking: Arc<Tracking>,
    /// The last result that it was brought into line with.
    followed: Same<Tracking>,
    task: Option<Task<Tracking>>,
}

fn are_comparable(a: &Tracking, b: &Tracking) -> bool {
    let (own, others) = (&a.settings.stages, &b.settings.stages);
    a.scene.is_same_as(&b.scene) && own.prepare == others.prepare && own.winds == others.winds
}

impl Pinned {
    pub fn new(tracking: Arc<Tracking>) -> Self {
        Self {
            followed: Same(tracking.clone()),
            tracking,
            task: None,
        }
    }

    /// `None` while it is of other frames, intervals or pixel sizes.
    pub fn result(&self) -> Option<&Arc<Tracking>> {
        are_comparable(&self.tracking, &self.followed).then_some(&self.tracking)
    }

    pub fn follow(&mut self, current: &Arc<Tracking>, workers: &mut Workers) -> Result<()> {
        let before = std::mem::replace(&mut self.followed, Same(current.clone()));
        if self.result().is_some() {
            self.task = None;
        } else if !are_comparable(&before, current) {
            let (scene, mut settings) = (current.scene.clone(), self.tracking.settings.clone());
            settings.stages.prepare = current.settings.stages.prepare.clone();
            settings.stages.winds = current.settings.stages.winds.clone();
            let track = move |tracker: &mut crate::pipeline::Tracker, progress: &_| {
                tracker.track_with(&scene, &settings, progress)
            };
            self.task = Some(workers.on_engine("Tracking with the pinned settings", track));
        }
        if let Some(tracking) = finished(&mut self.task) {
            self.tracking = tracking?.into();
        }
        Ok(())
    }
}
