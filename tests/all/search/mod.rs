//! Every engine and schedule against the float64 reference.

pub mod knobs;
mod masked;
mod rounding;
mod transforms;

use crate::support::{noise, pixels, texture};
use nephoscope::unstable::device::{Gpu, Source};
use nephoscope::unstable::gpu::plan::Method;
use nephoscope::unstable::gpu::schedule::{LaneOrder, Legs, Mapping, PeakSearch, Residency, Sizes, Staging, Transform};
use nephoscope::unstable::gpu::{self, Plan, Schedule, Workload};
use nephoscope::unstable::verify::Sample;
use nephoscope::unstable::{Grid, Matches, Progress, Raster, Search, SearchSpec, cpu, reference};

fn frames(size: [usize; 2], pixel: impl Fn(isize, isize, isize) -> f32) -> [Raster; 3] {
    [-1, 0, 1].map(|time| Raster::new(size[0], size[1], pixels(size, |x, y| pixel(x, y, time))))
}

/// Cold cloud over a sea of 0.1 K, with a flat patch and missing pixels in every frame.
fn awkward(size: [usize; 2]) -> [Raster; 3] {
    frames(size, |x, y, time| {
        let (u, v) = (x - 2 * time, y + time);
        match () {
            () if (x - 9 - 7 * time).abs() < 2 && (y - size[1] as isize + 6).abs() < 2 => f32::NAN,
            () if x > size[0] as isize - 14 && y < 14 => 287.3,
            () => {
                290.0 + 0.1 * texture(u, v, 2) - (60.0 * texture(u / 2, v / 2, 3)).clamp(0.0, 90.0)
                    + 0.02 * noise(x, y, (time + 9) as u64)
            }
        }
    })
}

fn search(frames: &[Raster], [target_box, search_box, step]: [usize; 3]) -> Search<'_> {
    Search::of(
        &frames.iter().collect::<Vec<_>>(),
        SearchSpec {
            target_box,
            search_box,
            step,
        },
    )
    .unwrap()
}

#[track_caller]
fn assert_agrees(sample: &Sample, matches: &Matches, what: impl std::fmt::Debug) {
    let verdict = sample.judge(matches);
    assert!(verdict.passed(), "{what:?}: {verdict:?}");
}

fn assert_engines_agree(gpu: &mut Gpu, search: &Search, schedules: &[Schedule]) {
    let (sample, progress) = (Sample::seeded(search, 150), Progress::default());
    assert_agrees(&sample, &cpu::run(search, &progress).unwrap().0, ("cpu", search.spec));
    for &schedule in schedules {
        gpu.wipe_scratch().unwrap();
        assert_agrees(
            &sample,
            &gpu::run(gpu, search, schedule, &progress).unwrap().0,
            (schedule, search.spec),
        );
    }
}

fn plan(gpu: &Gpu, search: &Search, schedule: Schedule) -> Plan {
    Plan::new(Workload::of(search), schedule, &gpu.limits).unwrap()
}

/// Each leg's best peaks, as offset and score.
fn best_peaks(matches: &Matches) -> Vec<Option<([i16; 2], f32)>> {
    let targets = 0..matches.textures.len();
    let peaks = matches
        .legs
        .iter()
        .flat_map(|leg| targets.clone().map(|target| leg.best(target)));
    peaks
        .map(|peak| peak.map(|peak| ([peak.dx, peak.dy], peak.score)))
        .collect()
}

fn forum() -> Schedule {
    Schedule {
        mapping: Mapping::Lanes,
        vector_length: Some(128),
        ..Schedule::default()
    }
}

fn any_size() -> Schedule {
    Schedule {
        sizes: Sizes::RunTime,
        ..Schedule::default()
    }
}

