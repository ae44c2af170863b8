//! Plans and shaders, with no GPU.

use nephoscope::unstable::gpu::plan::Method;
use nephoscope::unstable::gpu::schedule::{Legs, Mapping, Sizes, Staging};
use nephoscope::unstable::gpu::{Limits, Plan, Schedule, Workload, refine};
use nephoscope::unstable::{Grid, SearchSpec};
use std::collections::HashSet;
use wgpu::naga;

fn workload(side: usize, [target_box, search_box, step]: [usize; 3]) -> Workload {
    let spec = SearchSpec { target_box, search_box, step };
    Workload { image: [side; 2], legs: 2, spec, grid: Grid::within(&spec, [0, 0], [side; 2]).unwrap() }
}

/// Validates a shader, and returns the workgroup memory that it really declares.
fn validate(source: &str) -> usize {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let mut validator =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::empty());
    validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let shared = module.global_variables.iter().filter(|(_, variable)| variable.space == naga::AddressSpace::WorkGroup);
    shared.map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx()) as usize).sum()
}

#[test]
fn every_legal_combination_validates_and_declares_the_memory_that_was_planned() {
    let mut schedules: Vec<_> = crate::search::direct_schedules().into_iter().map(|(_, schedule)| schedule).collect();
    for (mapping, sizes) in [Mapping::SharedCells, Mapping::RegisterTiles]
        .into_iter()
        .flat_map(|mapping| [(mapping, Sizes::Baked), (mapping, Sizes::RunTime)])
    {
        schedules.extend([(32, 4), (256, 32), (100, 64)].map(|(vector_length, tile_rows)| Schedule {
            mapping,
            sizes,
            vector_length,
            tile_rows,
            ..Schedule::default()
        }));
    }
    let mut seen = HashSet::new();
    for schedule in schedules {
        let geometries =
            [[17, 35, 8], [25, 55, 12], [17, 35, 1]].into_iter().take(if schedule.mapping.is_direct() { 1 } else { 3 });
        let plan = |geometry| Plan::new(workload(300, geometry), schedule, &Limits::portable()).unwrap();
        for kernel in geometries.flat_map(|geometry| plan(geometry).kernels) {
            if seen.insert(kernel.source.clone()) {
                assert_eq!(validate(&kernel.source), kernel.workgroup_bytes, "{} of {schedule:?}", kernel.name);
            }
        }
    }
    assert!(validate(&refine::kernel(128, 512, [1.0; 3], 1.0).source) <= Limits::portable().workgroup_bytes);
}

#[test]
fn the_tuned_schedule_fits_the_weakest_adapter_at_any_geometry() {
    let limits = Limits { loop_iterations: 65_535, buffer_bytes: 1 << 31, ..Limits::portable() };
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let target_box = random.usize(4..=128);
        let workload = workload(10_848, [target_box, random.usize(target_box..=256), random.usize(4..=target_box)]);
        let sizes = if random.bool() { Sizes::Baked } else { Sizes::RunTime };
        let plan = Plan::new(workload, Schedule { sizes, ..Schedule::default() }, &limits)
            .unwrap_or_else(|why| panic!("{workload:?}: {why}"));
        assert!(plan.scratch.iter().all(|buffer| buffer.bytes <= limits.binding_bytes));
    }
}

#[test]
fn sharing_and_regrouping_cut_the_multiplications() {
    let correlating = |mapping, regroup| {
        let schedule = Schedule { mapping, regroup, ..Schedule::default() };
        let plan = Plan::new(workload(1000, [24, 54, 12]), schedule, &Limits::portable()).unwrap();
        plan.kernels.iter().filter(|kernel| kernel.name == "correlate").map(|kernel| kernel.operations).sum::<f64>()
    };
    let shared = correlating(Mapping::SharedCells, false);
    assert_eq!(correlating(Mapping::RegisterTiles, false), 4.0 * shared);
    assert_eq!(16.0 * correlating(Mapping::SharedCells, true), 9.0 * shared);
}

#[test]
fn the_longest_vector_serves_a_wide_surface_in_little_workgroup_memory() {
    let limits = Limits { lanes: 1024, workgroup_bytes: 32 << 10, ..Limits::portable() };
    let schedule = Schedule { vector_length: 1024, ..Schedule::default() };
    assert!(Plan::new(workload(500, [24, 64, 12]), schedule, &limits).is_ok());
}

#[test]
fn step_one_slides_for_boxes_up_to_112_px_on_the_weakest_adapter() {
    let limits = Limits { loop_iterations: 65_535, ..Limits::portable() };
    for side in 11..=112 {
        let plan = Plan::new(workload(700, [side, side + 30, 1]), Schedule::default(), &limits).unwrap();
        assert_eq!(plan.method, Method::Sliding, "box {side}");
    }
}

#[test]
fn a_schedule_that_cannot_fit_is_refused_with_numbers_and_a_remedy() {
    let refusal = |side, schedule| {
        Plan::new(workload(side, [24, 96, 12]), schedule, &Limits::portable()).unwrap_err().to_string()
    };
    let tiled = Schedule { mapping: Mapping::Lanes, staging: Staging::Both, vector_length: 128, ..Schedule::default() };
    assert!(refusal(500, tiled).contains(
        "needs 39.2 KiB of workgroup memory, and this adapter has 16.0 KiB; the largest search box that fits is 57 px"
    ));
    assert!(
        refusal(500, Schedule { vector_length: 512, ..Schedule::default() })
            .contains("512 lanes is past this adapter's 256")
    );
    assert!(refusal(12_000, Schedule::default()).contains("use the CPU engine"));
    assert!(Plan::new(workload(500, [24, 57, 12]), tiled, &Limits::portable()).is_ok());
}

#[test]
fn the_blow_up_of_private_copies_is_predicted_and_sliced() {
    let private =
        Schedule { mapping: Mapping::Threads, staging: Staging::Private, legs: Legs::Fused, ..Schedule::default() };
    let plan = Plan::new(workload(2748, [24, 54, 12]), private, &Limits::portable()).unwrap();
    let copies = plan.scratch.iter().find(|buffer| buffer.name == "copies").unwrap();
    assert_eq!((copies.bytes / (plan.slice[0] * plan.slice[1]) as u64 * 228 * 228) >> 20, 1270);
    assert!(plan.unsliced_bytes > 1270 << 20 && plan.slice_count() >= 10);
}
