//! Plans, with no GPU.

use nephoscope::unstable::device::Limits;
use nephoscope::unstable::gpu::plan::Method;
use nephoscope::unstable::gpu::schedule::{Legs, Mapping, Sizes, Staging, Transform};
use nephoscope::unstable::gpu::{Plan, Schedule, Workload};
use nephoscope::unstable::{Grid, SearchSpec};

pub fn workload(side: usize, [target_box, search_box, step]: [usize; 3]) -> Workload {
    let spec = SearchSpec {
        target_box,
        search_box,
        step,
    };
    Workload {
        image: [side; 2],
        legs: 2,
        candidates: 2,
        spec,
        grid: Grid::within(&spec, [0, 0], [side; 2]).unwrap(),
    }
}

#[test]
fn the_tuned_schedule_fits_the_weakest_adapter_at_any_geometry() {
    let limits = Limits {
        loop_iterations: 65_535,
        buffer_bytes: 1 << 31,
        ..Limits::portable()
    };
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let target_box = random.usize(4..=128);
        let workload = workload(
            10_848,
            [target_box, random.usize(target_box..=256), random.usize(4..=target_box)],
        );
        let sizes = if random.bool() { Sizes::Baked } else { Sizes::RunTime };
        let plan = Plan::new(
            workload,
            Schedule {
                sizes,
                ..Schedule::default()
            },
            &limits,
        )
        .unwrap_or_else(|why| panic!("{workload:?}: {why}"));
        assert!(plan.scratch.iter().all(|buffer| buffer.bytes <= limits.binding_bytes));
    }
}

#[test]
fn sharing_and_regrouping_cut_the_multiplications() {
    let correlating = |mapping, regroup| {
        let schedule = Schedule {
            mapping,
            regroup,
            transform: Transform::Never,
            ..Schedule::default()
        };
        let plan = Plan::new(workload(1000, [24, 54, 12]), schedule, &Limits::portable()).unwrap();
        plan.kernels
            .iter()
            .filter(|kernel| kernel.name == "correlate")
            .map(|kernel| kernel.operations)
            .sum::<f64>()
    };
    let shared = correlating(Mapping::SharedCells, false);
    assert_eq!(correlating(Mapping::RegisterTiles, false), 4.0 * shared);
    assert_eq!(16.0 * correlating(Mapping::SharedCells, true), 9.0 * shared);
}

#[test]
fn a_real_gpu_takes_transforms_off_the_grid_of_quads_and_for_large_boxes() {
    let limits = Limits {
        workgroup_bytes: 48 << 10,
        scratch_bytes: 1 << 30,
        binding_bytes: 1 << 30,
        ..Limits::portable()
    };
    let transforms = |geometry, limits: &Limits| {
        let plan = Plan::new(workload(2748, geometry), Schedule::default(), limits).unwrap();
        matches!(plan.method, Method::Spectra { .. })
    };
    for geometry in [
        [24, 54, 11],
        [24, 54, 13],
        [19, 49, 9],
        [96, 192, 48],
        [14, 74, 11],
        [126, 162, 40],
    ] {
        assert!(transforms(geometry, &limits), "{geometry:?}");
    }
    assert!(!transforms([24, 54, 12], &limits) && !transforms([16, 48, 8], &limits));
    let software = Limits {
        is_software: true,
        ..limits
    };
    assert!(!transforms([96, 192, 48], &software));
}

#[test]
fn the_longest_vector_serves_a_wide_surface_in_little_workgroup_memory() {
    let limits = Limits {
        lanes: 1024,
        workgroup_bytes: 32 << 10,
        ..Limits::portable()
    };
    let schedule = Schedule {
        vector_length: Some(1024),
        ..Schedule::default()
    };
    assert!(Plan::new(workload(500, [24, 64, 12]), schedule, &limits).is_ok());
}

#[test]
fn step_one_slides_for_boxes_up_to_112_px_on_the_weakest_adapter() {
    let limits = Limits {
        loop_iterations: 65_535,
        ..Limits::portable()
    };
    for side in 11..=112 {
        let plan = Plan::new(workload(700, [side, side + 30, 1]), Schedule::default(), &limits).unwrap();
        assert_eq!(plan.method, Method::Sliding, "box {side}");
    }
}

#[test]
fn a_schedule_that_cannot_fit_is_refused_with_numbers_and_a_remedy() {
    let refusal = |side, schedule| {
        Plan::new(workload(side, [24, 96, 12]), schedule, &Limits::portable())
            .unwrap_err()
            .to_string()
    };
    let tiled = Schedule {
        mapping: Mapping::Lanes,
        staging: Staging::Both,
        vector_length: Some(128),
        ..Schedule::default()
    };
    assert!(refusal(500, tiled).contains(
        "needs 39.2 KiB of workgroup memory, and this adapter has 16.0 KiB; the largest search box that fits is 57 px"
    ));
    assert!(
        refusal(
            500,
            Schedule {
                vector_length: Some(512),
                ..Schedule::default()
            }
        )
        .contains("512 lanes is past this adapter's 256")
    );
    assert!(refusal(12_000, Schedule::default()).contains("use the CPU engine"));
    assert!(Plan::new(workload(500, [24, 57, 12]), tiled, &Limits::portable()).is_ok());
}

#[test]
fn the_blow_up_of_private_copies_is_predicted_and_sliced() {
    let private = Schedule {
        mapping: Mapping::Threads,
        staging: Staging::Private,
        legs: Legs::Fused,
        ..Schedule::default()
    };
    let plan = Plan::new(workload(2748, [24, 54, 12]), private, &Limits::portable()).unwrap();
    let copies = plan
        .scratch
        .iter()
        .find(|buffer| buffer.store.name() == "copies")
        .unwrap();
    assert_eq!(
        (copies.bytes / (plan.slice[0] * plan.slice[1]) as u64 * 228 * 228) >> 20,
        1270
    );
    assert!(plan.unsliced_bytes > 1270 << 20 && plan.slice_count() >= 10);
}
