//! The window's scheduling, with no window, no threads and no sleep: the test runs each job, and says what time it is.

use crate::support::{drifting_scene, settings};
use nephoscope::unstable::device::Gpu;
use nephoscope::unstable::{self, Job, Live, Wanted, Workers};
use nephoscope::{Error, Scene, Settings, Tracker, Tracking};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

struct Desk {
    live: Live,
    queue: Receiver<Job>,
    tracker: Tracker,
    scene: Scene,
    settings: Settings,
    now: Instant,
}

impl Desk {
    fn new(words: &str) -> Self {
        let (workers, queue) = Workers::by_hand();
        let (scene, settings) = (drifting_scene([96, 84], [3, -2]), settings(words));
        let mut desk = Self {
            live: Live::new(workers),
            queue,
            tracker: Tracker::new(),
            scene,
            settings,
            now: Instant::now(),
        };
        desk.after(0).unwrap();
        desk
    }

    /// One frame of the window, some milliseconds after the last. Returns whether it has a new result.
    fn after(&mut self, ms: u64) -> Result<bool, Error> {
        self.now += Duration::from_millis(ms);
        self.live.update(
            Some(Wanted {
                scene: &self.scene,
                settings: &self.settings,
            }),
            self.now,
        )
    }

    fn slide(&mut self, ms: u64, sbox: usize) {
        self.settings.set("sbox", sbox).unwrap();
        self.after(ms).unwrap();
    }

    /// Returns how many jobs were waiting.
    fn work(&mut self) -> usize {
        self.queue.try_iter().map(|job| job(&mut self.tracker)).count()
    }

    fn finish(&mut self) {
        assert!(self.work() > 0 && self.after(1).unwrap());
    }

    fn result(&self) -> &Tracking {
        self.live.result().unwrap()
    }

    fn shown_sbox(&self) -> f32 {
        2.0 * self.result().vectors()[0].x + 1.0
    }

    fn is_settled(&self) -> bool {
        self.live.is_settled(Some(Wanted {
            scene: &self.scene,
            settings: &self.settings,
        }))
    }

    fn is_up_to_date(&self) -> bool {
        self.live.is_up_to_date(Wanted {
            scene: &self.scene,
            settings: &self.settings,
        })
    }
}

#[test]
fn it_searches_once_and_then_rests() {
    let mut desk = Desk::new("default engine=cpu");
    assert!(!desk.after(1000).unwrap() && desk.live.result().is_none() && !desk.is_settled());
    assert_eq!(desk.work(), 1);
    assert!(desk.after(1).unwrap() && desk.is_up_to_date() && desk.is_settled());
    assert!(!desk.after(1000).unwrap() && desk.work() == 0);
}

#[test]
fn the_first_arrows_come_from_the_processor_while_the_gpu_opens_and_then_the_search_is_repeated() {
    let mut desk = Desk::new("default");
    let (workers, queue) = Workers::by_hand();
    (desk.live, desk.queue) = (Live::new(workers).opening_gpu_aside(|| Gpu::open_best().ok()), queue);
    desk.after(0).unwrap();
    let [told, opening, search] = <[Job; 3]>::try_from(Vec::from_iter(desk.queue.try_iter()))
        .ok()
        .unwrap();
    told(&mut desk.tracker);
    search(&mut desk.tracker);
    assert!(desk.after(1).unwrap() && desk.is_up_to_date() && !desk.is_settled());
    assert!(unstable::run_of(desk.result()).gpu.is_none());

    opening(&mut desk.tracker);
    assert!(!desk.after(1).unwrap());
    desk.finish();
    assert!(desk.is_settled() && !unstable::run_of(desk.result()).stages[0].was_kept);
}

#[test]
fn a_drag_shows_a_young_search_and_then_skips_to_the_last_value() {
    let mut desk = Desk::new("default engine=cpu");
    [20, 18, 16].into_iter().for_each(|sbox| desk.slide(40, sbox));
    assert_eq!(desk.work(), 1);
    assert!(desk.after(1).unwrap() && desk.shown_sbox() == 24.0 && !desk.is_up_to_date());
    assert_eq!(desk.work(), 1);
    assert!(desk.after(1).unwrap() && desk.shown_sbox() == 16.0 && desk.is_settled());
}

#[test]
fn an_old_search_is_cancelled_and_the_last_result_stays_until_the_next() {
    let mut desk = Desk::new("default engine=cpu");
    desk.finish();
    desk.slide(1, 20);
    desk.slide(200, 16);
    desk.queue.recv().unwrap()(&mut desk.tracker);
    assert!(!desk.after(1).unwrap() && desk.shown_sbox() == 24.0);
    desk.finish();
    assert_eq!(desk.shown_sbox(), 16.0);
}

#[test]
fn a_failure_is_reported_once_and_not_tried_again() {
    let mut desk = Desk::new("default engine=cpu");
    desk.finish();
    desk.slide(1, 60);
    desk.work();
    assert!(matches!(desk.after(1), Err(Error::Settings(_))));
    assert!(!desk.after(1000).unwrap() && desk.work() == 0 && desk.is_settled() && desk.shown_sbox() == 24.0);
}

#[test]
fn a_cancelled_search_waits_to_be_asked_for_again() {
    let mut desk = Desk::new("default engine=cpu");
    desk.live.workers.cancel_all();
    desk.work();
    assert!(!desk.after(1000).unwrap() && desk.work() == 0 && desk.is_settled() && !desk.is_up_to_date());
    desk.live.search_again();
    desk.after(1).unwrap();
    desk.finish();
    assert!(desk.is_up_to_date());
}

#[test]
fn a_new_scene_is_searched_though_the_settings_are_the_same() {
    let mut desk = Desk::new("forum engine=cpu");
    desk.finish();
    desk.scene = drifting_scene([96, 84], [-1, 4]);
    assert!(!desk.is_up_to_date() && !desk.after(1).unwrap());
    desk.finish();
    assert_eq!(desk.result().vectors()[24].dy, Some(4.0));
}

#[test]
fn a_slider_waits_for_no_compiler_and_shaders_are_specialised_once_it_rests() {
    let mut desk = Desk::new("forum engine=gpu");
    let has_stand_ins = |desk: &Desk| !unstable::run_of(desk.result()).uncompiled.is_empty();
    desk.finish();
    assert!(has_stand_ins(&desk) && !desk.is_settled());
    assert!(!desk.after(200).unwrap() && desk.work() == 0);
    assert!(!desk.after(200).unwrap() && desk.work() == 1);
    assert!(!desk.after(1).unwrap());
    desk.finish();
    assert!(!has_stand_ins(&desk) && desk.is_settled());
}
