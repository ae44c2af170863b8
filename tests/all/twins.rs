//! Refinement and temperatures on the fast engines, against their plain float64 twins.

use crate::precise::moved;
use crate::support::{assert_near, pixels, texture};
use nephoscope::unstable::device::Gpu;
use nephoscope::unstable::gpu::Schedule;
use nephoscope::unstable::gpu::schedule::Mapping;
use nephoscope::unstable::refine::fit::{Order, Problem, Single, Task, kept_words, shift};
use nephoscope::unstable::temperature::{self, MatchedBoxes};
use nephoscope::unstable::{self, Backend, Compiling, Engine, FlowKind, Progress, Raster, refine};

fn on<T>(backend: Backend, work: impl FnOnce(&mut Engine) -> T) -> T {
    work(&mut Engine::new(backend, &Progress::default(), Compiling::Wait))
}

/// The second engine binds too little to make splines, so it is sent the host's.
#[test]
fn a_devices_splines_are_the_hosts_up_to_the_frames_corners() {
    let pixel = |x: usize, y: usize, seed| texture(x as isize, y as isize, seed);
    let frames = [1, 2].map(|seed| Raster::from_fn(150, 150, |x, y| 280.0 + pixel(x, y, 0) + 0.1 * pixel(y, x, seed)));
    let problem = Problem {
        frames: frames.each_ref(),
        side: 9,
        stiffness: Order::Affine.stiffness(9),
        tasks: Vec::from_iter((0..16).map(|nth| Task::new([nth % 4 * 47, nth / 4 * 47], shift([0.4, -0.3])))),
        kept: Vec::new(),
    };
    let [made, sent] = [None, Some(700_000)].map(|binding_bytes| {
        let (mut gpu, mut single) = (Gpu::open_best().unwrap(), Single::new(problem.clone()));
        gpu.limits.binding_bytes = binding_bytes.unwrap_or(gpu.limits.binding_bytes);
        on(Backend::Gpu(&mut gpu, Schedule::default()), |engine| {
            refine::fit_all(engine, &mut single, "refine")
        })
        .unwrap();
        assert_eq!(
            gpu.compiler.has(&unstable::device::spline_program()),
            binding_bytes.is_none()
        );
        single.fits
    });
    for (made, sent) in made.iter().zip(&sent) {
        assert_eq!([made.has_converged, sent.has_converged], [1, 1]);
        for (&made, &sent) in made.warp.as_flattened().iter().zip(sent.warp.as_flattened()) {
            assert_near(made, sent.into(), 1e-4);
        }
        assert_near(made.spread[0], sent.spread[0].into(), 1e-3 * f64::from(sent.spread[0]));
    }
}

#[test]
fn refinement_agrees_with_its_twin() {
    let (mut gpu, scene) = (Gpu::open_best().unwrap(), moved(FlowKind::Drift, 150));
    let frames = unstable::rasters(&scene);
    let peaks = crate::support::track(&scene, "forum engine=cpu");
    let peak = peaks.vectors()[peaks.vectors().len() / 2].forward.unwrap();
    let task = |nth: usize| Task::new([20 + 13 * (nth % 6), 21 + 11 * (nth / 6)], shift([peak.dx, peak.dy]));
    let tasks: Vec<Task> = (0..36).map(task).collect();
    for (side, order) in [
        (24, Order::Quadratic),
        (13, Order::Affine),
        (37, Order::Quadratic),
        (8, Order::Shift),
    ] {
        // Every third task loses a quarter of its pixels.
        let (words, mut tasks) = (kept_words(side), tasks.clone());
        tasks
            .iter_mut()
            .step_by(3)
            .enumerate()
            .for_each(|(nth, task)| task.kept = (nth * words) as u32);
        let mut random = fastrand::Rng::with_seed(2);
        let problem = Problem {
            kept: (0..12 * words).map(|_| random.u32(..) | random.u32(..)).collect(),
            frames: [frames[1], frames[2]],
            side,
            stiffness: order.stiffness(side),
            tasks: tasks.clone(),
        };
        let fit = |engine: &mut Engine| {
            let mut single = Single::new(problem.clone());
            refine::fit_all(engine, &mut single, "refine").unwrap();
            single.fits
        };
        let exact = on(Backend::Reference, fit);
        assert!(
            exact
                .iter()
                .all(|fit| fit.has_converged == 1 && fit.score > 0.95 && fit.warp[0] != tasks[0].start[0])
        );
        for fast in [
            on(Backend::Cpu, fit),
            on(Backend::Gpu(&mut gpu, Schedule::default()), fit),
        ] {
            for (fast, exact) in fast.iter().zip(&exact) {
                assert_eq!(fast.has_converged, 1);
                assert_near(fast.score, exact.score.into(), 1e-4);
                for (&fast, &exact) in fast.warp.as_flattened().iter().zip(exact.warp.as_flattened()) {
                    assert_near(fast, exact.into(), 2e-3);
                }
                let variance = f64::from(exact.spread[0] + exact.spread[1]);
                (0..3).for_each(|part| assert_near(fast.spread[part], exact.spread[part].into(), 0.02 * variance));
            }
        }
    }
}

