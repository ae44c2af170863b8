//! Motion at every pixel.

use crate::fixtures::{lat_lon_frame, npy};
use crate::support::{Folder, assert_near, median, noise, pixels, waves};

const SIZE: [usize; 2] = [150, 121];

/// Frames whose value at each place and time is given.
fn frames(value: impl Fn(f32, f32, f32) -> f32) -> Folder {
    let folder = Folder::new();
    for time in 0..3 {
        let frame = pixels(SIZE, |x, y| value(x as f32, y as f32, time as f32 - 1.0));
        folder.write(&format!("{time}.npy"), npy(SIZE, &frame));
    }
    folder
}

fn field(folder: &Folder, arguments: &str) -> Vec<[f32; 2]> {
    folder.run(&format!("track {arguments} --field field.npy"));
    let (shape, values) = folder.read_npy("field.npy");
    assert_eq!(shape, [SIZE[1] as u64, SIZE[0] as u64, 2]);
    values.as_chunks().0.to_vec()
}

/// Of the pixels at least 16 from the edge for which the truth is given, from the least up.
fn errors(field: &[[f32; 2]], truth: impl Fn(f32, f32) -> Option<[f32; 2]>) -> Vec<f32> {
    let inner = (16..SIZE[1] - 16).flat_map(|y| (16..SIZE[0] - 16).map(move |x| (x, y)));
    let error = |(x, y): (usize, usize)| {
        let ([dx, dy], found) = (truth(x as f32, y as f32)?, field[y * SIZE[0] + x]);
        Some((found[0] - dx).hypot(found[1] - dy))
    };
    let mut errors: Vec<f32> = inner.filter_map(error).collect();
    errors.sort_by(f32::total_cmp);
    errors
}

fn percentile(sorted: &[f32], percent: usize) -> f32 {
    sorted[(sorted.len() - 1) * percent / 100]
}

fn shear(y: f32) -> [f32; 2] {
    [2.3 + 3.0 * (y / 25.0).sin(), 0.0]
}

#[test]
fn every_engine_finds_a_known_flow_and_agrees_with_float64() {
    let folder = frames(|x, y, time| {
        if (x, y) == (70.0, 60.0) {
            f32::NAN
        } else {
            280.0 + waves(x - time * shear(y)[0], y, 1)
        }
    });
    for inputs in ["0.npy 1.npy 2.npy", "1.npy 2.npy"] {
        let boxes = format!("{inputs} --sbox 16 --bbox 32");
        let exact = field(&folder, &format!("{boxes} --engine reference"));
        for engine in ["cpu", "gpu"] {
            let found = field(&folder, &format!("{boxes} --engine {engine}"));
            let off_truth = errors(&found, |x, y| ((x, y) != (70.0, 60.0)).then(|| shear(y)));
            assert!(
                percentile(&off_truth, 50) < 0.03 && percentile(&off_truth, 99) < 0.15,
                "{inputs} on {engine}"
            );
            let off_twin = errors(&found, |x, y| {
                Some(exact[y as usize * SIZE[0] + x as usize]).filter(|it| !it[0].is_nan())
            });
            assert!(
                percentile(&off_twin, 99) < 1e-3,
                "{inputs} on {engine}: {}",
                percentile(&off_twin, 99)
            );
        }
    }
    let (_, said) = folder.run("track 0.npy 1.npy 2.npy --engine gpu --field field.npy");
    assert!(said.contains("on the GPU"), "{said}");
}

#[test]
fn a_boundary_stays_sharp() {
    let motion = |y: f32| if y < 60.0 { [5.5, 0.0] } else { [-3.25, 0.0] };
    let folder = frames(|x, y, time| waves(x - time * motion(y)[0], y, 1 + u64::from(y < 60.0)));
    let found = field(&folder, "0.npy 1.npy 2.npy");
    let beside = errors(&found, |_, y| (3.0..8.0).contains(&(y - 59.5).abs()).then(|| motion(y)));
    assert!(percentile(&beside, 90) < 0.3, "{}", percentile(&beside, 90));
}

#[test]
fn uneven_intervals_and_a_changed_exposure_give_the_same_motion() {
    let folder = frames(|x, y, time| {
        let (elapsed, gain) = if time > 0.0 { (1.5, 1.7) } else { (0.5 * time, 1.0) };
        gain * (20.0 + waves(x - 4.0 * elapsed, y + 2.0 * elapsed, 1))
    });
    let found = errors(&field(&folder, "0.npy 1.npy 2.npy --dt 100,300"), |_, _| {
        Some([4.0, -2.0])
    });
    assert!(percentile(&found, 90) < 0.05, "{}", percentile(&found, 90));
}

