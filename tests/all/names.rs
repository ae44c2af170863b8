//! Sequences whose names must say what their files do not.

use crate::fixtures::{NetCdf, lat_lon_frame, npy};
use crate::support::{Folder, accepted_values, assert_near, drifting, median};
use jiff::{ToSpan, civil};

const SIZE: [usize; 2] = [96, 84];

fn with_untimed(times: &[isize], name: impl Fn(isize) -> String) -> Folder {
    let folder = Folder::new();
    for &time in times {
        folder.write(
            &format!("in/{}.npy", name(time)),
            npy(SIZE, &drifting(SIZE, [3, -2], time)),
        );
    }
    folder
}

/// Among nine frames, of which the sixth is absent.
#[track_caller]
fn assert_has_one_gap(name: impl Fn(isize) -> String) {
    let (_, said) = with_untimed(&[0, 1, 2, 3, 4, 6, 7, 8], &name).run("batch in --engine cpu --out out");
    let is_right = said.matches("spans a gap").count() == 2 && said.contains("4 written");
    assert!(is_right, "{}: {said}", name(0));
}

#[test]
fn a_scan_that_is_absent_is_a_gap_whatever_else_the_names_hold() {
    fn clock(time: isize) -> String {
        let minutes = 11 * 60 + 30 + 10 * time;
        format!("{:02}{:02}", minutes / 60, minutes % 60)
    }
    let namings: [fn(isize) -> String; 3] = [
        |time| {
            format!(
                "G16_s2024197{0}20{1}_e2024197{0}513_c2024197{0}587",
                clock(time),
                4 + time % 3
            )
        },
        |time| format!("MSG3-20240305{}43.{}000000Z", clock(time), 254 + 37 * time % 100),
        |time| format!("frame{:03}_20240305_{}", time - isize::from(time > 5), clock(time)),
    ];
    for name in namings {
        assert_has_one_gap(name);
    }
    let by_five_minutes = |time: isize| format!("ir_{}", [1241, 1246, 1251, 1256, 1301, 1306, 1311][time as usize]);
    with_untimed(&[0, 1, 2, 4, 5, 6], by_five_minutes).fails(
        0,
        "batch in --engine cpu --out out",
        &["2 written", "ir_1301.npy spans a gap"],
    );
    with_untimed(&[0, 1, 3, 5], |time| format!("f{time}")).fails(
        0,
        "batch in --out out",
        &["every triplet spans a gap"],
    );
}

#[test]
fn names_with_fractions_are_ordered_by_value() {
    let in_seconds = |time: isize| format!("t{}", 0.25 * time as f64);
    let folder = with_untimed(&[0, 1, 2, 3, 4, 5, 7, 8, 9], in_seconds);
    folder.fails(
        0,
        "batch in --engine cpu --out out",
        &["5 written", "t1.25.npy spans a gap"],
    );
    assert_eq!(folder.read_json("out/t0.5.json")["inputs"][0]["name"], "t0.25.npy");

    let counted = with_untimed(&[8, 9, 10], |time| format!("run1.{time}"));
    assert_eq!(counted.json("track in")["inputs"][2]["name"], "run1.10.npy");
}

#[test]
fn the_order_of_a_shells_pattern_is_doubted() {
    let folder = with_untimed(&[8, 9, 10], |time| format!("f{time}"));
    folder.fails(0, "track in/* --engine cpu", &["f10.npy comes before f8.npy"]);
    for meant in ["in", "in/f10.npy in/f9.npy in/f8.npy"] {
        let (_, said) = folder.run(&format!("track {meant} --engine cpu"));
        assert!(!said.contains("comes before"), "{said}");
    }
}

#[test]
fn a_dash_is_a_minus_sign_beside_names_that_lack_it() {
    for name in [
        |time| format!("t{}", 15 * time - 30),
        |time| format!("ir{:+03}min", 15 * time - 15),
    ] {
        let folder = with_untimed(&[0, 1, 2], name);
        assert_near(
            median(accepted_values(&folder.json("track in --engine cpu"), "dx")),
            3.0,
            0.1,
        );
    }
    let pair = with_untimed(&[0, 1], |time| format!("t{}", 15 * time - 15));
    pair.fails(
        0,
        "track in/t0.npy in/t-15.npy --engine cpu",
        &["t0.npy comes before t-15.npy"],
    );
}

#[test]
fn exposures_that_sort_apart_are_not_paired_in_silence() {
    let batch = "batch in --pairs --engine cpu --out out";
    let letter_first = with_untimed(&[0, 1, 2, 3], |time| {
        format!("{}{}", ["A", "B"][time as usize % 2], time / 2)
    });
    letter_first.fails(0, batch, &["A0.npy is paired with A1.npy, and not with B0.npy"]);
    let letter_last = with_untimed(&[0, 1, 2, 3], |time| {
        format!("{}{}", time / 2, ["a", "b"][time as usize % 2])
    });
    assert!(!letter_last.run(batch).1.contains("is paired with"));
}

