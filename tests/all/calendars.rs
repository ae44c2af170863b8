//! Times in models' calendars, in forecasts, and in copies that GDAL made.

use crate::fixtures::NetCdf;
use crate::support::{Folder, drifting};
use serde_json::{Value, json};

const SIDE: usize = 60;
const DAY_S: f64 = 86_400.0;

/// Three files of one frame each, with whatever `timed` adds to the nth.
fn tracked(timed: impl Fn(NetCdf, f64) -> NetCdf) -> Value {
    tracked_with("coordinates=time", timed)
}

fn tracked_with(attributes: &str, timed: impl Fn(NetCdf, f64) -> NetCdf) -> Value {
    let folder = Folder::new();
    for time in 0..3 {
        let values = drifting([SIDE; 2], [3, 2], time);
        let file = NetCdf::default().variable("image", &[("y", SIDE), ("x", SIDE)], &values, attributes);
        folder.write(&format!("{time}.nc"), timed(file, time as f64).classic());
    }
    folder.json("track . --engine cpu")
}

fn first_time(result: &Value) -> &str {
    result["inputs"][0]["time"].as_str().unwrap()
}

#[test]
fn files_in_a_models_calendar_keep_their_true_intervals() {
    for (units, calendar, first, interval_s) in [
        ("days since 2024-02-27", "noleap", "2024-02-27", DAY_S),
        ("days since 20240227", "noleap", "2024-02-27", DAY_S),
        ("days since 2024-02-27Z", "noleap", "2024-02-27", DAY_S),
        ("days since 2024-02-27_00:00:00", "noleap", "2024-02-27", DAY_S),
        ("days since 2023-02-28", "all_leap", "2023-02-28", DAY_S),
        ("days since 2023-01-29", "360_day", "2023-01-29", DAY_S),
        ("days since 2023-02-28", "360_day", "2023-02-28", DAY_S),
        ("months since 2023-01-01", "360_day", "2023-01-01", 30.0 * DAY_S),
    ] {
        let attributes = format!("units={units}; calendar={calendar}");
        let result = tracked(|file, nth| file.variable("time", &[], &[nth], &attributes));
        assert_eq!(result["intervals_s"], json!([interval_s, interval_s]), "{attributes}");
        assert!(first_time(&result).starts_with(first), "{attributes}");
    }
}

#[test]
fn an_epoch_may_name_its_offset_from_utc() {
    let result = tracked(|file, nth| file.variable("time", &[], &[nth], "units=hours since 2024-07-01 08:00 UTC+8"));
    assert_eq!(first_time(&result), "2024-07-01T00:00:00Z");
    for (zone, is_doubted) in [("JST", true), ("UTC", false)] {
        let attributes = format!("units=hours since 2024-07-01; time_zone={zone}");
        let result = tracked(|file, nth| file.variable("time", &[], &[nth], &attributes));
        assert_eq!(result["warnings"].to_string().contains("taken for UTC"), is_doubted);
    }
}

#[test]
fn a_forecast_is_of_the_time_for_which_it_holds() {
    let run = "units=hours since 2024-07-01; standard_name=forecast_reference_time";
    for (name, period) in [
        ("step", "units=minutes"),
        ("lead", "units=minutes; standard_name=forecast_period"),
    ] {
        let result = tracked(|file, nth| {
            let file = file.variable("time", &[], &[nth], run);
            file.variable(name, &[], &[150.0 - 50.0 * nth], period)
        });
        assert_eq!(result["intervals_s"], json!([600.0, 600.0]), "{name}");
        assert_eq!(first_time(&result), "2024-07-01T02:30:00Z");
    }
    let unsaid = tracked(|file, nth| {
        let file = file.variable("time", &[], &[nth], "units=hours since 2024-07-01");
        file.variable("lead_time", &[], &[6.0], "units=hours")
    });
    assert!(unsaid["warnings"].to_string().contains("lead_time is not added"));
}

#[track_caller]
fn assert_from_noon_by_ten_minutes(result: &Value) {
    assert_eq!(first_time(result), "2024-07-01T12:00:00Z");
    assert_eq!(result["intervals_s"], json!([600.0, 600.0]));
}

