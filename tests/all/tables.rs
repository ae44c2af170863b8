//! Tables of winds and temperatures, as people write them.

use crate::fixtures::lat_lon_frame;
use crate::support::{Folder, accepted_values, assert_near, drifting, number};

fn with_winds() -> Folder {
    let folder = Folder::new();
    for time in 0..3 {
        folder.write(
            &format!("in/{time}.nc"),
            lat_lon_frame([96, 84], &drifting([96, 84], [3, -2], time), 10.0 * time as f64, false),
        );
    }
    folder
}

#[test]
fn reference_winds_honour_units_and_fills_and_lose_no_row_in_silence() {
    let folder = with_winds();
    let result = folder.json("track in");
    let vector = result["vectors"]
        .as_array()
        .unwrap()
        .iter()
        .find(|vector| vector["status"] == "ok")
        .unwrap();
    let [lat, lon, speed, direction] = ["lat", "lon", "speed", "direction"].map(|field| number(&vector[field]));
    let compared = |table: String| {
        folder.write("winds.csv", table);
        let (_, errors) = folder.run("track in --reference winds.csv --json result.json");
        (folder.read_json("result.json")["validation"].take(), errors)
    };

    let (knots, kilometres) = (speed * 3600.0 / 1852.0, speed * 3.6);
    for (table, is_row_left_out) in [
        (
            format!("lat,lon,speed,direction\n{lat},{lon},{speed},{direction}\n"),
            false,
        ),
        (
            format!("lat,lon,speed (kt),direction\n{lat},{lon},{knots},{direction}\n"),
            false,
        ),
        (
            format!("lat,lon,speed [km/h],direction [deg]\n{lat},{lon},{kilometres},{direction}\n"),
            false,
        ),
        (
            format!("lat,lon,speed,direction\ndeg,deg,knots,deg\n{lat},{lon},{knots},{direction}\n"),
            false,
        ),
        (
            format!(",lat,lon,wspd,wdir\n0,{lat},{lon},{speed},{direction}\n"),
            false,
        ),
        (
            format!("lat,lon,WSPD,WDIR\n{lat},{lon},{speed},{direction}\n{lat},{lon},99.0,10\n"),
            true,
        ),
        (
            format!("name,lat,lon,speed,direction\n#1,{lat},{lon},{speed},{direction}\n"),
            false,
        ),
        (
            format!("lat,lon,speed,direction\n{lat},{lon},{speed},{direction}\n{lat},{lon},-9999,10\n"),
            true,
        ),
        (
            format!("lat,lon,speed,direction\n{lat},{lon},{speed},{direction}\n{lat},{lon},5,999\n"),
            true,
        ),
        (
            format!("lat,lon,speed,direction\n{lat},{lon},{speed},{direction}\n{lat},{lon},n/a,10\n"),
            true,
        ),
    ] {
        let (validation, errors) = compared(table.clone());
        assert_near(number(&validation["rms_vector_difference"]), 0.0, 1e-4);
        assert_eq!(validation["count"], 1, "{table}");
        assert_eq!(errors.contains("winds.csv"), is_row_left_out, "{table}{errors}");
    }
    folder.write("winds.csv", "name,lat,lon,u,v\n\"a,1,2,3,4\nb,1,2,3,4\n");
    folder.fails(1, "track in --reference winds.csv", &["winds.csv", "quote"]);
    folder.write("winds.csv", "lat,lon,speed (furlongs),direction\n1,2,3,4\n");
    folder.fails(1, "track in --reference winds.csv", &["winds.csv", "furlongs"]);
    folder.fails(
        1,
        "track in --reference in/0.nc --ignore-times --profile in/0.nc",
        &["0.nc", "not a text file"],
    );
}

