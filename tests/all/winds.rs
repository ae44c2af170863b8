//! Winds, heights and quality.

use crate::fixtures::{NetCdf, lat_lon_frame};
use crate::support::{
    Folder, accepted, accepted_values, assert_near, drifting, drifting_scene, median, number, scene, texture, track,
};
use geographiclib_rs::{DirectGeodesic, Geodesic};
use nephoscope::unstable::{self, BuiltIn, Geostationary, LatLon, Navigation, Survey, travel};
use nephoscope::{Scene, Status};

const SIZE: [usize; 2] = [120, 108];

/// Of one pixel, and one move from it.
fn survey(navigation: &Navigation, from: [f64; 2], by: [f64; 2]) -> Survey {
    let (start, end) = (from.map(|at| [at; _]), [0, 1].map(|axis| [from[axis] + by[axis]; _]));
    Survey::of(navigation, &start, &[start, end])
}

#[test]
fn travel_agrees_with_the_true_geodesic() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let (from, bearing, metres) = (
            LatLon {
                lat: 170.0 * random.f64() - 85.0,
                lon: 360.0 * random.f64(),
            },
            360.0 * random.f64(),
            5e5 * random.f64(),
        );
        let (lat, lon) = Geodesic::wgs84().direct(from.lat, from.lon, bearing, metres);
        let [east, north] = travel(from, LatLon { lat, lon });
        assert_near(
            (east - metres * bearing.to_radians().sin()).hypot(north - metres * bearing.to_radians().cos()),
            0.0,
            1e-5 * metres,
        );
    }
}

#[test]
fn a_pixel_near_japan_is_neither_four_kilometres_nor_north() {
    let view = Geostationary {
        longitude: 104.7,
        height_m: 42_164_000.0 - 6_378_137.0,
        radii_m: [6_378_137.0, 6_356_752.3],
        sweeps_x: false,
    };
    let navigation = view.navigation([10_233_137.0; 2], [1373.5; 2]).unwrap();
    let ([east, north], place) = (
        navigation.travel([2000.0, 400.0], [0.0, -1.0]).unwrap(),
        navigation.locate([2000.0, 400.0]).unwrap(),
    );
    assert_near(east.hypot(north), 7366.0, 1.0);
    assert_near(east.atan2(north).to_degrees(), 27.2, 0.1);
    assert_near(place.lat, 41.217_82, 1e-4);
    assert_near(place.lon, 138.569_36, 1e-4);
    let far_north = navigation.pixel(LatLon { lat: 60.0, lon: 104.7 }).unwrap();
    assert_near(survey(&navigation, far_north, [0.0; 2]).zenith[0], 68.04, 0.1);
    assert!(navigation.locate([0.0, 0.0]).is_none());
}

#[test]
fn a_line_of_sight_meets_the_earth_where_the_projection_library_says() {
    let mut random = fastrand::Rng::with_seed(5);
    for (longitude, sweeps_x) in [(140.7, false), (-75.0, true), (179.0, true)] {
        let view = Geostationary {
            longitude,
            height_m: 35_786_023.0,
            radii_m: [6_378_137.0, 6_356_752.314],
            sweeps_x,
        };
        let navigation = view.navigation([10_233_137.0; 2], [1373.5; 2]).unwrap();
        for _ in 0..2000 {
            let pixel = [0, 1].map(|_| 2748.0 * random.f64());
            let (quick, full) = (survey(&navigation, pixel, [3.5, -2.0]), navigation.locate(pixel));
            assert_eq!(quick.lat_lon[0][0].is_nan(), full.is_none(), "{pixel:?}");
            if let Some((full, travel)) = full.zip(navigation.travel(pixel, [3.5, -2.0])) {
                assert_near(quick.lat_lon[0][0], full.lat, 1e-8);
                assert_near(quick.lat_lon[1][0], full.lon, 1e-8);
                (0..2).for_each(|axis| assert_near(quick.travels[1][axis][0], travel[axis], 0.01));
            }
        }
    }
}

