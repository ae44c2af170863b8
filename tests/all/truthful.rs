//! What the laboratory shows is what ran.

use crate::plans::workload;
use crate::support::{Folder, drifting_scene, number, settings};
use nephoscope::unstable::device::Limits;
use nephoscope::unstable::gpu::schedule::Mapping;
use nephoscope::unstable::gpu::{Plan, Schedule};
use nephoscope::unstable::{Forecast, presets, schedule_of};
use serde_json::Value;

const SMALL: &str = "--scene headline --scene-size 72";

fn roomy() -> Limits {
    Limits {
        lanes: 1024,
        workgroup_bytes: 48 << 10,
        ..Limits::portable()
    }
}

fn rows(report: &Value) -> &Vec<Value> {
    report["schedules"].as_array().unwrap()
}

fn lanes_of(row: &Value, kernel: &str) -> f64 {
    number(
        &row["kernels"]
            .as_array()
            .unwrap()
            .iter()
            .find(|timed| timed["name"] == kernel)
            .unwrap()["lanes"],
    )
}

#[test]
fn the_kernel_that_scores_gets_the_vector_length_that_was_asked_for() {
    let mut random = fastrand::Rng::with_seed(5);
    let drawn = (0..60).map(|_| {
        let side = random.usize(4..=64);
        [side, side + random.usize(2..100), random.usize(1..=side)]
    });
    for geometry in drawn
        .collect::<Vec<_>>()
        .into_iter()
        .chain([[24, 54, 12], [32, 62, 16], [48, 112, 24]])
    {
        for asked in [None, Some(32), Some(100), Some(128), Some(256), Some(512), Some(1024)] {
            for mapping in [
                Mapping::SharedCells,
                Mapping::RegisterTiles,
                Mapping::Lanes,
                Mapping::Threads,
            ] {
                let schedule = Schedule {
                    mapping,
                    vector_length: asked,
                    ..Schedule::default()
                };
                let plan = Plan::new(workload(400, geometry), schedule, &roomy()).unwrap();
                let shown = plan.schedule.vector_length.unwrap();
                assert_eq!(asked.unwrap_or(shown), shown);
                let scoring = plan
                    .kernels
                    .iter()
                    .filter(|kernel| ["correlate", "slide", "score"].contains(&kernel.name));
                let texts: Vec<&str> = scoring.map(|kernel| kernel.program.source.text()).collect();
                let declared = format!("const LANES = {shown}u;");
                assert!(
                    !texts.is_empty() && texts.iter().all(|text| text.contains(&declared)),
                    "{geometry:?} {schedule:?}"
                );
            }
        }
    }
}

#[test]
fn every_knob_changes_every_named_schedule_or_says_why_not() {
    let knobs: [(&str, &[&str]); 14] = [
        (
            "mapping",
            &["shared-cells", "register-tiles", "threads", "lanes", "workers"],
        ),
        ("vector_length", &["32", "64", "256"]),
        ("tile_rows", &["4", "16", "31", "64"]),
        ("regroup", &["true", "false"]),
        ("transform", &["auto", "always", "never"]),
        ("workers", &["2", "8"]),
        ("collapse", &["true", "false"]),
        ("staging", &["none", "target", "both", "private"]),
        ("peak", &["one-pass", "two-pass", "atomic", "serial", "host"]),
        ("lane_order", &["rows", "columns"]),
        ("legs", &["apart", "fused"]),
        ("sizes", &["baked", "run-time"]),
        ("residency", &["keep", "upload"]),
        ("checks", &["true", "false"]),
    ];
    let declared = serde_json::to_value(Schedule::default()).unwrap();
    assert!(declared.as_object().unwrap().keys().eq(knobs.iter().map(|knob| knob.0)));
    let triplet = drifting_scene([200, 200], [1, 1]);
    let pair = nephoscope::Scene::from_pixels(200, 200, vec![vec![0.0; 200 * 200]; 2]).unwrap();
    let (mut changed, mut idle) = (0, 0);
    for (scene, boxes) in [(&triplet, ""), (&pair, "sbox=19 bbox=41"), (&triplet, "step=1")] {
        let forecast = |words: &str| {
            let settings = settings(&format!("default {boxes} {words}"));
            Forecast::of(scene, &settings, schedule_of(&settings), &roomy())
        };
        for named in presets::SCHEDULES {
            let before = forecast(&format!("schedule={}", named.name)).unwrap().plan;
            let own = serde_json::to_value(before.schedule).unwrap();
            let turns = knobs
                .iter()
                .flat_map(|(knob, values)| values.iter().map(move |value| (*knob, *value)));
            for (knob, value) in turns.filter(|(knob, value)| own[knob].to_string().trim_matches('"') != *value) {
                let words = format!("schedule={} {knob}={value}", named.name);
                let Ok(after) =
                    forecast(&words).inspect_err(|why| assert!(matches!(why, nephoscope::Error::Refused(_)), "{why}"))
                else {
                    continue;
                };
                let is_shown_idle = after
                    .idle_knobs
                    .iter()
                    .any(|idle| idle.knob == knob && !idle.why.is_empty());
                assert_eq!(is_shown_idle, after.plan.does_same_work_as(&before), "{boxes} {words}");
                *(if is_shown_idle { &mut idle } else { &mut changed }) += 1;
            }
        }
    }
    assert!(changed > 500 && idle > 200, "{changed} {idle}");
}