#[test]
fn the_reference_scores_a_hand_worked_box() {
    let row = |values: [f32; 6]| Raster::new(6, 4, values.repeat(4));
    let pair = [
        row([0.0, 1.0, 2.0, 4.0, 3.0, 0.0]),
        row([9.0, 5.0, 7.0, 9.0, 13.0, 11.0]),
    ];
    let mut search = search(&pair, [4, 6, 1]);
    search.grid = Grid {
        origin: [1, 0],
        columns: 1,
        rows: 1,
        step: 1,
    };
    let surface = reference::surface(&search, 0, 0);
    // Against 1, 2, 4, 3: the candidates 9, 5, 7, 9, then 5, 7, 9, 13, then twice it plus five.
    for (found, expected) in surface[3..6]
        .iter()
        .zip([-1.0 / 55f64.sqrt(), 9.0 / 175f64.sqrt(), 1.0])
    {
        assert!((found - expected).abs() < 1e-12, "{surface:?}");
    }
    assert!(
        surface[..3].iter().chain(&surface[6..]).all(|score| score.is_nan()),
        "boxes that leave the image are not scored"
    );
}

#[test]
fn every_vector_length_and_shader_checks_agree_at_the_real_box_sizes() {
    let (frames, tuned) = (awkward([110, 90]), Schedule::default());
    let mut schedules = vec![
        Schedule { checks: true, ..tuned },
        Schedule {
            regroup: false,
            ..tuned
        },
        Schedule {
            mapping: Mapping::RegisterTiles,
            tile_rows: 8,
            ..tuned
        },
    ];
    schedules.extend([32, 100, 1024].into_iter().flat_map(|vector_length| {
        [tuned, forum()].map(|base| Schedule {
            vector_length: Some(vector_length),
            ..base
        })
    }));
    assert_engines_agree(
        &mut Gpu::open_best().unwrap(),
        &search(&frames, [24, 54, 12]),
        &schedules,
    );
}

#[test]
fn the_tuned_path_serves_odd_and_extreme_geometries() {
    let (mut gpu, frames) = (Gpu::open_best().unwrap(), awkward([151, 139]));
    for geometry in [
        [4, 4, 3],
        [4, 11, 1],
        [25, 55, 12],
        [19, 55, 19],
        [16, 48, 8],
        [24, 40, 6],
        [9, 256, 40],
        [127, 133, 5],
        [128, 140, 64],
        [30, 36, 70],
    ] {
        assert_engines_agree(&mut gpu, &search(&frames, geometry), &[Schedule::default(), any_size()]);
    }
}

#[test]
fn random_geometries_shapes_and_centres_agree() {
    let (mut gpu, mut random) = (Gpu::open_best().unwrap(), fastrand::Rng::with_seed(1));
    for _ in 0..40 {
        let side = random.usize(4..40);
        let frames = awkward([side + random.usize(..70), side + random.usize(..70)]);
        let mut search = search(
            &frames[random.usize(..2)..],
            [side, side + random.usize(..40), random.usize(1..side + 4)],
        );
        search.centres = [0, 1].map(|_| [0, 1].map(|_| 4 * random.isize(-2..=2)));
        assert_engines_agree(&mut gpu, &search, &[any_size()]);
    }
}

#[test]
fn regrouped_products_agree_for_any_cut_origin_and_centre() {
    let (mut gpu, mut random) = (Gpu::open_best().unwrap(), fastrand::Rng::with_seed(3));
    let frames = awkward([141, 122]);
    for geometry in [
        [16, 44, 8],
        [25, 55, 12],
        [28, 58, 12],
        [32, 66, 16],
        [20, 44, 28],
        [48, 74, 24],
        [24, 86, 12],
    ] {
        let mut search = search(&frames, geometry);
        search.grid = Grid::within(&search.spec, [random.usize(..9), random.usize(..9)], [133, 114]).unwrap();
        search.centres = [0, 1].map(|_| [0, 1].map(|_| 4 * random.isize(-2..=2)));
        let method = plan(&gpu, &search, Schedule::default()).method;
        assert!(
            matches!(method, Method::Cells { is_regrouped: true, .. }),
            "{geometry:?}"
        );
        assert_engines_agree(&mut gpu, &search, &[Schedule::default()]);
    }
}