#[test]
fn a_profile_honours_its_units() {
    let folder = with_winds();
    let pressure = |table: &str| {
        folder.write("air.csv", table);
        accepted_values(&folder.json("track in --profile air.csv"), "pressure")[0]
    };
    let expected = pressure("pressure,temperature\n1000,293.15\n500,253.15\n200,213.15\n");
    assert_near(
        pressure("pressure (kPa),temperature (C)\n100,20\n70,-9999\n50,-20\n20,-60\n"),
        expected,
        0.01,
    );
    assert_near(
        pressure("pressure [Pa],temperature [K]\n100000,293.15\n50000,253.15\n20000,213.15\n"),
        expected,
        0.01,
    );
    assert_near(pressure("PRES,TMPC\n1000,20\n500,-20\n200,-60\n"), expected, 0.01);
    let ascent = "time,air_pressure,air_temperature\n0,1000,293.15\n9,500,253.15\n20,200,213.15\n";
    assert_near(pressure(ascent), expected, 0.01);
    folder.write(
        "air.csv",
        "time,p,t\n0Z,1000,293\n0Z,500,253\n12Z,850,270\n12Z,400,230\n",
    );
    folder.fails(1, "track in --profile air.csv", &["air.csv", "another time"]);
    folder.write("air.csv", "pressure,temperature\n100,288\n85,278\n50,253\n");
    folder.fails(1, "track in --profile air.csv", &["air.csv", "kPa"]);
}

#[test]
fn a_reference_is_not_paired_across_times_or_heights_in_silence() {
    let folder = with_winds();
    let result = folder.json("track in --engine cpu");
    let [lat, lon] = ["lat", "lon"].map(|field| accepted_values(&result, field)[0]);
    let time: jiff::Timestamp = result["inputs"][1]["time"].as_str().unwrap().parse().unwrap();
    let track_with = |headings: &str, cells: &str| {
        folder.write(
            "winds/a.csv",
            format!("lat,lon,u,v,{headings}\n{lat},{lon},5,5,{cells}\n"),
        );
        "track in --engine cpu --reference winds --json result.json"
    };
    for (headings, layout) in [
        ("time", "%Y/%m/%d %H:%M"),
        ("time", "%d.%m.%Y %H:%M"),
        ("time", "%Y%m%d%H%M"),
        ("time", "%s"),
        ("time", "%s.0"),
        ("", "%Y-%m-%d %H:%M:%S"),
        ("date,time", "%Y-%m-%d,%H:%M"),
        ("date,hour", "%Y%m%d,%H"),
        ("year,month,day,hour,minute", "%Y,%-m,%-d,%-H,%-M"),
    ] {
        for (hours, count) in [(0, 1), (9, 0)] {
            let cells = (time + jiff::SignedDuration::from_hours(hours)).strftime(layout);
            let (_, said) = folder.run(track_with(headings, &cells.to_string()));
            let validation = &folder.read_json("result.json")["validation"];
            assert!(
                validation["count"] == count && !said.contains("not dates"),
                "{layout}: {said}"
            );
        }
    }
    folder.fails(0, track_with("time", "01/02/2023 03:00"), &["01/02/2023", "not dates"]);
    folder.fails(0, track_with("time (JST)", "2023-01-02 03:00"), &["(JST)", "UTC"]);
    folder.fails(
        0,
        track_with("dtg,level", "2023010203,850"),
        &["named time", "named pressure", "dtg, level"],
    );
    folder.fails(1, track_with("pressure", "95000"), &["line 2", "pressure (Pa)"]);
}