#[test]
fn rows_report_their_real_lanes_and_equal_work_is_timed_once() {
    let folder = Folder::new();
    let report = folder.json(&format!(
        "bench {SMALL} --schedule shared-cells,cpu --vary vector-length=auto,128,160,512 --seconds 2"
    ));
    let rows = rows(&report);
    for (row, lanes) in rows.iter().zip([128.0, 128.0, 160.0, 512.0]) {
        assert!(
            row["verified"] == true
                && lanes_of(row, "correlate") == lanes
                && number(&row["schedule"]["vector_length"]) == lanes,
            "{row}"
        );
    }
    assert!(
        rows.iter()
            .flat_map(|row| row["kernels"].as_array().unwrap())
            .all(|kernel| number(&kernel["lanes"]) >= 1.0)
    );
    assert!(
        rows[1]["same_as"] == rows[0]["name"]
            && rows[1]["samples_ms"] == rows[0]["samples_ms"]
            && rows[2]["same_as"].is_null()
    );
    assert!(rows[5..].iter().all(|row| row["same_as"] == rows[4]["name"]));

    let (_, said) = folder.run(&format!(
        "track {SMALL} --engine gpu --regroup false --workers 8 --tile-rows 64"
    ));
    assert!(
        said.contains("workers has no effect here: only") && said.contains("64 gives the same kernels as 32"),
        "{said}"
    );
    assert!(!said.contains("regroup"));
}

#[test]
fn vary_really_varies_or_refuses() {
    let folder = Folder::new();
    for (words, why) in [
        ("--vary refine=none,quadratic", "refine cannot be varied"),
        (
            "--schedule forum --vary tile-rows=8,16",
            "only shared cells and register tiles",
        ),
        ("--schedule cpu --vary bbox=54,55", "the same work twice"),
        ("--schedule cpu --vary step=4,8 --vary overlap=0,50", "would undo"),
        ("--schedule forum --vary schedule=tiled", "give the schedules once"),
    ] {
        folder.fails(2, &format!("bench {SMALL} {words}"), &[why]);
    }
    let report = folder.json(&format!(
        "bench {SMALL} --sbox 8 --bbox 12 --vary engine=cpu,reference --seconds 1"
    ));
    let first_kernels: Vec<_> = rows(&report).iter().map(|row| &row["kernels"][0]["name"]).collect();
    assert_eq!(first_kernels, ["cpu search", "reference"]);
    let (json, said) = folder.run(&format!(
        "bench {SMALL} --schedule cpu --region 0,0,36,24 --levels 2 --seconds 1 --json -"
    ));
    assert!(
        json.contains("\"targets\": 2,") && said.contains("no effect: levels"),
        "{said}"
    );
}

#[test]
fn tune_starts_from_the_schedule_given_and_remembers_only_a_free_and_ample_search() {
    let (folder, boxes) = (Folder::new(), format!("{SMALL} --sbox 8 --bbox 12"));
    let tuned = folder.json(&format!("tune {boxes} --schedule forum --staging none --seconds 1"));
    let schedules: Vec<_> = rows(&tuned).iter().map(|row| &row["schedule"]).collect();
    assert!(schedules.len() > 2 && rows(&tuned)[0]["name"] == "forum staging=none" && tuned["remembered"] == false);
    for (place, schedule) in schedules.iter().enumerate() {
        assert!(
            schedule["mapping"] == "lanes"
                && schedule["staging"] == "none"
                && schedule["tile_rows"] == 32
                && schedule["workers"] == 4
        );
        assert!(!schedules[..place].contains(schedule));
    }
    let (said, _) = folder.run(&format!("tune {SMALL} --sbox 64 --bbox 160 --seconds 0.01"));
    assert!(
        said.contains("give it more seconds") && !folder.path(".cache/tuning.json").exists(),
        "{said}"
    );
}

#[test]
fn a_saved_benchmark_says_how_it_was_made_and_stands_beside_another_machines() {
    let folder = Folder::new();
    let words = format!("bench {SMALL} --sbox 8 --bbox 12 --schedule forum,cpu --seconds 1 --json here.json");
    folder.run(&words);
    let mut saved = folder.read_json("here.json");
    let command = shlex::split(saved["command"].as_str().unwrap()).unwrap();
    assert_eq!(command.join(" "), format!("nephoscope {words}"));
    assert!(saved["adapter"]["driver"].is_string());
    assert!(saved["inputs"][2]["hash"].is_string() && saved["scene"].as_str().unwrap().contains("benchmark"));
    saved["adapter"]["name"] = "=Elsewhere".into();
    saved["schedules"][0]["samples_ms"] = vec![1e6; 5].into();
    folder.write("there.json", saved.to_string());
    let (table, _) = folder.run("bench --open there.json --baseline here.json --csv both.csv --png both.png");
    assert!(
        table.contains("=Elsewhere") && table.contains("x slower") && table.contains("baseline ms"),
        "{table}"
    );
    let csv = folder.read("both.csv");
    assert!(
        csv.starts_with("name,verified,median_ms") && csv.contains(",'=Elsewhere,") && csv.lines().count() == 3,
        "{csv}"
    );
    let picture = image::open(folder.path("both.png")).unwrap().into_rgba8();
    for kernel in ["score", "peaks", "cpu search"] {
        assert!(
            picture
                .pixels()
                .any(|pixel| pixel.0 == nephoscope::unstable::part_colour(kernel)),
            "{kernel}"
        );
    }
    folder.fails(1, "bench --open here.json --json here.json", &["one of the inputs"]);
}

#[test]
fn no_two_kernels_share_a_colour() {
    let names = "correlate,score,slide,peaks,refine,windows,norms,centre,pyramid,retry,upload,read-back,re-centred,moments,\
                 maximum,locate,host peaks,cpu search,copy,temperature,host,serial,rows,boxes,all kernels,recheck,masked,\
                 clear,reference,listed,spectra,strips,unheard of";
    let colours: std::collections::HashSet<_> = names.split(',').map(nephoscope::unstable::part_colour).collect();
    assert_eq!(colours.len(), names.split(',').count());
}