#[test]
fn running_sums_agree_for_any_box_origin_centre_and_slice() {
    let (mut gpu, mut random) = (Gpu::open_best().unwrap(), fastrand::Rng::with_seed(4));
    gpu.limits.scratch_bytes = 3 << 20;
    for (nth, side) in [11, 12, 13, 14, 24, 33, 47, 105].into_iter().enumerate() {
        let frames = awkward([side + 45, side + 30]);
        let mut search = search(&frames[nth / 4..], [side, side + 2 * (7 - nth), 1]);
        search.grid = Grid::within(&search.spec, [nth, nth], [side + 45 - nth, side + 30 - nth]).unwrap();
        search.centres = [0, 1].map(|_| [0, 1].map(|_| 4 * random.isize(-1..=1)));
        assert_eq!(plan(&gpu, &search, Schedule::default()).method, Method::Sliding);
        assert_engines_agree(&mut gpu, &search, &[Schedule::default(), any_size()]);
    }
}

#[test]
fn the_widest_blocks_fit_the_processors_planes() {
    let frames = awkward([900, 130]);
    for geometry in [
        [4, 256, 96],
        [128, 256, 48],
        [128, 128, 4],
        [8, 12, 384],
        [100, 130, 500],
    ] {
        let search = search(&frames, geometry);
        let sample = Sample::seeded(&search, 24);
        for method in [cpu::Method::cells(&search), cpu::Method::spectra(&search)] {
            let (matches, _) = cpu::run_with(pulp::Arch::new(), &method, &search, &Progress::default()).unwrap();
            assert_agrees(&sample, &matches, geometry);
        }
    }
}

#[test]
fn the_processor_agrees_however_the_step_divides_the_box() {
    let (frames, mut random) = (awkward([470, 150]), fastrand::Rng::with_seed(5));
    for side in 4..=72 {
        let geometry = [side, side + random.usize(8..32), random.usize((side / 5).max(2)..=side)];
        let search = search(&frames, geometry);
        let sample = Sample::seeded(&search, 24);
        for method in [cpu::Method::cells(&search), cpu::Method::spectra(&search)] {
            let (matches, _) = cpu::run_with(pulp::Arch::new(), &method, &search, &Progress::default()).unwrap();
            assert_agrees(&sample, &matches, geometry);
        }
    }
}

#[test]
fn every_instruction_set_of_this_processor_agrees() {
    let frames = awkward([120, 100]);
    let mut sets = vec![pulp::Arch::Scalar, pulp::Arch::new()];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
    for search in [
        [24, 54, 12],
        [13, 30, 4],
        [16, 26, 8],
        [32, 50, 16],
        [22, 30, 10],
        [24, 54, 13],
        [41, 47, 41],
    ]
    .map(|geometry| search(&frames, geometry))
    {
        let sample = Sample::all(&search);
        let methods = [cpu::Method::fastest, cpu::Method::cells, cpu::Method::spectra].map(|method| method(&search));
        for (&set, method) in sets
            .iter()
            .flat_map(|set| methods.iter().map(move |method| (set, method)))
        {
            let (matches, _) = cpu::run_with(set, method, &search, &Progress::default()).unwrap();
            assert_agrees(&sample, &matches, (set, search.spec));
        }
    }
}

#[test]
fn tiny_limits_slice_the_work_without_changing_it() {
    let (mut gpu, frames) = (Gpu::open_best().unwrap(), awkward([150, 130]));
    let search = search(&frames, [12, 30, 6]);
    let whole = gpu::run(&mut gpu, &search, Schedule::default(), &Progress::default())
        .unwrap()
        .0;
    (
        gpu.limits.binding_bytes,
        gpu.limits.scratch_bytes,
        gpu.limits.groups_per_axis,
        gpu.limits.loop_iterations,
    ) = (540_000, 400_000, 11, 9000);
    let threads = Schedule {
        mapping: Mapping::Threads,
        vector_length: Some(32),
        ..Schedule::default()
    };
    assert!(plan(&gpu, &search, Schedule::default()).slice_count() > 4);
    assert!(
        plan(&gpu, &search, threads)
            .kernels
            .iter()
            .any(|kernel| kernel.slots.len() > 1)
    );
    assert_engines_agree(&mut gpu, &search, &[Schedule::default(), threads]);
    let sliced = gpu::run(&mut gpu, &search, Schedule::default(), &Progress::default())
        .unwrap()
        .0;
    let offsets = |matches: &Matches| {
        best_peaks(matches)
            .iter()
            .map(|peak| peak.map(|(offset, _)| offset))
            .collect::<Vec<_>>()
    };
    assert_eq!(offsets(&whole), offsets(&sliced));
}

