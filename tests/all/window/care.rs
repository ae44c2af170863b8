//! Leaving pixels out, and keeping files safe.

use super::Window;
use crate::fixtures::{npy, png16};
use crate::support::{Folder, drifting, pixels};
use egui::{Key, Modifiers};
use nephoscope::Status;

impl Window<'_> {
    /// Through places given as shares of the frames' height from its centre.
    pub(super) fn drag_through(&mut self, places: &[[f32; 2]]) {
        let map = self.map();
        let points: Vec<_> = places
            .iter()
            .map(|&place| map.center() + map.height().min(map.width() * 84.0 / 96.0) * egui::Vec2::from(place))
            .collect();
        self.0.drag_at(points[0]);
        points.iter().for_each(|&point| self.0.hover_at(point));
        self.0.drop_at(points[points.len() - 1]);
        self.settle();
    }

    pub(super) fn count_of(&self, status: Status) -> usize {
        self.vectors().iter().filter(|vector| vector.status == status).count()
    }
}

#[test]
fn masks_and_regions_are_drawn_loaded_and_cleared() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    let whole = window.vectors();
    window.click(&["Draw a mask"]);
    window.drag_through(&[[-0.25, -0.25], [0.25, -0.25], [0.25, 0.25], [-0.25, 0.25]]);
    assert!(window.count_of(Status::MissingData) >= 4);
    window.shows("px masked");
    window.click(&["Clear the outlines"]);
    assert_eq!(window.vectors(), whole);

    window.click(&["Draw a region"]);
    window.drag_through(&[[-0.3, -0.3], [0.0, 0.0], [0.3, 0.3]]);
    assert!((4..whole.len() / 2).contains(&window.vectors().len()));
    window.click(&["Clear the region"]);

    folder.write(
        "other/mask.npy",
        npy([96, 84], &pixels([96, 84], |x, _| f32::from(x < 30))),
    );
    window.click(&["Load a mask"]);
    window.answer("other/mask.npy", "Load");
    window.shows("2520 px masked");

    // It was the mask of these frames alone.
    (0..2).for_each(|time| {
        _ = folder.write(
            &format!("new/{time}.npy"),
            npy([96, 84], &drifting([96, 84], [1, 1], time + 9)),
        )
    });
    window.drop_files(&["new"]);
    assert_eq!(window.count_of(Status::MissingData), 0);
    window.press(Modifiers::COMMAND, Key::Z);
    window.shows("2520 px masked");
}

#[test]
fn an_export_never_replaces_a_frame_and_asks_before_another_picture() {
    let folder = Folder::with_frames(3);
    let (frame, photo) = (std::fs::read(folder.path("1.npy")).unwrap(), png16([4, 4], &[7.0; 16]));
    let mut window = Window::open(&folder, Some("default engine=cpu"));
    window.click(&["Export", "Export JSON"]);
    window.answer("1.npy", "Replace");
    window.shows("one of the inputs");
    assert_eq!(std::fs::read(folder.path("1.npy")).unwrap(), frame);

    let path = folder.write("photo.png", &photo);
    window.click(&["Export", "Export a figure", "Save as"]);
    window.answer("photo.png", "Replace");
    window.shows("may be a frame");
    assert_eq!(std::fs::read(&path).unwrap(), photo);
    window.click(&["Replace it anyway"]);
    assert_ne!(std::fs::read(&path).unwrap(), photo);
}