#[test]
fn a_pair_that_is_numbered_apart_is_refused() {
    let numbered = |time: isize| format!("im_{time:04}");
    let (broken, batch) = (
        with_untimed(&[0, 1, 2, 4, 5, 6], numbered),
        "batch in --pairs --engine cpu --out out",
    );
    broken.fails(1, batch, &["im_0002.npy and im_0004.npy", "missing"]);
    broken.run(&format!("{batch} --ignore-times"));
    with_untimed(&[0, 1, 4, 5, 10, 11], numbered).fails(0, batch, &["3 written"]);
}

#[test]
fn dates_and_clocks_are_followed_past_the_end_of_a_day_a_month_and_a_year() {
    let by_minutes = (civil::date(2022, 12, 31).at(23, 30, 0, 0), 10.minutes());
    let past_noon = (civil::date(2022, 12, 11).at(11, 20, 0, 0), 20.minutes());
    let by_days = (civil::date(2023, 1, 29).at(0, 0, 0, 0), 1.day());
    let by_months = (civil::date(2022, 10, 1).at(0, 0, 0, 0), 1.month());
    for (layout, (first, step)) in [
        ("3DIMG_%d%b%Y_%H%M_L1B", by_minutes),
        ("%d-%m-%Y_%H%M", by_minutes),
        ("%m%d%Y%H%M", by_minutes),
        ("%Y-%m-%d_%H%M", by_minutes),
        ("%H%M_%Y-%m-%d", by_minutes),
        ("%HZ%d%b%Y", (civil::date(2023, 1, 31).at(21, 0, 0, 0), 1.hour())),
        ("ir_%H%M", by_minutes),
        ("%H%M%S", by_minutes),
        ("%B %-d, %Y", by_days),
        ("radar%d%b", by_days),
        ("radar%d%b_%H%M", by_minutes),
        ("%d%b%y_%H%M", by_minutes),
        ("%d.%m.%Y", by_days),
        ("%d%m%y", by_days),
        ("ir%m%d%y_%H%M", by_minutes),
        ("%y%m%d_%H%M%S", by_minutes),
        ("%Y%m%d%H%M", (civil::date(2016, 12, 29).at(0, 0, 0, 0), 12.hours())),
        ("%d%b%Y_%I%M%p", past_noon),
        ("%d%b%Y_%I%M%p", by_minutes),
        ("%Y-%m-%d_%I-%M-%S_%p", past_noon),
        ("Screenshot %Y-%m-%d at %-I.%M.%S\u{202F}%p", past_noon),
        ("%Y%m%d%I%M%P", past_noon),
        ("%Y-%m-%d_%I%p", (civil::date(2023, 1, 1).at(21, 0, 0, 0), 1.hour())),
        ("%H.%M_%d.%m.%Y", by_minutes),
        ("%m%d_%H%M", by_minutes),
        ("ir_%d-%m_%H%M", by_minutes),
        ("%m%d%H%M", by_minutes),
        ("%d%m", by_days),
        ("%Y_%b", by_months),
        ("%Y%m", by_months),
    ] {
        let name = |time: isize| (first + step * time as i64).strftime(layout).to_string();
        let folder = with_untimed(&[0, 1, 2, 3, 4, 6, 7], name);
        let (_, said) = folder.run("batch in --engine cpu --out out");
        assert!(
            said.matches("spans a gap").count() == 2 && said.contains("3 written"),
            "{layout}: {said}"
        );
        for result in folder.list("out") {
            let moved = accepted_values(&folder.read_json(&format!("out/{result}")), "dx");
            assert_near(median(moved), 3.0, 0.1);
        }
    }
    let pair = with_untimed(&[0, 1], |time| ["31JAN2023", "01FEB2023"][time as usize].into());
    pair.fails(
        0,
        "track in/* --engine cpu",
        &["01FEB2023.npy comes before 31JAN2023.npy"],
    );
}

#[test]
fn counts_are_not_taken_for_dates_or_clocks() {
    for names in [
        ["f0000", "f1000", "f2000"],
        ["0001_20230130", "0002_20230131", "0003_20230201"],
        ["110300", "120200", "130100"],
        ["01_02", "02_01", "02_02"],
        ["mark_9", "mark_10", "mark_11"],
        ["01_12_1990", "02_01_2000", "03_01_2010"],
    ] {
        let result = with_untimed(&[0, 1, 2], |time| names[time as usize].into()).json("track in --engine cpu");
        assert_near(median(accepted_values(&result, "dx")), 3.0, 0.1);
    }
}