#[test]
fn every_engine_keeps_as_many_candidates_as_it_is_asked_for() {
    let (mut gpu, frames) = (Gpu::open_best().unwrap(), awkward([90, 70]));
    let in_kernel = Schedule {
        peak: PeakSearch::TwoPass,
        ..forum()
    };
    for (candidates, geometry) in [(3, [12, 36, 6]), (6, [24, 54, 12]), (4, [13, 29, 1])] {
        let search = Search {
            candidates,
            ..search(&frames, geometry)
        };
        let schedules = [
            Schedule::default(),
            forum(),
            in_kernel,
            Schedule {
                peak: PeakSearch::Host,
                ..forum()
            },
        ];
        assert_engines_agree(&mut gpu, &search, &schedules[..if geometry[2] == 1 { 1 } else { 4 }]);
        let (matches, _) = gpu::run(&mut gpu, &search, Schedule::default(), &Progress::default()).unwrap();
        let most = (0..search.grid.count())
            .map(|target| matches.legs[1].rivals(target).count())
            .max();
        assert_eq!(most, Some(candidates - 1));
    }
}

/// The period is even, since the processor rounds odd and even rows of offsets differently, and those would not tie.
#[test]
fn ties_go_to_the_first_offset_in_row_order() {
    let (mut gpu, frames) = (
        Gpu::open_best().unwrap(),
        frames([64, 64], |x, y, _| noise(x % 6, y % 6, 1)),
    );
    let (search, progress) = (search(&frames, [16, 30, 8]), Progress::default());
    let mut results = vec![
        reference::run(&search, &progress).unwrap().0,
        cpu::run(&search, &progress).unwrap().0,
    ];
    let strided_atomic = Schedule {
        peak: PeakSearch::Atomic,
        lane_order: LaneOrder::Columns,
        ..forum()
    };
    results.extend(
        [Schedule::default(), forum(), strided_atomic]
            .map(|schedule| gpu::run(&mut gpu, &search, schedule, &progress).unwrap().0),
    );
    for found in results
        .iter()
        .flat_map(|matches| &matches.legs)
        .map(|leg| leg.get(3 * 7 + 3).unwrap())
    {
        assert_eq!(
            [found.best, found.rivals().next().unwrap()].map(|peak| (peak.dx, peak.dy)),
            [(-6, -6), (0, -6)]
        );
    }
}

#[test]
fn the_verifier_catches_deliberately_wrong_kernels() {
    let (mut gpu, frames) = (Gpu::open_best().unwrap(), awkward([70, 60]));
    let search = search(&frames, [12, 24, 6]);
    let faults = [
        ("return a.score > b.score ||", "return a.score < b.score ||"),
        (
            "row_covariance += difference *",
            "row_covariance += 0.995 * difference *",
        ),
    ];
    for (right, wrong) in faults {
        let mut plan = plan(&gpu, &search, forum());
        let kernel = plan.kernels.iter_mut().find(|kernel| kernel.name == "score").unwrap();
        assert!(kernel.program.source.text().contains(right));
        kernel.program.source = Source::User(kernel.program.source.text().replace(right, wrong).into());
        assert!(
            !Sample::seeded(&search, 30)
                .judge(&gpu::run_plan(&mut gpu, &search, &plan, &Progress::default()).unwrap().0)
                .passed(),
            "{wrong}"
        );
    }
}

#[test]
fn a_cancelled_search_stops() {
    let (frames, progress) = (awkward([70, 60]), Progress::default());
    let search = search(&frames, [12, 24, 6]);
    progress.cancel();
    for outcome in [
        cpu::run(&search, &progress),
        reference::run(&search, &progress),
        gpu::run(&mut Gpu::open_best().unwrap(), &search, any_size(), &progress),
    ] {
        assert!(matches!(outcome, Err(nephoscope::Error::Cancelled)));
    }
}