#[test]
fn of_several_times_that_of_the_observation_is_taken() {
    let units = "units=minutes since 2024-07-01 12:00";
    for other in ["end_time", "creation_time", "processing_time", "init_time", "reftime"] {
        let with_other = |file: NetCdf, nth: f64| file.variable(other, &[], &[400.0 + 2.0 * nth], units);
        assert_from_noon_by_ten_minutes(&tracked_with(&format!("coordinates={other} obs_time"), |file, nth| {
            with_other(file, nth).variable("obs_time", &[], &[10.0 * nth], units)
        }));
        if other != "end_time" {
            assert_from_noon_by_ten_minutes(&tracked_with(&format!("coordinates={other}"), |file, nth| {
                with_other(file, nth).group("", &format!("time_coverage_start=2024-07-01T12:{nth}0Z"))
            }));
        }
    }
    assert_from_noon_by_ten_minutes(&tracked_with("", |file, nth| {
        file.variable("start_time", &[], &[10.0 * nth], units)
    }));
    assert_from_noon_by_ten_minutes(&tracked_with("coordinates=init_time lead_time", |file, nth| {
        let file = file.variable("init_time", &[], &[-720.0], units);
        file.variable("lead_time", &[], &[720.0 + 10.0 * nth], "units=minutes")
    }));
}

#[test]
fn a_scan_that_lost_its_first_lines_times_began_no_later() {
    for is_from_the_south in [false, true] {
        assert_from_noon_by_ten_minutes(&tracked_with("coordinates=acq_time", |file, nth| {
            let at = |line: usize| match line {
                ..20 if nth == 2.0 => f64::NAN,
                _ => 600.0 * nth + 3.5 * line as f64,
            };
            let mut lines = Vec::from_iter((0..SIDE).map(at));
            if is_from_the_south {
                lines.reverse();
            }
            file.variable(
                "acq_time",
                &[("y", SIDE)],
                &lines,
                "units=seconds since 2024-07-01 12:00",
            )
        }));
    }
}

#[test]
fn an_attribute_of_no_convention_gives_the_time_unless_it_is_that_of_writing() {
    for name in ["time", "datetime", "observation_time"] {
        let result = tracked(|file, nth| file.group("", &format!("{name}=2024-07-01T12:{nth}0:00")));
        assert_from_noon_by_ten_minutes(&result);
        assert!(result["warnings"].to_string().contains("--ignore-times"));
    }
    let of_product = tracked_with("coordinates=product_time", |file, nth| {
        file.variable(
            "product_time",
            &[],
            &[10.0 * nth],
            "units=minutes since 2024-07-01 12:00",
        )
    });
    assert_from_noon_by_ten_minutes(&of_product);
    assert!(of_product["warnings"].to_string().contains("--ignore-times"));
    let written = tracked(|file, nth| file.group("", &format!("timestamp=2024-07-01T12:00:0{nth}")));
    assert!(written["intervals_s"].is_null() && written["warnings"].to_string().contains("times of writing"));
}

#[test]
fn a_tiff_that_gdal_copied_from_netcdf_keeps_its_time() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::Gray8>(4, 4).unwrap();
    let items = r#"<GDALMetadata><Item name="NETCDF_DIM_time_VALUES">90</Item>
        <Item name="time#units">minutes since 2024-07-01</Item></GDALMetadata>"#;
    let metadata = tiff::tags::Tag::Unknown(42_112);
    image.encoder().write_tag(metadata, items).unwrap();
    image.write_data(&[0; 16]).unwrap();
    let folder = Folder::new();
    folder.write("a.tif", bytes.into_inner());
    assert_eq!(folder.json("info a.tif")["start"], "2024-07-01T01:30:00Z");
}

/// One file of three frames that is stored backwards, with whatever `timed` adds.
fn backward_stack(timed: impl Fn(NetCdf) -> NetCdf) -> Value {
    let values = [2, 1, 0].map(|time| drifting([SIDE; 2], [3, 2], time)).concat();
    let file = NetCdf::default().variable("image", &[("time", 3), ("y", SIDE), ("x", SIDE)], &values, "");
    let folder = Folder::new();
    folder.write("stack.nc", timed(file).hdf5());
    folder.json("track stack.nc --engine cpu")
}