#[test]
fn a_dash_that_may_be_a_sign_in_every_name_is_doubted() {
    let doubts = |name: fn(isize) -> String| {
        let (_, errors) = with_untimed(&[0, 1, 2], name).run("track in --engine cpu");
        errors.contains("if the dash is a minus sign")
    };
    assert!(doubts(|time| format!("ir_-{}min", 30 - 10 * time)) && doubts(|time| format!("t-{}", 20 - 10 * time)));
    assert!(!doubts(|time| format!("sat-{time}")));
}

#[test]
fn clocks_pass_an_hour_or_midnight_however_they_are_parted() {
    fn clock(time: isize, layout: &str) -> String {
        let start = civil::date(2024, 7, 1).at(23, 30, 0, 0);
        (start + (10 * time as i64).minutes()).strftime(layout).to_string()
    }
    let jittered = |layout: &str, time: isize| format!("{}{:03}", clock(time, layout), 447 * (time + 1) % 1000);
    let namings: [&dyn Fn(isize) -> String; 7] = [
        &|time| clock(time, "cam1_%H-%M-%S"),
        &|time| clock(time, "ir_%H_%M"),
        &|time| clock(time, "ir %H:%M"),
        &|time| clock(time, "cam_01_%Hh%M"),
        &|time| jittered("%Y%m%d_%H%M%S_", time),
        &|time| jittered("cam2_%Y-%m-%d_%H-%M-%S.", time),
        &|time| jittered("ir%Y%m%d%H%M%S", time),
    ];
    for name in namings {
        let pair = with_untimed(&[2, 3], name).json("track in --engine cpu");
        assert_near(median(accepted_values(&pair, "dx")), 3.0, 0.1);
        assert_has_one_gap(name);
    }
}

#[test]
fn a_gap_is_found_along_a_coordinate_with_no_dates_and_among_files_of_one_time() {
    let (folder, times) = (Folder::new(), [0, 1, 2, 4, 5, 6]);
    let frames = times.map(|time| drifting(SIZE, [3, -2], time));
    let stack = NetCdf::default()
        .variable(
            "time",
            &[("time", 6)],
            &times.map(|time| 600.0 * time as f64),
            "units=s",
        )
        .variable(
            "bt",
            &[("time", 6), ("y", SIZE[1]), ("x", SIZE[0])],
            &frames.concat(),
            "",
        );
    folder.write("stack.nc", stack.classic());
    for (time, frame) in times.iter().zip(&frames) {
        folder.write(&format!("in/f{time}.nc"), lat_lon_frame(SIZE, frame, 0.0, false));
    }
    for input in ["stack.nc", "in"] {
        let batch = format!("batch {input} --dt 600 --engine cpu --out of_{input}");
        folder.fails(0, &batch, &["2 written", "spans a gap"]);
        folder.fails(0, &(batch + "_summed --ensemble"), &["2 triplets span a gap"]);
    }
    folder.fails(1, "batch stack.nc --pairs --out pairs", &["a frame is missing"]);
}

#[test]
fn hours_days_and_weeks_have_a_gap_only_where_one_is_absent() {
    fn dated(time: isize, hours: i64, layout: &str) -> String {
        let start = civil::date(2022, 12, 31).at(0, 0, 0, 0) + (24 - 3 * hours).hours();
        (start + (hours * time as i64).hours()).strftime(layout).to_string()
    }
    let namings: [fn(isize) -> String; 7] = [
        |time| dated(time, 1, "era5_%Y%m%d%H"),
        |time| dated(time, 12, "%Y-%m-%d_%H"),
        |time| dated(time, 3, "%Y%m%d_%Hz"),
        |time| dated(time, 24, "A%Y%j"),
        |time| dated(time, 24, "%Y%m%d0000"),
        |time| dated(time, 7 * 24, "sst_%Y%m%d"),
        |time| format!("radar_{}", 1_686_735_000_000 + 600_000 * time),
    ];
    for name in namings {
        assert_has_one_gap(name);
    }
}

#[test]
fn names_that_cannot_tell_a_gap_say_so_and_name_a_stray() {
    let name = |time: isize| {
        if time == 4 {
            "latest".into()
        } else {
            format!("radar_12{time}0")
        }
    };
    let folder = with_untimed(&[0, 1, 2, 3, 4], name);
    for command in ["trace in --at 40,40", "batch in --out out"] {
        folder.fails(
            0,
            command,
            &["a missing frame cannot be told", "latest.npy is not named like"],
        );
    }
    let three = with_untimed(&[0, 1, 3], |time| format!("f{time}"));
    assert!(three.run("trace in --at 40,40 --engine cpu").0.contains("1 gap"));
}
