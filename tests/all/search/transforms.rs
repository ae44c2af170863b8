//! The search by transforms along rows.

use super::*;
use crate::support::{accepted, drifting_scene, settings};
use nephoscope::Tracker;
use nephoscope::unstable::{Backend, Compiling, Engine, gpu_of};

fn by_transforms() -> Schedule {
    Schedule {
        transform: Transform::Always,
        ..Schedule::default()
    }
}

#[test]
fn transforms_agree_for_any_box_length_origin_and_centre() {
    let (mut gpu, mut random) = (Gpu::open_best().unwrap(), fastrand::Rng::with_seed(6));
    for (nth, geometry @ [side, ..]) in [
        [4, 4, 3],
        [7, 18, 1],
        [19, 49, 9],
        [24, 54, 13],
        [33, 43, 40],
        [9, 130, 30],
        [68, 122, 17],
        [128, 256, 21],
    ]
    .into_iter()
    .enumerate()
    {
        let frames = awkward([side + 70, side + 55]);
        let mut search = search(&frames[nth % 2..], geometry);
        search.grid = Grid::within(&search.spec, [nth, nth], [side + 70 - nth, side + 55 - nth]).unwrap();
        search.centres = [0, 1].map(|_| [0, 1].map(|_| 4 * random.isize(-2..=2)));
        search.candidates = 2 + nth % 5;
        let method = plan(&gpu, &search, by_transforms()).method;
        assert!(matches!(method, Method::Spectra { .. }), "{geometry:?}");
        assert_engines_agree(&mut gpu, &search, &[by_transforms()]);
    }
}

#[test]
fn transforms_agree_under_any_knob_and_in_the_least_workgroup_memory() {
    let (mut gpu, frames) = (Gpu::open_best().unwrap(), awkward([110, 90]));
    let search = search(&frames, [23, 53, 11]);
    let turned = Schedule {
        vector_length: Some(100),
        tile_rows: 12,
        checks: true,
        ..by_transforms()
    };
    assert_engines_agree(&mut gpu, &search, &[turned]);
    (gpu.limits.workgroup_bytes, gpu.limits.needs_fences) = (16 << 10, true);
    assert_engines_agree(&mut gpu, &search, &[by_transforms()]);
}

#[test]
fn a_device_solves_a_known_problem_before_its_first_transforms() {
    let (mut tracker, scene) = (Tracker::new(), drifting_scene([96, 84], [3, -2]));
    for (schedule, is_checked) in [("shared-cells", false), ("transforms", true)] {
        let tracking = tracker
            .track(&scene, &settings(&format!("precise engine=gpu schedule={schedule}")))
            .unwrap();
        assert!(tracking.warnings().is_empty() && accepted(&tracking).len() > 10);
        assert_eq!(
            gpu_of(&mut tracker).unwrap().has_passed(gpu::TRANSFORMS_CHECK),
            is_checked
        );
    }
}

#[test]
fn transforms_round_alike_however_they_are_sliced() {
    let (mut gpu, frames) = (Gpu::open_best().unwrap(), awkward([300, 330]));
    let search = search(&frames, [17, 27, 7]);
    let scores = |gpu: &mut Gpu| best_peaks(&gpu::run(gpu, &search, by_transforms(), &Progress::default()).unwrap().0);
    let whole = scores(&mut gpu);
    gpu.limits.scratch_bytes = 3 << 20;
    let sliced = plan(&gpu, &search, by_transforms());
    assert!(
        sliced.slice_count() > 3 && (0..2).all(|axis| sliced.slice[axis] >= sliced.grain[axis]),
        "{:?}",
        sliced.slice
    );
    assert!(scores(&mut gpu) == whole);
}

/// The worst case: a target of low frequencies, against faint texture far from its frame's level.
#[test]
fn transforms_recheck_just_what_rounding_could_have_spoilt() {
    let mut gpu = Gpu::open_best().unwrap();
    for (faint, is_rechecked) in [(1.0, false), (2e-3, true)] {
        let frames = frames([160, 72], |x, y, time| match time {
            0 => 200.0 + 0.3 * x as f32 + 0.02 * noise(x, y, 1),
            _ if x < 60 => 300.0 + faint * noise(x, y, (time + 3) as u64),
            _ => 200.0 + 5.0 * noise(x, y, (time + 3) as u64),
        });
        let search = search(&frames, [24, 40, 11]);
        let (progress, method) = (Progress::default(), cpu::Method::spectra(&search));
        let on_gpu = gpu::run(&mut gpu, &search, by_transforms(), &progress);
        for (matches, timings) in
            [on_gpu, cpu::run_with(pulp::Arch::new(), &method, &search, &progress)].map(Result::unwrap)
        {
            assert_agrees(&Sample::all(&search), &matches, faint);
            assert_eq!(timings.rechecked > 0, is_rechecked, "{faint}");
            assert!(timings.rechecked < search.grid.count(), "{}", timings.rechecked);
        }
    }
}

#[test]
fn cells_take_over_when_transforms_leave_many_legs_in_doubt() {
    let mut gpu = Gpu::open_best().unwrap();
    gpu.limits.is_software = false;
    for (faint, transform) in [(1.0, Transform::Auto), (0.1, Transform::Never)] {
        let frames = frames([240, 130], |x, y, time| {
            let (x, is_cloud) = (x - 2 * time, (x - 2 * time).rem_euclid(120) < 70);
            if is_cloud {
                210.0 + 20.0 * noise(x, y, 1)
            } else {
                295.0 + faint * noise(x, y, 2)
            }
        });
        let (search, progress) = (search(&frames, [19, 49, 9]), Progress::default());
        assert!(matches!(
            plan(&gpu, &search, Schedule::default()).method,
            Method::Spectra { .. }
        ));
        let mut engine = Engine::new(Backend::Gpu(&mut gpu, Schedule::default()), &progress, Compiling::Wait);
        assert_agrees(&Sample::all(&search), &engine.search(&search).unwrap(), faint);
        assert_eq!(
            (engine.ran.unwrap().transform, engine.timings.rechecked),
            (transform, 0),
            "{faint}"
        );
    }
}
