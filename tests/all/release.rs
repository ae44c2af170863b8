//! The two promises: programs written against a release keep working, and what it stored still opens.
//! `scripts/pin-release.sh` recorded the files from the released binary.

#[rustfmt::skip]
#[path = "../release/format-1/program.rs"]
mod program;

use crate::support::{Folder, number};
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

const SMALL: &str = "--scene headline --scene-size 96";

pub fn pinned(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/release/format-1")
        .join(name)
}

pub fn pinned_text(name: &str) -> String {
    let bytes = std::fs::read(pinned(name)).unwrap();
    if !name.ends_with(".gz") {
        return String::from_utf8(bytes).unwrap();
    }
    let mut text = String::new();
    flate2::read::GzDecoder::new(&bytes[..])
        .read_to_string(&mut text)
        .unwrap();
    text
}

pub fn pinned_json(name: &str) -> Value {
    serde_json::from_str(&pinned_text(name)).unwrap()
}

/// A folder that holds a copy of the record.
fn with_record() -> Folder {
    let folder = Folder::new();
    let mut copy = folder.shell("cp -r \"$RECORD\"/. .");
    assert!(copy.env("RECORD", pinned("")).status().unwrap().success());
    folder
}

/// How far a field may move with the processor's instruction set and the adapter, which round differently.
fn tolerance(field: &str, size: f64) -> f64 {
    match field {
        "x" | "y" => 0.0,
        "lat" | "lon" | "zenith" => 1e-4,
        "score" | "backward_score" | "forward_score" | "temperature" => 1e-3,
        _ => 5e-3 * size.abs().max(1.0),
    }
}

/// Where today's value lacks a member of the released one or, if `compares_values`, differs from it.
fn differences(released: &Value, today: &Value, path: &str, compares_values: bool) -> Vec<String> {
    let within = |key: &str, old: &Value, new: Option<&Value>| match new {
        Some(new) => differences(old, new, &format!("{path}/{key}"), compares_values),
        None => vec![format!("{path}/{key} is gone")],
    };
    let is_same = match (released, today) {
        (Value::Object(old), Value::Object(new)) => {
            return old
                .iter()
                .flat_map(|(key, old)| within(key, old, new.get(key)))
                .collect();
        }
        (Value::Array(old), Value::Array(new)) => {
            let compared = if compares_values { old.len() } else { old.len().min(1) };
            return (0..compared)
                .flat_map(|n| within(&n.to_string(), &old[n], new.get(n)))
                .collect();
        }
        _ if !compares_values => std::mem::discriminant(released) == std::mem::discriminant(today),
        (Value::Number(_), Value::Number(_)) => {
            let field = path.rsplit('/').next().unwrap();
            (number(released) - number(today)).abs() <= tolerance(field, number(released))
        }
        _ => released == today,
    };
    Vec::from_iter((!is_same).then(|| format!("{path} was {released}, and is {today}")))
}

#[track_caller]
fn assert_same_values(released: &Value, today: &Value) {
    assert_eq!(differences(released, today, "", true), [""; 0]);
}

#[track_caller]
fn assert_same_fields(released: &Value, today: &Value) {
    assert_eq!(differences(released, today, "", false), [""; 0]);
}

/// Each flag of a help text, with the defaults, choices and aliases that it lists.
fn flags_in(help: &str) -> BTreeMap<String, Vec<String>> {
    let starts_flag = |line: &str| line.starts_with("      --") || line.starts_with("  -");
    let lines: Vec<&str> = help.lines().collect();
    let blocks = lines
        .chunk_by(|_, next| !starts_flag(next))
        .filter(|block| starts_flag(block[0]));
    let describe = |block: &[&str]| {
        let text = block.join(" ");
        let words: Vec<&str> = text.split_whitespace().collect();
        let flag = words.iter().find(|word| word.starts_with("--")).unwrap().to_string();
        let (mut facts, text) = (Vec::new(), words.join(" "));
        for bracket in text.split('[').skip(1).filter_map(|rest| rest.split_once(']')) {
            let (kind, items) = bracket.0.split_once(": ").unwrap_or_default();
            facts.extend(items.split(", ").map(|item| format!("{kind} {item}")));
        }
        let listed = block.iter().filter_map(|line| line.trim().strip_prefix("- "));
        facts.extend(listed.map(|choice| format!("possible values {}", choice.split(':').next().unwrap())));
        (flag, facts)
    };
    blocks.map(describe).collect()
}

