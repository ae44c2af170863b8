//! The table, the stages that add to it, and what each keeps.

use crate::support::{Folder, assert_near, drifting_scene, number, settings};
use nephoscope::unstable::{self, BuiltIn, Columns, Engine, Exported, Format, Inputs, Maybe, Parameters, Stage, Winds};
use nephoscope::{Error, Settings, Tracker, Tracking};

fn rerun(tracking: &Tracking) -> String {
    let ran = unstable::run_of(tracking).stages.iter().filter(|stage| !stage.was_kept);
    ran.map(|stage| stage.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_setting_reruns_its_own_stage_and_those_that_read_it() {
    let (mut tracker, scene) = (Tracker::new(), BuiltIn::Headline.generate(160, 1));
    let mut words = "default engine=cpu".to_owned();
    for (change, expected) in [
        (
            "",
            "prepare screen targets match choose evidence winds temperature height quality",
        ),
        ("", ""),
        ("min_score=0.9", "quality"),
        ("subpixel=parabola", "choose evidence winds temperature height quality"),
        ("dt=300", "prepare evidence winds quality"),
        ("refine=affine", "refine evidence winds temperature height quality"),
        ("refine=none", "evidence winds temperature height quality"),
        (
            "engine=reference",
            "match choose evidence winds temperature height quality",
        ),
        (
            "engine=cpu levels=2",
            "match choose evidence winds temperature height quality",
        ),
        (
            "dt=200",
            "prepare match choose evidence winds temperature height quality",
        ),
        (
            "sbox=20",
            "targets match choose evidence winds temperature height quality",
        ),
    ] {
        words = format!("{words} {change}");
        assert_eq!(
            rerun(&tracker.track(&scene, &settings(&words)).unwrap()),
            expected,
            "{change}"
        );
    }
}

#[test]
fn a_kept_output_is_never_a_stale_one() {
    let changes = [
        "sbox=16",
        "sbox=24",
        "bbox=40",
        "bbox=54",
        "overlap=25",
        "subpixel=none",
        "subpixel=quadric",
        "levels=1",
        "levels=2",
        "refine=none",
        "refine=affine",
        "retry=true",
        "retry=false",
        "dt=[300,600]",
        "dt=600",
        "pixel_size=900",
        "pixel_size=4000",
        "min_score=0.99",
        "min_score=0.6",
        "min_qi=0.99",
        "max_median_residual=0.1",
    ];
    let scenes = [
        crate::precise::moved(unstable::FlowKind::Vortex, 130),
        crate::precise::moved(unstable::FlowKind::Jet, 130),
        BuiltIn::Headline.generate(130, 1),
    ];
    let (mut tracker, mut random) = (Tracker::new(), fastrand::Rng::with_seed(7));
    let mut words = "default engine=cpu".to_owned();
    for step in 0..120 {
        words = format!("{words} {}", random.choice(changes).unwrap());
        let (scene, settings) = (&scenes[step / 10 % scenes.len()], settings(&words));
        let (kept, fresh) = (
            tracker.track(scene, &settings).unwrap(),
            nephoscope::track(scene, &settings).unwrap(),
        );
        assert!(
            kept.vectors() == fresh.vectors() && kept.warnings() == fresh.warnings(),
            "{words}"
        );
    }
}

#[test]
fn the_declared_defaults_are_the_default_preset() {
    let mut preset = Settings::preset("default").unwrap();
    assert_eq!(*unstable::stages_of(&mut preset), Default::default());
}

#[test]
fn listed_targets_get_the_answers_that_a_grid_gives_them() {
    let scene = drifting_scene([150, 130], [19, -2]);
    let corners = [[61, 47], [30, 30], [53, 70], [31, 30], [77, 21], [90, 83]];
    for words in ["default bbox=70", "precise"] {
        let dense = nephoscope::track(&scene, &settings(&format!("{words} engine=cpu step=1"))).unwrap();
        for engine in ["cpu", "gpu", "reference"] {
            let mut settings = settings(&format!("{words} engine={engine}"));
            unstable::stages_of(&mut settings).targets.corners = Some(corners.into());
            let listed = nephoscope::track(&scene, &settings).unwrap();
            assert_eq!(listed.vectors().len(), corners.len());
            for (found, [x, y]) in listed.vectors().iter().zip(corners) {
                let expected = &dense.vectors()[y * (150 - 23) + x];
                assert_eq!(
                    (found.x, found.y, found.status),
                    (expected.x, expected.y, nephoscope::Status::Ok)
                );
                assert_near(found.dx.unwrap(), expected.dx.unwrap().into(), 5e-3);
                assert_near(found.dx.unwrap(), 19.0, 0.2);
            }
            let folder = Folder::new();
            for format in [Format::Json, Format::Csv, Format::Netcdf] {
                unstable::export(&listed, format, &folder.path(format.extension())).unwrap();
            }
            assert_eq!(number(&folder.read_json("json")["vectors"][2]["x"]), 64.5);
        }
    }
}

#[test]
fn a_result_holds_at_most_300_bytes_a_target_and_exports_stream_from_it() {
    let tracking = nephoscope::track(&BuiltIn::Headline.generate(300, 1), &settings("precise engine=cpu")).unwrap();
    assert!(unstable::table_of(&tracking).bytes() <= 300 * tracking.vectors().len());

    // What the process really takes for each further target, while it writes them all.
    let folder = Folder::new();
    let peak_bytes = |step: usize| {
        let track = format!("nephoscope track --scene headline --scene-size 700 --engine cpu --step {step}");
        let (_, said) = folder.exits(
            0,
            &format!("/usr/bin/time -f %M {track} --json w.json --csv w.csv --geojson w.geojson"),
        );
        1024 * said.lines().last().unwrap().parse::<usize>().unwrap()
    };
    let per_target = (peak_bytes(1) - peak_bytes(2)) / (677 * 677 - 339 * 339);
    assert!((100..=350).contains(&per_target), "{per_target}");
}

/// As in `docs/architecture.md`, less its parameter.
#[derive(Debug, Clone, Default, PartialEq)]
struct Energy;

impl Parameters for Energy {}

struct Energies(Vec<Maybe>);

impl Columns for Energies {
    fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    fn exported(&self) -> Vec<Exported<'_>> {
        vec![Exported {
            name: "energy",
            units: "m2 s-2",
            long_name: "kinetic energy per unit mass",
            values: &self.0,
        }]
    }
}

impl Stage for Energy {
    const NAME: &'static str = "energy";
    type Output = Energies;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Energies, Error> {
        let winds = inputs.get::<Winds>().winds.iter().map(|wind| wind.get());
        Ok(Energies(
            winds
                .map(|wind| wind.map(|[u, v]| (u * u + v * v) / 2.0).into())
                .collect(),
        ))
    }
}

#[test]
fn a_new_stages_column_reaches_every_export() {
    let (folder, tracking) = (
        Folder::new(),
        nephoscope::track(&BuiltIn::Headline.generate(120, 1), &settings("default")).unwrap(),
    );
    let extended = unstable::with_stage(&tracking, &Energy).unwrap();
    for format in [Format::Json, Format::Csv, Format::Geojson, Format::Netcdf] {
        unstable::export(&extended, format, &folder.path(format.extension())).unwrap();
    }
    let (target, vector) = tracking
        .vectors()
        .iter()
        .enumerate()
        .find(|(_, vector)| vector.speed > Some(1.0))
        .unwrap();
    let expected = f64::from(vector.speed.unwrap()).powi(2) / 2.0;
    assert_near(
        number(&folder.read_json("json")["vectors"][target]["energy"]),
        expected,
        1e-3 * expected,
    );

    let features = folder.read_json("geojson")["features"].as_array().unwrap().clone();
    assert!(
        features
            .iter()
            .any(|feature| feature["properties"]["energy"] == folder.read_json("json")["vectors"][target]["energy"])
    );
    let table = folder.read("csv");
    let column = table
        .lines()
        .next()
        .unwrap()
        .split(',')
        .position(|name| name == "energy")
        .unwrap();
    assert_near(
        table
            .lines()
            .nth(1 + target)
            .unwrap()
            .split(',')
            .nth(column)
            .unwrap()
            .parse::<f64>()
            .unwrap(),
        expected,
        1e-3 * expected,
    );
    let netcdf = netcdf_reader::NcFile::open(folder.path("nc")).unwrap();
    assert_near(
        netcdf
            .read_variable_as_f64("energy")
            .unwrap()
            .iter()
            .nth(target)
            .copied()
            .unwrap(),
        expected,
        1e-3 * expected,
    );
}