#[test]
fn a_column_of_units_is_honoured_and_what_is_half_said_is_doubted() {
    let folder = with_winds();
    let result = folder.json("track in --engine cpu");
    let [lat, lon, speed, direction] =
        ["lat", "lon", "speed", "direction"].map(|field| accepted_values(&result, field)[0]);
    let track_with = |headings: &str, rows: &[&str]| {
        let rows = String::from_iter(rows.iter().map(|cells| format!("{lat},{lon},{cells}\n")));
        folder.write("winds.csv", format!("lat,lon,{headings}\n{rows}"));
        "track in --engine cpu --reference winds.csv --json result.json"
    };
    let in_knots = format!("{direction},{},kt", speed * 3600.0 / 1852.0);
    let in_kilometres = format!("{direction},{},km/h", speed * 3.6);
    for heading in ["speed_units", "units", "wind_speed_unit", "unit_speed", "spd_units"] {
        folder.run(track_with(
            &format!("direction,speed,{heading}"),
            &[&in_knots, &in_kilometres],
        ));
        let validation = &folder.read_json("result.json")["validation"];
        assert_near(number(&validation["rms_vector_difference"]), 0.0, 1e-4);
    }
    let unknown = track_with("direction,speed,speed_units", &["10,10,furlongs"]);
    folder.fails(1, unknown, &["line 2", "furlongs"]);
    folder.fails(
        1,
        track_with("direction,speed (узлы)", &["10,10"]),
        &["узлы", "not known"],
    );
    folder.fails(0, track_with("u (kt),v", &["5,5"]), &["only one of u and v"]);
    let one_without = track_with("u,v,pressure", &["5,5,500", "5,5,"]);
    folder.fails(0, one_without, &["given no pressure (line 3)", "not paired"]);

    let filled = track_with("u (cm/s),v (cm/s)", &["500,500", "-9999,-9999"]);
    folder.fails(0, filled, &["left out (line 3)"]);
    let in_japan = track_with("u,v,time,timezone", &["5,5,2024-01-01 00:10,+09:00"]);
    folder.fails(0, in_japan, &["marked +09:00", "UTC"]);
    let forecasts = [
        "5,5,2024-01-01 00:10,2024-01-01 00:10",
        "5,5,2024-01-01 00:10,2024-01-02 00:10",
    ];
    for (row, count) in forecasts.into_iter().zip([1, 0]) {
        folder.run(track_with("u,v,time,valid_time", &[row]));
        assert_eq!(folder.read_json("result.json")["validation"]["count"], count);
    }

    folder.fails(0, track_with("u,v,month", &["5,5,7"]), &["not dates"]);
    let (_, said) = folder.run(track_with("u,v,time (s)", &["5,5,1704067800"]));
    assert!(!said.contains("winds.csv"), "{said}");
}

#[test]
fn the_headings_of_archives_are_known_and_those_that_are_not_are_named() {
    let folder = with_winds();
    let result = folder.json("track in --engine cpu");
    let [lat, lon, u, v, speed, from] =
        ["lat", "lon", "u", "v", "speed", "direction"].map(|field| accepted_values(&result, field)[0]);
    let [u_kt, v_kt, speed_kt] = [u, v, speed].map(|metres| metres * 3600.0 / 1852.0);
    let track_with = |headings: &str, cells: String| {
        folder.write("winds.csv", format!("lat,lon,{headings}\n{lat},{lon},{cells}\n"));
        "track in --engine cpu --reference winds.csv --json result.json"
    };
    for (headings, cells) in [
        ("wind_speed,wind_from_direction", format!("{speed},{from}")),
        ("sknt,drct", format!("{speed_kt},{from}")),
        ("sknt,drct\ndeg,deg,m/s,deg", format!("{speed},{from}")),
        ("speed,wind_dir_degrees,uom", format!("{speed_kt},{from},kt")),
        (
            r#"speed[unit="kt"],direction[unit="degrees"]"#,
            format!("{speed_kt},{from}"),
        ),
    ] {
        folder.run(track_with(headings, cells));
        assert_near(
            number(&folder.read_json("result.json")["validation"]["mean_vector_difference"]),
            0.0,
            0.1,
        );
    }
    folder.fails(
        1,
        track_with("ff,dd", format!("{speed},{from}")),
        &["holds no wind", "ff, dd"],
    );
    let unit_left_out = track_with("u,v,speed (kt)", format!("{u_kt},{v_kt},{speed_kt}"));
    folder.fails(0, unit_left_out, &["1.94 times its speed"]);
    assert!(
        folder.read_json("result.json")["validation"]["warnings"]
            .to_string()
            .contains("1.94 times")
    );
}

#[test]
fn a_unit_that_only_a_comment_names_is_doubted() {
    let folder = with_winds();
    for (heading, is_doubted) in [("speed", true), ("speed (kt)", false)] {
        folder.write(
            "winds.csv",
            format!("# Speeds in knots\nlat,lon,{heading},direction\n0,102,50,240\n"),
        );
        let (_, said) = folder.run("track in --reference winds.csv");
        assert_eq!(said.contains("a comment says knots"), is_doubted, "{said}");
    }
}