#[test]
fn every_released_command_and_flag_is_offered_with_its_defaults_and_choices() {
    let (folder, help) = (Folder::new(), pinned_text("help.txt"));
    let mut flags_seen = 0;
    for page in help.split("$ nephoscope ").skip(1) {
        let (command, released) = page.split_once('\n').unwrap();
        let today = flags_in(&folder.run(&format!("{command} --help")).0);
        for (flag, facts) in flags_in(released) {
            let now = today.get(&flag).unwrap_or_else(|| panic!("{command} has lost {flag}"));
            facts
                .iter()
                .for_each(|fact| assert!(now.contains(fact), "{command} {flag} has lost its {fact}"));
            flags_seen += 1;
        }
    }
    assert!(flags_seen > 350, "{flags_seen}");
}

#[test]
fn the_released_command_of_each_preset_gives_the_released_result_on_both_engines() {
    let folder = Folder::new();
    for preset in ["default", "forum", "precise"] {
        let mut released = pinned_json(&format!("{preset}.json.gz"));
        let command = released["command"]
            .as_str()
            .unwrap()
            .trim_start_matches("nephoscope")
            .to_owned();
        let on_cpu = folder.json(&command);
        assert_same_fields(&released["timings"], &on_cpu["timings"]);
        for varying in ["timings", "version", "command"] {
            released.as_object_mut().unwrap().remove(varying);
        }
        // The release let a retry clear a leg's peak ratio. These had one, or are beside the vector that it now rejects.
        let corrected = [
            "/counts/ambiguous_peak",
            "/counts/outlier",
            "/211/peak_ratio",
            "/719/peak_ratio",
            "/719/status",
        ];
        let beside = ["/682/", "/683/", "/718/", "/754/"].map(|target| format!("{target}median_residual"));
        let mut changed = differences(&released, &on_cpu, "", true);
        let is_corrected = |change: &str| {
            corrected
                .into_iter()
                .chain(beside.iter().map(String::as_str))
                .any(|path| change.contains(path))
        };
        changed.retain(|change| preset != "precise" || !is_corrected(change));
        assert_eq!(changed, [""; 0]);

        // A rejected vector may rest on a near tie, which another engine breaks otherwise.
        let on_gpu = folder.json(&command.replace("--engine=cpu", "--engine=gpu"));
        assert_eq!(on_gpu["counts"]["ok"], released["counts"]["ok"], "{preset}");
        let pairs = released["vectors"]
            .as_array()
            .unwrap()
            .iter()
            .zip(on_gpu["vectors"].as_array().unwrap());
        for (old, new) in pairs.filter(|(old, _)| old["status"] == "ok") {
            for field in ["status", "dx", "dy", "lat", "lon", "temperature", "pressure"] {
                assert_eq!(
                    differences(&old[field], &new[field], field, true),
                    [""; 0],
                    "{preset}: {old}"
                );
            }
        }
    }
}

fn csv_rows(path: &Path) -> (Vec<String>, Value) {
    let mut reader = csv::Reader::from_path(path).unwrap();
    let names: Vec<String> = reader.headers().unwrap().iter().map(String::from).collect();
    let row = |record: csv::Result<csv::StringRecord>| -> Value {
        let record = record.unwrap();
        let cells = record
            .iter()
            .map(|cell| cell.parse::<f64>().map_or(cell.into(), Value::from));
        Value::Object(
            names
                .iter()
                .cloned()
                .zip(cells)
                .filter(|(name, _)| name != "command")
                .collect(),
        )
    };
    let rows = reader.records().map(row).collect();
    (names, rows)
}

fn netcdf_variables(path: &Path) -> Value {
    let file = netcdf_reader::NcFile::open(path).unwrap();
    let describe = |variable: &netcdf_reader::NcVariable| {
        let values = file.read_variable_as_f64(&variable.name).unwrap();
        let values: Value = values
            .iter()
            .map(|&value| serde_json::json!({ &variable.name: value }))
            .collect();
        let attributes = variable.attributes.iter();
        let texts = attributes.filter_map(|found| Some((found.name.clone(), found.value.as_string()?.into())));
        let about = serde_json::json!([variable.shape(), Value::Object(texts.collect()), values]);
        (variable.name.clone(), about)
    };
    Value::Object(file.root_group().unwrap().variables.iter().map(describe).collect())
}

