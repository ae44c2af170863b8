//! Emitted programs, built with GCC and run on the host. CUDA needs a GPU, so here it is only written.

use crate::support::Folder;
use nephoscope::unstable::presets::SCHEDULES;
use rayon::prelude::*;

const OPENACC: [&str; 2] = ["openacc-fortran", "openacc-c"];

fn emit(folder: &Folder, language: &str, words: &str, out: &str) {
    folder.run(&format!("explain --emit {language} --out {out} {words}"));
}

fn assert_checks(folder: &Folder, language: &str, words: &str) {
    let out = format!("'{language} {words}'");
    emit(folder, language, words, &out);
    let (said, _) = folder.exits(0, &format!("make -C {out} check"));
    assert!(said.contains("peaks are right"), "{language} {words}: {said}");
}

#[test]
fn every_named_schedule_finds_the_right_peaks_in_fortran_and_c() {
    let folder = Folder::new();
    let programs = SCHEDULES
        .iter()
        .flat_map(|schedule| OPENACC.map(|language| (language, schedule.name)));
    let programs: Vec<_> = programs
        .filter(|program| *program != ("openacc-c", "atomic-peak"))
        .collect();
    programs.par_iter().for_each(|(language, name)| {
        assert_checks(
            &folder,
            language,
            &format!("--scene-size 200 --sbox 12 --bbox 22 --schedule {name}"),
        )
    });
    for (words, why) in [
        ("--schedule atomic-peak", "no maximum in C"),
        ("--schedule tiled --sizes run-time", "known when compiling"),
        ("--sizes run-time", "sized when compiling"),
    ] {
        folder.fails(
            1,
            &format!("explain --scene-size 64 --emit openacc-c --out refused {words}"),
            &[why],
        );
    }
    assert!(!folder.path("refused").exists());
}

#[test]
fn any_boxes_and_mixed_knobs_work_for_pairs_too() {
    let folder = Folder::with_frames(3);
    let cases = [
        "--scene-size 300",
        "--scene-size 300 --sbox 23 --bbox 40 --step 5 --tile-rows 6",
        "--scene-size 300 --sbox 12 --bbox 16 --step 1",
        "0.npy 1.npy --sbox 5 --bbox 5 --step 9",
        "0.npy 1.npy --sbox 7 --bbox 30 --schedule as-posted --peak two-pass",
        "--scene-size 300 --sbox 9 --bbox 20 --schedule with-workers --legs fused --staging both --collapse false --lane-order columns",
        "--scene-size 300 --sbox 9 --bbox 20 --schedule thread-per-target --lane-order columns --peak serial --residency upload",
    ];
    cases.par_iter().for_each(|words| {
        OPENACC
            .iter()
            .for_each(|language| assert_checks(&folder, language, words))
    });
}

#[test]
fn knobs_change_the_code_in_every_language() {
    let folder = Folder::new();
    for (language, file) in [
        ("openacc-fortran", "search.f90"),
        ("openacc-c", "search.c"),
        ("cuda", "search.cu"),
    ] {
        let code = |name: &&str| {
            emit(
                &folder,
                language,
                &format!("--scene-size 64 --sbox 8 --bbox 12 --schedule {name}"),
                language,
            );
            // The first line names the schedule.
            folder
                .read(&format!("{language}/{file}"))
                .split_once('\n')
                .unwrap()
                .1
                .to_owned()
        };
        let names: Vec<_> = SCHEDULES
            .iter()
            .map(|schedule| schedule.name)
            .filter(|&name| name != "atomic-peak")
            .collect();
        let programs: std::collections::HashSet<String> = names.iter().skip(1).map(code).collect();
        assert_eq!(programs.len(), names.len() - 1, "{language}");
    }
}

#[test]
fn a_planted_error_fails_the_check_and_an_edited_file_is_kept() {
    let folder = Folder::new();
    for (language, file, right, wrong) in [
        (
            "openacc-fortran",
            "search.f90",
            "merge(mod(place, span) - reach",
            "merge(place / span - reach",
        ),
        (
            "openacc-c",
            "search.c",
            "covariance += difference * wanted",
            "covariance += 0.99f * difference * wanted",
        ),
    ] {
        let (words, path) = (
            "--scene-size 64 --sbox 12 --bbox 22 --schedule forum",
            format!("{language}/{file}"),
        );
        emit(&folder, language, words, language);
        let planted = folder.read(&path).replace(right, wrong);
        folder.write(&path, &planted);
        assert!(
            folder
                .exits(2, &format!("make -C {language} check"))
                .0
                .contains("; expected")
        );

        folder.fails(
            1,
            &format!("explain --emit {language} --out {language} {words}"),
            &[file, "--force"],
        );
        assert_eq!(folder.read(&path), planted);
        emit(&folder, language, &format!("{words} --force"), language);
        folder.exits(0, &format!("make -C {language} check time WIDTH=50 HEIGHT=40"));
    }
}
