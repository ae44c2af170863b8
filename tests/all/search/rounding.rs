//! Where float32 is not enough, or a compiler might make it worse.

use super::*;

#[test]
fn running_sums_keep_faint_texture_beside_an_edge_and_a_hot_pixel() {
    let frames = frames([96, 48], |x, y, time| match x - time {
        u if (u, y) == (70, 24) => 900.0,
        u if u < 36 => 200.0 + 20.0 * texture(u, y, 1),
        u => 290.0 + 0.005 * texture(u, y, 2) + 0.002 * noise(x, y, (time + 1) as u64),
    });
    let (search, mut gpu) = (search(&frames, [16, 22, 1]), Gpu::open_best().unwrap());
    let (matches, timings) = gpu::run(&mut gpu, &search, Schedule::default(), &Progress::default()).unwrap();
    let verdict = Sample::all(&search).judge(&matches);
    assert!(
        verdict.passed() && verdict.worst_score_error < 1e-4 && timings.rechecked == 0,
        "{verdict:?}"
    );
}

#[test]
fn texture_that_shifting_to_the_frames_level_rounds_away_is_rechecked() {
    let frames = frames([90, 24], |x, y, time| {
        let value = noise(x - time, y, 1) + 0.8 * noise(x, y, (time + 5) as u64);
        if x < 35 {
            10.0 + 4e-4 * value
        } else {
            290.0 + 5.0 * value
        }
    });
    assert_engines_agree(
        &mut Gpu::open_best().unwrap(),
        &search(&frames, [12, 18, 1]),
        &[any_size(), forum()],
    );
}

#[test]
fn a_bright_line_down_the_column_that_large_boxes_share_is_rechecked() {
    let frames = frames([200, 104], |x, y, _| {
        280.0 + 1e-3 * noise(x, y, 1) + if x == 99 { 37.3 } else { 0.0 }
    });
    let (search, mut gpu) = (search(&frames[1..], [100, 100, 1]), Gpu::open_best().unwrap());
    let (matches, timings) = gpu::run(&mut gpu, &search, Schedule::default(), &Progress::default()).unwrap();
    assert!(timings.rechecked > 0 && Sample::all(&search).judge(&matches).worst_score_error < 1e-4);
}

#[test]
fn running_sums_round_alike_however_they_are_sliced() {
    let (mut gpu, frames) = (Gpu::open_best().unwrap(), awkward([90, 70]));
    let search = search(&frames, [13, 19, 1]);
    let scores =
        |gpu: &mut Gpu| -> Vec<_> { best_peaks(&gpu::run(gpu, &search, any_size(), &Progress::default()).unwrap().0) };
    let whole = scores(&mut gpu);
    gpu.limits.scratch_bytes = 1 << 20;
    assert!(plan(&gpu, &search, any_size()).slice_count() > 3);
    assert!(scores(&mut gpu) == whole);
}

#[test]
fn faint_texture_far_from_the_frames_level_is_rechecked_and_any_scale_works() {
    let mut gpu = Gpu::open_best().unwrap();
    for (warm, scale) in [(60_000.0, 1.0), (4000.0, 1.0), (2500.0, 1e-20), (900.0, 1e20)] {
        let frames = frames([120, 70], |x, y, time| {
            scale * (if x - time > 70 { warm } else { 100.0 } + texture(x - time, y, 4))
        });
        let search = search(&frames, [16, 28, 8]);
        assert_engines_agree(
            &mut gpu,
            &search,
            &[
                any_size(),
                Schedule {
                    sizes: Sizes::RunTime,
                    ..forum()
                },
            ],
        );
        assert_eq!(
            cpu::run(&search, &Progress::default()).unwrap().1.rechecked > 0,
            warm > 3000.0 || scale == 1e-20,
            "at {warm}"
        );
    }
}

#[test]
fn one_absurd_pixel_spoils_no_box_but_its_own() {
    let mut gpu = Gpu::open_best().unwrap();
    for absurd in [1e29, -1e20] {
        let frames = frames([120, 70], |x, y, time| {
            if (x, y) == (30, 30) {
                absurd
            } else {
                texture(x - time, y, 4)
            }
        });
        let search = search(&frames, [12, 20, 6]);
        assert_engines_agree(&mut gpu, &search, &[any_size()]);
        // Were the frame scaled to that pixel, float32 could vouch for no target.
        let (_, timings) = gpu::run(&mut gpu, &search, any_size(), &Progress::default()).unwrap();
        assert!(
            (1..search.grid.count() / 3).contains(&timings.rechecked),
            "{}",
            timings.rechecked
        );
    }
}

#[test]
fn kernels_that_are_fenced_against_fast_math_agree() {
    let (mut gpu, frames) = (Gpu::open_best().unwrap(), awkward([90, 70]));
    gpu.limits.needs_fences = true;
    for geometry in [[24, 54, 12], [13, 19, 1]] {
        assert_engines_agree(&mut gpu, &search(&frames, geometry), &[any_size(), forum()]);
    }
}

/// The peak's neighbour misses the edge, so all that is left of the target's mean is set against faint texture.
#[test]
fn a_target_that_begins_on_a_sharp_edge_is_right_against_faint_candidates() {
    let mut gpu = Gpu::open_best().unwrap();
    let by_transforms = Schedule {
        transform: Transform::Always,
        ..Schedule::default()
    };
    for (geometry, period, slant, faint) in [
        ([19, 49, 9], 75, 0, 0.1),
        ([24, 54, 12], 85, 1, 0.07),
        ([45, 55, 7], 127, 1, 0.07),
    ] {
        let sea_rows = geometry[0] as isize + 30;
        let frames = frames([380, 2 * sea_rows as usize], |x, y, time| {
            let x = x - 2 * time;
            match y >= sea_rows || x < 90 || (x + slant * y / 2) % period < period / 3 {
                true => 210.0 + 20.0 * noise(x, y, 1),
                false => 295.0 + faint * noise(x, y, 2),
            }
        });
        assert_engines_agree(
            &mut gpu,
            &search(&frames, geometry),
            &[Schedule::default(), by_transforms],
        );
    }
}