#[test]
fn every_export_keeps_its_fields_and_numbers() {
    let folder = Folder::new();
    folder.run(&format!(
        "track {SMALL} --preset precise --engine gpu --json w.json --csv w.csv --geojson w.geojson --netcdf w.nc"
    ));
    assert_same_fields(&pinned_json("gpu.json"), &folder.read_json("w.json"));
    assert_same_values(
        &pinned_json("gpu.json")["vectors"],
        &folder.read_json("w.json")["vectors"],
    );
    assert_same_fields(&pinned_json("winds.geojson"), &folder.read_json("w.geojson"));
    assert_same_values(
        &pinned_json("winds.geojson")["features"],
        &folder.read_json("w.geojson")["features"],
    );
    // New statuses come after the released ones.
    let mut released = netcdf_variables(&pinned("winds.nc"));
    let meanings = &mut released["status"][1]["flag_meanings"];
    let today = netcdf_variables(&folder.path("w.nc"));
    let now = &today["status"][1]["flag_meanings"];
    let before = format!("{} aperture chance repeated_frame ", meanings.as_str().unwrap());
    assert!(now.as_str().unwrap().starts_with(&before));
    *meanings = now.clone();
    // The released words, "from that temperature alone", are untrue of a height by the intercept.
    released["pressure"][1]["long_name"] = "pressure assigned to the wind".into();
    assert_same_values(&released, &today);

    let ((old_names, old_rows), (names, rows)) = (csv_rows(&pinned("winds.csv")), csv_rows(&folder.path("w.csv")));
    assert!(names.starts_with(&old_names[..old_names.len() - 1]) && names.last() == old_names.last());
    assert_same_values(&old_rows, &rows);
}

#[test]
fn the_other_commands_keep_their_json_fields() {
    let folder = with_record();
    for (name, command) in [
        ("bench.json", format!("bench {SMALL} --schedule forum --seconds 1")),
        ("tune.json", format!("tune {SMALL} --sbox 8 --bbox 16 --seconds 1")),
        ("explain.json.gz", format!("explain {SMALL} --measure")),
        ("sweep.json", format!("sweep {SMALL} --sbox 16,24 --bbox 40")),
    ] {
        assert_same_fields(&pinned_json(name), &folder.json(&command));
    }
    assert_same_fields(&pinned_json("tuning.json"), &folder.read_json(".cache/tuning.json"));
    assert_same_values(&pinned_json("info.json"), &folder.json("info frames/0.pgm --at 3,4"));
}

#[test]
fn released_results_open_as_presets_as_references_and_as_finished_work() {
    let folder = with_record();
    for name in ["gpu.json", "winds.geojson", "batch/1.json"] {
        let used = folder.json(&format!("track frames --preset {name}"));
        assert_same_values(&pinned_json(name)["settings"], &used["settings"]);
    }
    for name in ["gpu.json", "winds.csv", "winds.geojson", "winds.nc"] {
        let (summary, _) = folder.run(&format!("track {SMALL} --preset precise --reference {name}"));
        assert!(summary.contains("Collocated: 25 of 25"), "{name}: {summary}");
    }
    let mut result = pinned_text("batch/1.json");
    // Work is redone by a later version, by design.
    result = result.replace("\"0.1.0\"", concat!("\"", env!("CARGO_PKG_VERSION"), "\""));
    folder.write("batch/1.json", result);
    let (_, said) = folder.run("batch frames --out batch --engine cpu --dt 300,600 --pixel-size 2000 --min-qi off");
    assert!(said.contains("0 written to batch, 1 skipped"), "{said}");
}

#[test]
fn a_released_benchmark_opens_whole() {
    let report = nephoscope::unstable::Report::load(&pinned("bench.json")).unwrap();
    assert_same_values(&pinned_json("bench.json"), &serde_json::to_value(report).unwrap());
    let (table, _) = with_record().run(&format!(
        "bench {SMALL} --schedule cpu --seconds 1 --baseline bench.json"
    ));
    assert!(
        table
            .lines()
            .any(|line| line.starts_with("The ratios are against") && line.contains("llvmpipe")),
        "{table}"
    );
}

#[test]
fn a_released_tuning_cache_still_gives_its_winner_and_survives_tuning() {
    let (folder, mut cache) = (Folder::new(), pinned_json("tuning.json"));
    let track = format!("track {SMALL} --sbox 8 --bbox 16 --engine gpu");
    // As if it had been tuned here, and had chosen something that tells it from the default.
    cache["winners"][0]["adapter"] = folder.json(&track)["adapter"].clone();
    cache["winners"][0]["schedule"]["residency"] = "upload".into();
    folder.write(".cache/tuning.json", cache.to_string());
    assert_same_values(&cache["winners"][0]["schedule"], &folder.json(&track)["schedule"]);

    folder.run(&format!("tune {SMALL} --sbox 12 --bbox 16 --seconds 0.5"));
    assert_same_values(&cache, &folder.read_json(".cache/tuning.json"));
}

#[test]
fn a_program_written_against_the_released_library_reports_the_same() {
    let report = program::report(&pinned(""), &Folder::new().path("result.json")).unwrap();
    let words = |text: &str| -> Value {
        let words = text.split(|letter: char| letter.is_whitespace() || "[](),".contains(letter));
        words
            .map(|word| word.parse::<f64>().map_or(word.into(), Value::from))
            .collect()
    };
    assert_same_values(&words(&pinned_text("program.txt")), &words(&report));
}
