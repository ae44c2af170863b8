//! The user's own kernel.

use crate::support::{Folder, number};
use serde_json::Value;

const SMALL: &str = "--scene headline --scene-size 64 --sbox 8 --bbox 16";

/// Writes the template, with one piece of its text replaced.
pub fn write_kernel(folder: &Folder, name: &str, [old, new]: [&str; 2]) -> String {
    let template = folder.run("explain --kernel-template").0;
    assert!(template.contains(old), "{old}");
    let text = template.replacen(old, new, 1);
    folder.write(name, &text);
    text
}

pub const AS_IT_IS: [&str; 2] = ["", ""];
pub const WRONG: [&str; 2] = ["covariance += ", "covariance -= "];
pub const BROKEN: [&str; 2] = ["var squares = 0.0;", "var squares = nonsense;"];

#[test]
fn the_template_tracks_as_the_built_in_kernels_do_and_its_constants_are_swept_and_tuned() {
    let folder = Folder::with_frames(3);
    // As Windows PowerShell saves it.
    let text = write_kernel(&folder, "mine.wgsl", AS_IT_IS).replace('\n', "\r\n");
    folder.write(
        "mine.wgsl",
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let track = |words: &str| folder.json(&format!("track 0.npy 1.npy 2.npy --preset forum {words}"));
    let (own, built_in) = (
        track("--kernel mine.wgsl --define STAGED=true"),
        track("--engine reference"),
    );
    assert!(
        own["engine"] == "gpu"
            && own["schedule"]["mapping"] == "user"
            && own["command"].as_str().unwrap().contains("mine.wgsl")
    );
    let motions = |result: &Value| -> Vec<_> {
        result["vectors"]
            .as_array()
            .unwrap()
            .iter()
            .map(|vector| ["status", "dx", "dy"].map(|field| vector[field].clone()))
            .collect()
    };
    assert_eq!(motions(&own), motions(&built_in));

    let (table, _) = folder.run(&format!("bench {SMALL} --schedule cpu --kernel mine.wgsl --vary STAGED=false,true --vector-length 64 --seconds 1 --json .b.json"));
    assert!(table.contains("bounds and loop checks, in short slices"), "{table}");
    let rows = folder.read_json(".b.json")["schedules"].as_array().unwrap().clone();
    assert_eq!(
        rows.iter().map(|row| &row["name"]).collect::<Vec<_>>(),
        ["cpu", "mine STAGED=false", "mine STAGED=true"]
    );
    assert!(
        rows[1..]
            .iter()
            .all(|row| row["verified"] == true && row["same_as"].is_null() && row["kernels"][2]["lanes"] == 64)
    );

    let tuned = folder.json(&format!(
        "tune {SMALL} --kernel mine.wgsl --vector-length 32 --seconds 1"
    ));
    assert!(
        tuned["schedules"][1]["define"] == "STAGED=true"
            && tuned["remembered"] == false
            && number(&tuned["median_ms"]) > 0.0,
        "{tuned}"
    );
    folder.fails(
        2,
        &format!("track {SMALL} --kernel mine.wgsl --define TILE=2"),
        &["no constant named TILE; it has STAGED"],
    );
    folder.fails(
        2,
        &format!("track {SMALL} --kernel mine.wgsl --define 'STAGED=true;fn'"),
        &["cannot be true;fn"],
    );
}

#[test]
fn a_faulty_kernel_is_a_row_that_says_where_and_harms_no_other() {
    let folder = Folder::new();
    let broken = write_kernel(&folder, "broken.wgsl", BROKEN);
    let (line, text) = broken
        .lines()
        .enumerate()
        .find(|(_, line)| line.contains("nonsense"))
        .unwrap();
    let place = format!("broken.wgsl:{}:{}: ", line + 1, text.find("nonsense").unwrap() + 1);
    let faults = [
        ("broken", BROKEN, "refused", place.as_str()),
        ("wrong", WRONG, "first_difference", "and float64 gives"),
        (
            "silent",
            ["        store_score(box, offset", "        // (box, offset"],
            "first_difference",
            "stored nothing",
        ),
        (
            "first",
            ["target_of(workgroup.x)", "target_of(0u)"],
            "first_difference",
            "stored nothing",
        ),
        (
            "endless",
            ["offset += LANES", "offset += 0u"],
            "refused",
            "ran too long",
        ),
        (
            "wild",
            ["let dx = offset % SPAN;", "let dx = offset * 400000u;"],
            "first_difference",
            "offset",
        ),
        (
            "greedy",
            ["select(1u, BOX * BOX, STAGED)", "1000000"],
            "refused",
            "workgroup memory",
        ),
        (
            "bound",
            [
                "const STAGED",
                "@group(0) @binding(9) var<storage> own: array<f32>;\nconst STAGED",
            ],
            "refused",
            "buffers of its own",
        ),
        ("unnamed", ["fn main", "fn other"], "refused", "no `@compute fn main`"),
    ];
    faults
        .iter()
        .for_each(|(name, change, ..)| _ = write_kernel(&folder, &format!("{name}.wgsl"), *change));
    write_kernel(&folder, "good.wgsl", AS_IT_IS);
    let flags: String = faults
        .iter()
        .map(|fault| format!(" --kernel {}.wgsl", fault.0))
        .collect();
    folder.fails(
        1,
        &format!("bench {SMALL} --schedule forum{flags} --kernel good.wgsl --seconds 1 --json b.json"),
        &["wrong disagrees"],
    );
    let report = folder.read_json("b.json");
    for (place, (name, _, field, phrase)) in faults.iter().enumerate() {
        let row = &report["schedules"][place + 1];
        assert!(
            row["name"] == *name && row["verified"] == false && row["median_ms"].is_null(),
            "{row}"
        );
        assert!(row[field].as_str().is_some_and(|text| text.contains(phrase)), "{row}");
    }
    assert!(report["schedules"][0]["verified"] == true && report["schedules"][10]["verified"] == true);

    folder.fails(
        1,
        &format!("track {SMALL} --kernel wrong.wgsl --json out.json"),
        &["wrong.wgsl: its scores are wrong"],
    );
    folder.fails(1, &format!("track {SMALL} --kernel broken.wgsl"), &[&place]);
    folder.fails(1, &format!("track {SMALL} --kernel absent.wgsl"), &["absent.wgsl"]);
    assert!(!folder.path("out.json").exists());
}

#[test]
fn a_kernel_that_is_wrong_only_beyond_the_pattern_is_caught_on_the_frames() {
    let folder = Folder::new();
    write_kernel(
        &folder,
        "late.wgsl",
        [
            "covariance * scale,",
            "covariance * scale * select(1.0, 0.9, workgroup.x > 20u),",
        ],
    );
    folder.fails(
        1,
        &format!("track {SMALL} --kernel late.wgsl"),
        &["its scores are wrong", "target centred on"],
    );
}