#[test]
fn speed_follows_the_interval_and_the_pixel_size_and_is_never_invented() {
    let scene = drifting_scene(SIZE, [0, -3]);
    for (dt, speed) in [(600, 20.0), (1200, 10.0)] {
        let tracking = track(&scene, &format!("forum dt={dt} pixel_size=4000"));
        let vector = &tracking.vectors()[40];
        assert_eq!(
            (vector.dy, vector.u, vector.v, vector.direction),
            (Some(-3.0), Some(0.0), Some(speed), Some(180.0))
        );
    }
    for words in ["default", "default dt=600", "default pixel_size=4000"] {
        assert!(
            track(&scene, words)
                .vectors()
                .iter()
                .all(|v| v.speed.is_none() && v.qi.is_none() && v.lat.is_none())
        );
    }
}

#[test]
fn uneven_intervals_are_rescaled_and_files_are_ordered_by_time() {
    let folder = Folder::new();
    for (name, time) in [("c.nc", 0), ("a.nc", 3), ("b.nc", 5)] {
        folder.write(
            name,
            lat_lon_frame(SIZE, &drifting(SIZE, [2, 0], time), 5.0 * time as f64, false),
        );
    }
    let result = folder.json("track a.nc b.nc c.nc --subpixel none");
    let vector = &result["vectors"][40];
    assert_eq!(
        [
            &vector["backward"]["dx"],
            &vector["forward"]["dx"],
            &vector["dx"],
            &vector["leg_difference"]
        ]
        .map(number),
        [6.0, 4.0, 5.0, 0.0]
    );
    assert_near(median(accepted_values(&result, "u")), 0.1 * 111_319.5 / 300.0, 0.02);
    assert_near(number(&vector["qi"]), 1.0, 1e-3);
}

#[test]
fn the_legs_of_fast_motion_may_differ_in_proportion() {
    for (first_leg, second_leg, status) in [
        (5, 8, Status::LegsDisagree),
        (20, 23, Status::Ok),
        (20, 25, Status::LegsDisagree),
    ] {
        let scene = scene(SIZE, |x, y, t| {
            texture(x - t * if t < 0 { first_leg } else { second_leg }, y, 1)
        });
        assert_eq!(
            track(&scene, "default bbox=80").vectors()[40].status,
            status,
            "{first_leg} then {second_leg}"
        );
    }
}

#[test]
fn a_leg_that_ends_off_the_map_gives_no_accepted_wind() {
    // Row 20 is at the pole, and the cloud at row 23.5 goes 5 px up.
    let folder = Folder::new();
    let paths = [0, 1, 2].map(|time| {
        let file = NetCdf::default()
            .axis("lat", SIZE[1], (91.0, -0.05), "units=degrees_north")
            .axis("lon", SIZE[0], (0.0, 0.05), "units=degrees_east")
            .variable(
                "bt",
                &[("lat", SIZE[1]), ("lon", SIZE[0])],
                &drifting(SIZE, [0, -5], time),
                "units=K",
            );
        folder.write(&format!("{time}.nc"), file.classic())
    });
    let tracking = track(&Scene::open(&paths, &Default::default()).unwrap(), "forum dt=600");
    let [leaving, staying] = [13, 22].map(|target| &tracking.vectors()[target]);
    assert!(leaving.lat.is_some() && leaving.dy == Some(-5.0), "{leaving:?}");
    assert_eq!([leaving.status, staying.status], [Status::MissingData, Status::Ok]);
}

#[test]
fn a_uniform_shift_has_no_outliers_and_a_rogue_patch_is_one() {
    for preset in ["default", "precise"] {
        let tracking = track(
            &drifting_scene(SIZE, [3, -2]),
            &format!("{preset} dt=600 pixel_size=4000"),
        );
        let interior = tracking
            .vectors()
            .iter()
            .filter(|v| (20.0..100.0).contains(&v.x) && (20.0..90.0).contains(&v.y));
        assert!(interior.clone().count() == 42 && interior.clone().all(|v| v.status == Status::Ok));
        assert!(tracking.vectors().iter().all(|v| v.status != Status::Outlier));
    }
    let is_rogue = |x: isize, y: isize| (48..72).contains(&x) && (48..72).contains(&y);
    let rogue = scene([120, 120], |x, y, t| {
        if is_rogue(x, y + 6 * t) {
            texture(x, y + 6 * t, 7)
        } else {
            texture(x - t, y, 1)
        }
    });
    assert_eq!(track(&rogue, "default overlap=0").vectors()[12].status, Status::Outlier);
    assert_eq!(
        track(&rogue, "default overlap=0 max_median_residual=off").vectors()[12].status,
        Status::Ok
    );
}