#[test]
fn times_are_read_as_arm_cdo_and_xarray_write_them() {
    let texts = ["2024-07-01T18:00:00", "2024-07-01T12:00:00", "2024-07-01T06:00:00"];
    for result in [
        backward_stack(|file| file.axis("time", 3, (18.0, -6.0), "units=hours since 2024-07-01 00:00:00 0:00")),
        backward_stack(|file| file.axis("time", 3, (20_240_701.75, -0.25), "units=day as %Y%m%d.%f")),
        backward_stack(|file| file.texts("time", "time", &texts)),
        backward_stack(|file| file.texts("timestamp", "time", &texts)),
    ] {
        assert_eq!(first_time(&result), "2024-07-01T06:00:00Z");
        assert_eq!(result["intervals_s"], json!([21_600.0, 21_600.0]));
    }
}

#[test]
fn a_falling_coordinate_that_gives_no_dates_is_told() {
    let result = backward_stack(|file| file.axis("time", 3, (20.0, -10.0), "units=minutes"));
    assert!(result["warnings"].to_string().contains("may reverse the motion"));
}

#[test]
fn a_clock_with_other_marks_is_no_time_zone() {
    let with_texts = |layout: &str| {
        let texts = ["25", "15", "05"].map(|minutes| layout.replace("MM", minutes));
        backward_stack(|file| file.texts("time", "time", &texts.each_ref().map(String::as_str)))
    };
    for layout in [
        "2024-07-01_12-MM-30",
        "2024-07-01 12.MM.30",
        "2024/07/01 12_MM_30",
        "2024-07-01T14-MM-30+02:00",
        "2024070112MM30",
        "20240701-12MM30",
        "2024.07.01_12.MM.30",
    ] {
        assert_eq!(first_time(&with_texts(layout)), "2024-07-01T12:05:30Z", "{layout}");
    }
    for ambiguous in ["2024-07-01 12-MM", "2024-07-01 12.MM", "01-07-24 12:MM", "24070112MM00"] {
        let warnings = with_texts(ambiguous)["warnings"].to_string();
        assert!(warnings.contains("so none is used"), "{ambiguous}: {warnings}");
    }
}

#[test]
fn falling_times_beside_a_count_of_frames_are_told() {
    let values = [2, 1, 0].map(|time| drifting([SIDE; 2], [3, 2], time)).concat();
    let file = NetCdf::default()
        .variable("time", &[("frame", 3)], &[20.0, 10.0, 0.0], "units=minutes")
        .variable("image", &[("frame", 3), ("y", SIDE), ("x", SIDE)], &values, "");
    let folder = Folder::new();
    folder.write("stack.nc", file.classic());
    folder.fails(
        0,
        "track stack.nc --engine cpu",
        &["time falls", "may reverse the motion"],
    );
}

#[test]
fn times_in_words_serve_where_numbers_are_coarse_or_absent() {
    let texts = ["2024-07-01_12:20:10", "2024-07-01_12:10:10", "2024-07-01_12:00:10"];
    let coarse = backward_stack(|file| {
        let minutes = [20.0, 10.0, 0.0].map(|late: f32| 23_930_640.0 + late);
        (file.variable("XTIME", &[("time", 3)], &minutes, "units=minutes since 1979-01-01"))
            .texts("Times", "time", &texts)
    });
    assert_eq!(first_time(&coarse), "2024-07-01T12:00:10Z");

    let folder = Folder::new();
    let file = NetCdf::default().variable(
        "image",
        &[("y", SIDE), ("x", SIDE)],
        &drifting([SIDE; 2], [0; 2], 0),
        "",
    );
    let file = file.axis("one", 1, (0.0, 1.0), "");
    folder.write("one.nc", file.texts("Times", "one", &texts[2..]).hdf5());
    assert_eq!(folder.json("info one.nc")["start"], "2024-07-01T12:00:10Z");
}