#[test]
fn what_is_masked_or_missing_has_no_motion_and_moves_nothing_else() {
    let is_masked = |x: f32, y: f32| (50.0..90.0).contains(&x) && (40.0..70.0).contains(&y);
    let folder = frames(|x, y, time| match () {
        () if is_masked(x, y) => 50.0 * waves(x, y, 2),
        () if x == 120.0 && time == 0.0 => f32::NAN,
        () => waves(x - 3.0 * time, y + time, 1),
    });
    folder.write(
        "mask.npy",
        npy(SIZE, &pixels(SIZE, |x, y| f32::from(is_masked(x as f32, y as f32)))),
    );
    for engine in ["cpu", "gpu"] {
        let found = field(
            &folder,
            &format!("0.npy 1.npy 2.npy --mask mask.npy --region 0,0,150,110 --engine {engine}"),
        );
        let has_none = |x: f32, y: f32| is_masked(x, y) || x == 120.0 || y >= 110.0;
        let expected = pixels(SIZE, |x, y| f32::from(has_none(x as f32, y as f32)));
        assert!(found.iter().map(|motion| f32::from(motion[0].is_nan())).eq(expected));
        assert!(percentile(&errors(&found, |x, y| (!has_none(x, y)).then_some([3.0, -1.0])), 100) < 0.1);
    }
}

#[test]
fn what_was_not_measured_is_marked_as_filled() {
    let is_flat = |x: f32, y: f32| (x - 75.0).hypot(y - 60.0) < 30.0;
    let folder = frames(|x, y, time| {
        if is_flat(x - 2.0 * time, y) {
            0.0
        } else {
            waves(x - 2.0 * time, y, 1)
        }
    });
    folder.run("track 0.npy 1.npy 2.npy --find-marks false --field field.nc");
    let at = |name: &str, place: &str| folder.pixel("field.nc", name, place).unwrap();
    assert_eq!(
        [at("filled", "75,60"), at("confidence", "75,60"), at("filled", "25,25")],
        [1.0, 0.0, 0.0]
    );
    assert!(at("confidence", "25,25") > 0.5);
    assert_near(at("dx", "75,60"), 2.0, 0.2);

    let unrelated =
        frames(|x, y, time| waves(x, y, (time + 2.0) as u64) + noise(x as isize, y as isize, (time + 5.0) as u64));
    let (_, said) = unrelated.run("track 0.npy 1.npy 2.npy --field field.nc");
    assert!(said.contains("no match was verified"), "{said}");
    assert!(
        median((2..12).map(|n| {
            unrelated
                .pixel("field.nc", "filled", &format!("{},{}", 12 * n, 9 * n))
                .unwrap()
        })) == 1.0
    );
}

#[test]
fn it_is_written_in_each_format_with_winds_that_are_the_vectors() {
    let folder = Folder::new();
    for time in 0..3 {
        let frame = pixels(SIZE, |x, y| {
            250.0 + waves((x - 3 * time) as f32, (y - 2 * time) as f32, 1)
        });
        folder.write(
            &format!("{time}.nc"),
            lat_lon_frame(SIZE, &frame, 10.0 * time as f64, true),
        );
    }
    let result = folder.json("track 0.nc 1.nc 2.nc --field field.nc");
    for name in ["u", "v"] {
        let of_vectors = median(crate::support::accepted_values(&result, name));
        assert_near(folder.pixel("field.nc", name, "75,60").unwrap(), of_vectors, 0.2);
    }
    let middle = 60 * SIZE[0] + 75;
    folder.run("track 0.nc 1.nc 2.nc --field field.flo");
    let flo = std::fs::read(folder.path("field.flo")).unwrap();
    assert_eq!(
        flo[..12],
        [*b"PIEH", 150i32.to_le_bytes(), 121i32.to_le_bytes()].concat()
    );
    assert_near(f32::from_le_bytes(flo[12..].as_chunks().0[2 * middle + 1]), 2.0, 0.02);

    folder.run("track 0.nc 1.nc 2.nc --field field.vtk --vtk vectors.vtk");
    for (name, dimensions, nth) in [("field.vtk", "150 121 1", middle), ("vectors.vtk", "11 9 1", 49)] {
        let (bytes, heading) = (
            std::fs::read(folder.path(name)).unwrap(),
            b"VECTORS displacement float\n",
        );
        let start = bytes
            .windows(heading.len())
            .position(|window| window == heading)
            .unwrap()
            + heading.len();
        assert!(String::from_utf8_lossy(&bytes[..start]).contains(&format!("DIMENSIONS {dimensions}\n")));
        assert_near(f32::from_be_bytes(bytes[start..].as_chunks().0[3 * nth]), 3.0, 0.05);
    }
    folder.fails(1, "track 0.nc 1.nc 2.nc --field 2.nc", &["one of the inputs"]);
    folder.fails(
        2,
        "track 0.nc 1.nc 2.nc --field field.png",
        &[".npy, .nc, .flo or .vtk"],
    );
}