#[test]
fn fixed_land_under_faint_cloud_is_flagged_stationary_and_can_be_filtered() {
    let (folder, land) = (
        Folder::new(),
        scene(SIZE, |x, y, t| 10.0 * texture(x, y, 2) + 0.5 * texture(x - 4 * t, y, 1)),
    );
    track(&land, "default").save_json(folder.path("out.json")).unwrap();
    let vector = &folder.read_json("out.json")["vectors"][40];
    assert!(vector["status"] == "ok" && vector["stationary"] == true);
    let filtered = track(&land, "default reject_stationary=true");
    assert!(accepted(&filtered).is_empty() && filtered.vectors()[40].status == Status::Stationary);
}

#[test]
fn each_threshold_rejects_under_its_own_name() {
    let scene = BuiltIn::Headline.generate(120, 1);
    let cases = [
        ("min_contrast=1000", Status::NoTexture),
        ("min_score=1", Status::LowScore),
        ("max_leg_difference=0", Status::LegsDisagree),
        ("max_zenith=0", Status::HighZenith),
        ("min_peak_ratio=100", Status::AmbiguousPeak),
        ("max_median_residual=0", Status::Outlier),
        ("min_qi=1", Status::LowQuality),
    ];
    for (threshold, status) in cases {
        let count = |words: &str| {
            track(&scene, words)
                .vectors()
                .iter()
                .filter(|vector| vector.status == status)
                .count()
        };
        assert!(
            count(&format!("forum subpixel=quadric {threshold}")) > 0 && count("forum subpixel=quadric") == 0,
            "{threshold}"
        );
    }
}

#[test]
fn temperature_is_that_of_the_cloud_and_pressure_follows_the_profile() {
    let folder = Folder::new();
    let frame =
        |t: isize| crate::support::pixels(SIZE, |x, y| if texture(x - 2 * t, y, 1) > 0.3 { 240.0 } else { 295.0 });
    let paths = [0, 1, 2].map(|t| {
        folder.write(
            &format!("{t}.nc"),
            lat_lon_frame(SIZE, &frame(t), 10.0 * t as f64, false),
        )
    });
    let tracking = track(&Scene::open(&paths, &Default::default()).unwrap(), "default");
    assert_near(
        median(accepted(&tracking).iter().map(|v| v.temperature.unwrap())),
        240.0,
        0.01,
    );
    assert_near(
        median(accepted(&tracking).iter().map(|v| v.pressure.unwrap())),
        387.6,
        0.5,
    );

    folder.write("plain.csv", "pressure,temperature\n1000,300\n400,260.5\n100,219.5\n");
    folder.write(
        "saved.csv",
        "\u{feff}Sounding;\r\n\r\nTemperature (K);Pressure (hPa)\r\n219,5;100\r\n260,5;400\r\n300;1000\r\n;\r\n",
    );
    for profile in ["plain.csv", "saved.csv"] {
        assert_near(
            median(accepted_values(
                &folder.json(&format!("track *.nc --profile {profile}")),
                "pressure",
            )),
            200.0,
            0.1,
        );
    }
    folder.write("celsius.csv", "pressure,temperature\n1000,27\n100,-53\n");
    folder.fails(1, "track *.nc --profile celsius.csv", &["celsius.csv", "kelvin"]);
    folder.write(
        "thousands.csv",
        "pressure;temperature\n1.000;300\n400;260,5\n100;219,5\n",
    );
    folder.fails(
        1,
        "track *.nc --profile thousands.csv",
        &["thousands.csv", "line 2", "ambiguous"],
    );
}

#[test]
fn the_cyclone_turns_anticlockwise_without_diverging() {
    let tracking = track(&BuiltIn::Cyclone.generate(0, 1), "precise");
    let near_eye = tracking
        .vectors()
        .iter()
        .enumerate()
        .filter(|(_, v)| (v.x - 454.0).hypot(v.y - 484.0) < 30.0);
    let fields: Vec<[f64; 2]> = near_eye
        .filter_map(|(target, _)| unstable::divergence_and_vorticity(&tracking, target))
        .collect();
    // Twice the core's turn of 0.157 radians in 600 s, less its fall away from the centre.
    assert_near(median(fields.iter().map(|field| field[1])), 4.5e-4, 0.6e-4);
    assert_near(median(fields.iter().map(|field| field[0])), 0.0, 2e-5);
}
