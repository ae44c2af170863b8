//! Layers, heights and references in the window.

use super::Window;
use crate::support::Folder;
use egui_kittest::kittest::Queryable;
use nephoscope::unstable::{BuiltIn, Source};

#[test]
fn both_layers_are_inspected_filtered_validated_and_exported() {
    let folder = Folder::new();
    let mut window = Window::on(
        &folder,
        Source::BuiltIn(BuiltIn::Layers, 200, 1),
        Some("winds engine=cpu"),
    );
    let whole = window.picture_of(window.map().shrink(60.0));
    window.click(&["Filter by pressure"]);
    assert!(window.picture_of(window.map().shrink(60.0)) != whole);

    let vectors = window.vectors();
    let split = vectors
        .iter()
        .position(|vector| {
            vector
                .second_layer
                .as_ref()
                .is_some_and(|second| second.pressure.is_some())
        })
        .unwrap();
    let (map, centre) = (
        window.map(),
        [split % 15, split / 15].map(|nth| 12.0 + 12.0 * nth as f32),
    );
    window.click_at(map.center() + (egui::Vec2::from(centre) / 200.0 - egui::Vec2::splat(0.5)) * map.size().min_elem());
    window.0.get_by_label("The pixels that drove each wind");
    window.shows(&format!("{:.0} ±", vectors[split].pressure.unwrap()));
    window.click(&["Second layer"]);
    window.shows(&format!(
        "{:.0} ±",
        vectors[split].second_layer.as_ref().unwrap().pressure.unwrap()
    ));

    window.tracking().save_json(folder.path("own.json")).unwrap();
    window.click(&["Reference", "Load reference winds"]);
    window.answer("own.json", "Load");
    window.shows("pairs; bias");
    window.click(&["Export", "Export BUFR"]);
    window.answer("winds.bufr", "Save");
    assert!(std::fs::read(folder.path("winds.bufr")).unwrap().starts_with(b"BUFR"));

    folder.write("model.grib", b"GRIB\0\0\x20\x01");
    window.command("load a model");
    window.answer("model.grib", "Load");
    window.shows("it is GRIB1");
}