fn kelvins(engine: &mut Engine, problem: &temperature::Problem) -> Vec<f32> {
    temperature::measure(engine, problem)
        .unwrap()
        .iter()
        .map(|kelvin| kelvin.or_nan())
        .collect()
}

#[test]
fn the_twin_gives_a_hand_worked_temperature() {
    // Against means of 250 K, only the first two are cold in both frames, with weights 30 x 10 and 10 x 20.
    let frame = |row: [f32; 4]| Raster::new(4, 4, row.repeat(4));
    let (own, later) = (frame([220.0, 240.0, 245.0, 295.0]), frame([240.0, 230.0, 260.0, 270.0]));
    let boxes = [MatchedBoxes {
        own: [0, 0],
        later: [0, 0],
    }];
    let problem = temperature::Problem {
        frames: [&own, &later],
        side: 4,
        boxes: &boxes,
    };
    assert_eq!(on(Backend::Reference, |engine| kelvins(engine, &problem)), [228.0]);
}

#[test]
fn temperatures_agree_with_their_twin_in_either_packing_and_in_small_bindings() {
    let (mut gpu, mut random, size) = (Gpu::open_best().unwrap(), fastrand::Rng::with_seed(6), [150, 400]);
    let own = Raster::new(size[0], size[1], pixels(size, |x, y| 260.0 + 15.0 * texture(x, y, 1)));
    let with_holes = |x: isize, y: isize| {
        if x % 70 == 9 && y % 60 == 7 {
            f32::NAN
        } else {
            250.0 + 9.0 * texture(x - 1, y, 1)
        }
    };
    let later = Raster::new(size[0], size[1], pixels(size, with_holes));
    for (side, binding_bytes) in [(4, 1 << 27), (24, 1 << 27), (31, 800_000), (128, 1 << 27)] {
        let mut pair = |_| {
            let own = size.map(|size| random.usize(..=size - side));
            let later = [0, 1].map(|axis| (own[axis] + random.usize(..9)).saturating_sub(4).min(size[axis] - side));
            MatchedBoxes {
                own: own.map(|at| at as u16),
                later: later.map(|at| at as u16),
            }
        };
        let boxes: Vec<_> = (0..70).map(&mut pair).collect();
        let problem = temperature::Problem {
            frames: [&own, &later],
            side,
            boxes: &boxes,
        };
        let measure = |engine: &mut Engine| kelvins(engine, &problem);
        gpu.limits.binding_bytes = binding_bytes;
        let mut results = vec![on(Backend::Cpu, measure)];
        for mapping in [Mapping::SharedCells, Mapping::Lanes] {
            results.push(on(
                Backend::Gpu(
                    &mut gpu,
                    Schedule {
                        mapping,
                        ..Schedule::default()
                    },
                ),
                measure,
            ));
        }
        let exact = on(Backend::Reference, measure);
        for (&fast, &exact) in results.iter().flat_map(|fast| fast.iter().zip(&exact)) {
            assert_near(fast, exact.into(), 2e-3);
        }
    }
}
