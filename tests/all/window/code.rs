//! The Code workspace.

use super::Window;
use crate::support::Folder;
use egui::accesskit::Role;
use egui_kittest::kittest::Queryable;

#[test]
fn the_code_follows_the_knobs_in_every_language_with_no_gpu_in_use() {
    let folder = Folder::with_frames(3);
    let mut window = Window::open(&folder, Some("forum engine=cpu schedule=forum"));
    window.click(&["Code"]);
    ["const LANES = 128u;", "128 lanes take an offset each"]
        .into_iter()
        .for_each(|text| window.shows(text));
    window.slide("Vector length", 64.0);
    ["const LANES = 64u;", "64 lanes take an offset each"]
        .into_iter()
        .for_each(|text| window.shows(text));
    for (tab, text) in [
        ("OpenACC Fortran", "!$acc"),
        ("OpenACC C", "#pragma acc"),
        ("CUDA", "__global__"),
    ] {
        window.click(&[tab]);
        window.0.get_by_label("Copy").click_accesskit();
        window.0.step();
        let is_copied = |command: &_| matches!(command, egui::OutputCommand::CopyText(code) if code.contains(text));
        assert!(
            window.0.output().platform_output.commands.iter().any(is_copied),
            "{tab}"
        );
    }

    window.click(&["WGSL"]);
    window
        .0
        .get_by_role_and_label(Role::ComboBox, "Difference from")
        .click();
    window.settle();
    window.click(&["forum"]);
    ["Lines only here (+): 3.", "const LANES = 128u;", "const LANES = 64u;"]
        .into_iter()
        .for_each(|text| window.shows(text));
}
