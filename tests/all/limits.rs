//! Input that would not fit is refused before the memory is asked for.

use crate::fixtures::{gzip, npy, npy_of};
use crate::support::Folder;

/// With 2 GB of addresses.
#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, phrases: &[&str]) {
    let (_, errors) = folder.exits(
        1,
        &format!("ulimit -v 2000000; RAYON_NUM_THREADS=2 nephoscope {arguments}"),
    );
    assert!(
        phrases.iter().all(|phrase| errors.contains(phrase)),
        "{arguments}: {errors}"
    );
}

#[test]
fn files_that_claim_or_hold_too_much_are_refused() {
    let (folder, side) = (Folder::new(), 22_000u16.to_le_bytes());
    let screen = [b"GIF89a", &side[..], &side, &[0x80, 0, 0, 0, 0, 0, 255, 255, 255]].concat();
    folder.write(
        "huge.gif",
        [&screen[..], b",\0\0\0\0", &side, &side, &[0, 2, 2, 0x44, 1, 0, b';']].concat(),
    );
    assert_refused(&folder, "info huge.gif", &["huge.gif"]);

    folder.exits(
        0,
        "truncate -s 30M small.raw; truncate -s 3G junk.bin; truncate -s 5G long.raw",
    );
    assert_refused(&folder, "track small.raw --raw-shape 1x1", &["small.raw", "limit"]);
    assert_refused(&folder, "info junk.bin", &["junk.bin", "it is not"]);
    assert_refused(&folder, "info long.raw --raw-shape 1000x1000", &["long.raw", "limit"]);
    assert_refused(
        &folder,
        "track --scene cyclone --reference junk.bin",
        &["junk.bin", "limit"],
    );

    folder.write("wide.npy", npy_of("<f4", "40000, 40000", false, &[]));
    assert_refused(&folder, "info wide.npy", &["wide.npy", "limit"]);
    folder.write("large.npy", npy_of("<f4", "22000, 22000", false, &[]));
    folder.exits(0, "truncate -s +1936000000 large.npy");
    assert_refused(&folder, "info large.npy", &["large.npy", "limit"]);

    let members = [
        gzip(&npy_of("<f4", "20000, 20000", false, &[])),
        gzip(&vec![0; 50 << 20]).repeat(90),
    ];
    folder.write("bomb.npy.gz", members.concat());
    assert_refused(&folder, "info bomb.npy.gz", &["bomb.npy.gz", "limit"]);
}

#[test]
fn a_scene_or_a_figure_that_would_not_fit_is_refused() {
    let folder = Folder::with_frames(3);
    for scene in ["headline", "layers"] {
        let arguments = format!("track --scene {scene} --scene-size 20000");
        assert_refused(&folder, &arguments, &["20000 x 20000", "memory"]);
    }
    let figure = "track . --engine cpu --png a.png --size 12000x12000";
    assert_refused(&folder, figure, &["12000 x 12000", "memory"]);
}

#[test]
fn more_targets_than_memory_holds_are_refused() {
    let folder = Folder::new();
    folder.write("a.npy", npy([2750, 2750], &vec![0.0; 2750 * 2750]));
    assert_refused(
        &folder,
        "track a.npy a.npy --step 1 --engine cpu",
        &["targets", "memory", "larger step"],
    );
}
