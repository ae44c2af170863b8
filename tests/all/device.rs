//! A GPU that objects, lies or goes away.

use crate::support::{accepted, drifting_scene, settings};
use nephoscope::unstable::device::{Gpu, SelfCheck, Source};
use nephoscope::unstable::gpu::{self, Plan, Schedule, Workload};
use nephoscope::unstable::verify::Sample;
use nephoscope::unstable::{self, BuiltIn, Forecast, Progress, Prospect, Raster, Search, SearchSpec};
use nephoscope::{Error, Tracker, Tracking};

fn engine_is_gpu(tracking: &Tracking) -> bool {
    unstable::run_of(tracking).gpu.is_some()
}

#[test]
fn an_objection_fails_one_piece_of_work_and_leaves_the_device_as_good_as_it_was() {
    let (mut device, scene, progress) = (
        Gpu::open_best().unwrap(),
        drifting_scene([70, 60], [2, 1]),
        Progress::default(),
    );
    let search = Search::of(
        &unstable::rasters(&scene),
        SearchSpec {
            target_box: 12,
            search_box: 24,
            step: 6,
        },
    )
    .unwrap();
    let good = Plan::new(Workload::of(&search), Schedule::default(), &device.limits).unwrap();
    let mut unparsable = good.clone();
    unparsable.kernels[0].program.source = Source::User("this is not WGSL".into());
    let mut oversized = good.clone();
    oversized.scratch[0].bytes = device.limits.buffer_bytes.saturating_add(1).min(1 << 60);

    for bad in [unparsable, oversized] {
        let outcome = gpu::run_plan(&mut device, &search, &bad, &progress);
        assert!(matches!(outcome, Err(Error::Gpu(_))) && !device.is_lost());
        let (matches, _) = gpu::run_plan(&mut device, &search, &good, &progress).unwrap();
        assert!(Sample::all(&search).judge(&matches).passed());
    }
}

#[test]
fn a_device_lost_in_mid_run_is_opened_again_and_one_lost_twice_gives_way_to_the_cpu() {
    let (mut tracker, scene, progress) = (Tracker::new(), drifting_scene([400, 400], [3, -2]), Progress::default());
    let right = |tracking: &Tracking| {
        accepted(tracking)
            .iter()
            .filter(|vector| vector.dx == Some(3.0))
            .count()
    };
    let device = unstable::gpu_of(&mut tracker).unwrap();
    device.limits.scratch_bytes = 100_000;
    let lose_device = device.destroyer();
    let tracking = std::thread::scope(|scope| {
        scope.spawn(|| {
            while progress.fraction() == 0.0 {
                std::thread::yield_now();
            }
            lose_device();
        });
        unstable::track_live(&mut tracker, &scene, &settings("forum engine=gpu"), &progress).unwrap()
    });
    assert!(
        tracking.warnings()[0].ends_with("so it was opened again"),
        "{:?}",
        tracking.warnings()
    );
    assert!(engine_is_gpu(&tracking) && right(&tracking) == 31 * 31);

    unstable::gpu_of(&mut tracker).unwrap().destroyer()();
    let tracking = tracker.track(&scene, &settings("forum engine=gpu bbox=52")).unwrap();
    assert!(
        tracking
            .warnings()
            .iter()
            .any(|warning| warning.ends_with("using the CPU engine"))
    );
    assert!(!engine_is_gpu(&tracking) && right(&tracking) == 31 * 31);
}

#[test]
fn an_adapter_that_fails_a_self_check_is_not_believed() {
    let scene = drifting_scene([72, 72], [1, 0]);
    let mut tracker = Tracker::new();
    let failing = SelfCheck {
        name: "refinement",
        passes: |_| Ok(false),
    };
    assert!(unstable::gpu_of(&mut tracker).unwrap().require(failing).is_err());
    assert!(engine_is_gpu(
        &tracker.track(&scene, &settings("default engine=gpu")).unwrap()
    ));
    let refusal = tracker
        .track(&scene, &settings("precise engine=gpu"))
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("wrong answers to a known problem in refinement"),
        "{refusal}"
    );
}

#[test]
fn shader_checks_and_the_memory_gauge_reach_every_stage() {
    let (mut tracker, scene) = (Tracker::new(), BuiltIn::Headline.generate(200, 1));
    let [unchecked, checked] = [false, true].map(|checks| {
        tracker
            .track(
                &scene,
                &settings(&format!("precise engine=gpu sizes=run-time checks={checks}")),
            )
            .unwrap()
    });
    for (a, b) in unchecked.vectors().iter().zip(checked.vectors()) {
        assert!(
            a.status == b.status && a.dx.zip(b.dx).is_none_or(|(a, b)| (a - b).abs() < 1e-3),
            "{a:?}\n{b:?}"
        );
    }
    let ran = unstable::run_of(&checked).gpu.as_ref().unwrap();
    let [plain, precise] = ["default", "precise"]
        .map(|preset| Forecast::of(&scene, &settings(preset), ran.schedule, &ran.limits).unwrap());
    for cost in precise.costs().filter(|cost| cost.dispatches > 0) {
        for program in &cost.programs {
            assert!(
                matches!(program.source, Source::BuiltIn { is_checked: true, .. }),
                "{}",
                cost.name
            );
            assert!(
                ran.compiler.has(program),
                "the {} that Explain shows is not what ran",
                cost.name
            );
        }
    }
    assert!(precise.frame_bytes() > plain.frame_bytes() + 3 * 200 * 200 * 4);
}

#[test]
fn only_enough_work_repays_opening_a_gpu() {
    let frames = [-1, 0, 1].map(|time| Raster::new(600, 600, crate::support::drifting([600, 600], [1, 1], time)));
    let repays = |prospect: Prospect, preset: &str, [search_box, step]: [usize; 2], threads: usize| {
        let (mut settings, target_box) = (settings(preset), 24);
        let spec = SearchSpec {
            target_box,
            search_box,
            step,
        };
        let search = Search::of(&frames.each_ref(), spec).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| prospect.repays_opening(&search, unstable::stages_of(&mut settings)))
    };
    let one = Prospect::of(1);
    assert!(!repays(one, "default", [54, 12], 2) && !repays(one, "precise", [54, 12], 2));
    assert!(repays(Prospect::of(200), "default", [54, 12], 2));
    assert!(repays(one, "default", [164, 4], 2) && !repays(one, "default", [164, 4], 64));
    let with_heatmap = Prospect {
        has_heatmap: true,
        ..one
    };
    assert!(repays(with_heatmap, "default", [80, 12], 2) && !repays(one, "default", [80, 12], 2));
}
