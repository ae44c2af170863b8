//! The satellite and radar conventions.

use crate::fixtures::{abi, bzip2, fy4, hsd, lat_lon_frame, odim};
use crate::readers::info;
use crate::support::{Folder, assert_near, number};

#[test]
fn abi_radiance_becomes_temperature_and_zero_or_less_is_missing() {
    let mut counts = [32_400; 25];
    // Radiances of 80, 100 (an unsigned count), 0 and under, and then the fill.
    counts[..5].copy_from_slice(&[32_400, 40_400u16 as i16, 400, 10, -1]);
    let described = info(abi([5, 5], &counts, 0), "--at 0,0 --at 1,0");
    assert!(described["valid"] == 22 && described["units"] == "K" && described["start"] == "2024-10-09T18:00:20.5Z");
    for (pixel, field, expected) in [
        (0, "value", 283.478),
        (1, "value", 296.854),
        (0, "lat", 33.846_162),
        (0, "lon", -84.690_932),
    ] {
        assert_near(
            number(&described["pixels"][pixel][field]),
            expected,
            if field == "value" { 0.01 } else { 1e-5 },
        );
    }
}

#[test]
fn fy4_takes_the_window_channel_and_its_fill_is_missing_though_the_table_holds_it() {
    let mut counts = [50_000; 36];
    counts[1] = 65_535;
    for model in ['A', 'B'] {
        let described = info(fy4(model, [6, 6], [1371, 1371], &counts), "--at 2,2 --at 3,3 --at 1,0");
        let [before, after, fill] = [0, 1, 2].map(|n| &described["pixels"][n]);
        assert!(
            number(&before["value"]) == 290.0
                && fill["value"].is_null()
                && described["start"] == "2024-07-01T03:15:00Z"
        );
        // Pixels 1373 and 1374 lie either side of the sub-satellite point.
        assert_near(number(&before["lon"]) + number(&after["lon"]), 2.0 * 104.7, 1e-9);
        assert_near(number(&before["lat"]) + number(&after["lat"]), 0.0, 1e-9);
        assert_near(number(&before["lat"]), 0.018, 1e-3);
    }
    assert_eq!(
        number(&info(fy4('B', [6, 6], [0, 0], &counts), "--variable 12")["max"]),
        340.0
    );
}

#[test]
fn an_fy4_region_from_line_183_is_placed_as_in_the_full_disk() {
    let pixel = &info(fy4('A', [2748, 220], [0, 183], &vec![0; 2748 * 220]), "--at 2000,217")["pixels"][0];
    assert_near(number(&pixel["lat"]), 41.217_82, 1e-4);
    assert_near(number(&pixel["lon"]), 138.569_36, 1e-4);
}

#[test]
fn himawari_segments_join_in_any_order_plain_or_packed() {
    let folder = Folder::new();
    folder.write("a.DAT.bz2", bzip2(&hsd(16, &[65_534; 100])));
    folder.write("b.DAT", hsd(6, &[4000; 100]));
    folder.write("c.DAT", hsd(1, &[5000; 100]));
    let (json, warnings) = folder.run("info a.DAT.bz2 b.DAT c.DAT --at 9,9 --json -");
    let described: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(described["height"] == 20 && described["valid"] == 200 && described["start"] == "2023-02-25T03:00:00Z");
    assert!(warnings.contains("no segment holds the 5 lines before line 16"));
    // A radiance of 8 W/m2/sr/um at 10.4 um.
    [("value", 287.31, 0.01), ("lat", 0.0, 1e-9), ("lon", 140.7, 1e-9)]
        .into_iter()
        .for_each(|(field, expected, within)| {
            assert_near(number(&described["pixels"][0][field]), expected, within);
        });
}

#[test]
fn odim_nodata_is_missing_and_undetect_is_no_rain() {
    let mut values = [1.5; 64];
    values[1..3].copy_from_slice(&[-9_999_000.0, -8_888_000.0]);
    let described = info(odim(&values), "--at 0,0 --at 1,0 --at 2,0");
    assert_eq!(
        [0, 1, 2].map(|n| described["pixels"][n]["value"].as_f64()),
        [Some(3.0), None, Some(0.0)]
    );
    assert_near(number(&described["pixels"][0]["lon"]), 10.05, 1e-6);
    assert_eq!(described["start"], "2018-08-24T18:15:00Z");
}

#[test]
fn frames_that_do_not_belong_together_are_refused_with_the_reason() {
    let (folder, values) = (Folder::new(), [0.0; 900]);
    for (name, size, minutes, is_south_up) in [
        ("a", [30, 30], 0.0, false),
        ("same-time", [30, 30], 0.0, false),
        ("flipped", [30, 30], 5.0, true),
        ("wide", [36, 25], 5.0, false),
    ] {
        folder.write(name, lat_lon_frame(size, &values, minutes, is_south_up));
    }
    folder.write("band-13", abi([30, 30], &[900; 900], 0));
    folder.fails(1, "track a same-time", &["same time"]);
    folder.fails(1, "track a flipped", &["different grids"]);
    folder.fails(1, "track a wide", &["a is 30 x 30 px", "wide is 36 x 25 px"]);
    folder.fails(1, "track a band-13", &["different channels", "band 13"]);
}
