//! The source's own shape.

use std::path::{Path, PathBuf};

/// A folder may use only those before it.
const LAYERS: [&str; 20] = [
    "base", "geo", "image", "formats", "gpu", "search", "stage", "sky", "motion", "winds", "settings", "pipeline",
    "products", "export", "lab", "render", "jobs", "gui", "cli", "bridge",
];

pub fn files_under(folder: &str) -> Vec<PathBuf> {
    fn visit(path: PathBuf) -> Vec<PathBuf> {
        match std::fs::read_dir(&path) {
            Ok(entries) => entries.flat_map(|entry| visit(entry.unwrap().path())).collect(),
            Err(_) => vec![path],
        }
    }
    visit(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))
}

fn names_in(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Without its comments, whose links may point anywhere.
fn code_of(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    text.lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The word that follows each way to the crate's root, from a module so many levels below it.
fn names_from_root(code: &str, depth: usize) -> Vec<String> {
    let word = |rest: &str| rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let ways = ["crate::".to_owned(), "super::".repeat(depth)];
    ways.iter()
        .flat_map(|way| code.split(way.as_str()).skip(1).map(word))
        .collect()
}

#[test]
fn only_the_two_roots_are_loose_files() {
    let mut expected = [&LAYERS[..], &["lib.rs", "main.rs"]].concat();
    expected.sort();
    assert_eq!(names_in("src"), expected);
}

#[test]
fn imports_run_one_way() {
    assert_eq!(
        names_from_root("use crate::gui::App; use crate::{a, b}; super::super::cli::main()", 2),
        ["gui", "", "cli"]
    );
    let mut faults = Vec::new();
    for (place, layer) in LAYERS.iter().enumerate() {
        for file in files_under(&format!("src/{layer}")) {
            let below_root = file
                .strip_prefix(Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))
                .unwrap();
            let depth = below_root.iter().count() - usize::from(file.ends_with("mod.rs"));
            // The root's own re-exports are refused too, since they hide which folder is meant.
            for name in names_from_root(&code_of(&file), depth) {
                if !LAYERS[..=place].contains(&name.as_str()) {
                    faults.push(format!("{} uses crate::{name}", below_root.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_outer_library_stays_in_its_own_folder() {
    for (library, folder) in [("clap::", "src/cli"), ("egui::", "src/gui")] {
        let allowed = files_under(folder);
        let users: Vec<_> = files_under("src")
            .into_iter()
            .filter(|file| code_of(file).contains(library))
            .collect();
        assert!(
            !users.is_empty() && users.iter().all(|file| allowed.contains(file)),
            "{library} in {users:#?}"
        );
    }
}

#[test]
fn the_folders_of_shaders_are_the_stages_that_use_the_gpu() {
    let mut settings = nephoscope::Settings::default();
    let on_gpu = nephoscope::unstable::stages_of(&mut settings)
        .in_order()
        .filter(|stage| stage.self_check().is_some());
    // A stage that runs an earlier one's shaders has that one's known problem.
    let mut problems = std::collections::HashSet::new();
    let on_gpu = on_gpu.filter(|stage| problems.insert(stage.self_check().unwrap().name));
    let mut expected: Vec<_> = on_gpu
        .map(|stage| stage.name())
        .chain(["common", "field", "map", "probes"])
        .collect();
    expected.sort();
    assert_eq!(names_in("shaders"), expected);
}
