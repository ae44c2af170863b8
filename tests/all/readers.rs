//! Pictures, arrays and plain NetCDF.

use crate::fixtures::{self, NetCdf, gzip, npy_of, picture};
use crate::support::{Folder, accepted_values, assert_near, drifting, median, number};
use image::ImageFormat;
use nephoscope::unstable::Sequence;
use serde_json::Value;

/// Of the first frame. The file's name says nothing of its format.
fn values(bytes: Vec<u8>) -> Vec<f32> {
    let folder = Folder::new();
    Sequence::list(&[folder.write("frame", bytes)], &Default::default())
        .unwrap()
        .frame(0)
        .unwrap()
        .raster
        .values()
        .to_vec()
}

pub fn info(bytes: Vec<u8>, flags: &str) -> Value {
    let folder = Folder::new();
    folder.write("frame", bytes);
    folder.json(&format!("info frame {flags}"))
}

#[test]
fn pictures_keep_their_depth_and_colours_become_luma() {
    let counts = [1000.0, 1001.0, 65_535.0, 0.0];
    assert_eq!(values(fixtures::png16([2, 2], &counts)), counts);
    assert_eq!(
        values(gzip(
            &[b"P5\n# a comment\n2 1\n4095\n", &[3, 233, 15, 255][..]].concat()
        )),
        [1001.0, 4095.0]
    );
    assert_eq!(values(fixtures::gif([3, 1], &[0, 17, 255])), [0.0, 17.0, 255.0]);
    let colours = image::RgbImage::from_raw(2, 1, vec![255, 0, 0, 10, 100, 200]).unwrap();
    [ImageFormat::Png, ImageFormat::Bmp]
        .into_iter()
        .for_each(|format| assert_eq!(values(picture(colours.clone(), format)), [76.245, 84.49]));
    assert_near(
        values(picture(
            image::GrayImage::from_pixel(16, 16, image::Luma([90])),
            ImageFormat::Jpeg,
        ))[100],
        90.0,
        1.0,
    );
}

#[test]
fn npy_is_read_in_any_type_order_and_byte_order() {
    let expected = [1.0, 2.0, 3.0, 4.0, 5.0, -6.0];
    assert_eq!(
        values(npy_of(
            ">i2",
            "2, 3",
            false,
            &expected.map(|v| (v as i16).to_be_bytes()).concat()
        )),
        expected
    );
    assert_eq!(
        values(npy_of(
            "<f8",
            "2, 3",
            true,
            &[1.0, 4.0, 2.0, 5.0, 3.0, -6.0f64].map(f64::to_le_bytes).concat()
        )),
        expected
    );
    assert_eq!(
        info(
            fixtures::npy([4, 1], &[1.0, f32::NAN, f32::INFINITY, -999.9]),
            "--fill -999.9"
        )["valid"],
        1
    );
}

#[test]
fn raw_and_fortran_arrays_take_their_layout_from_flags() {
    let stored = [1.0f32, 2.0, 3.0, 4.0, -999.0, 6.0];
    let (little, big) = (
        stored.map(f32::to_le_bytes).concat(),
        stored.map(f32::to_be_bytes).concat(),
    );
    let record = [&24u32.to_be_bytes()[..], &big, &24u32.to_be_bytes()].concat();
    for (bytes, flags, second) in [
        (&little, "", 2.0),
        (&big, "--big-endian", 2.0),
        (&record, "", 2.0),
        (&record, "--transpose", 4.0),
        (&little, "--transpose --flip-y", 6.0),
    ] {
        let described = info(
            bytes.clone(),
            &format!("--raw-shape 3x2 --fill-below -500 --at 1,0 {flags}"),
        );
        assert_eq!(
            (number(&described["pixels"][0]["value"]), number(&described["valid"])),
            (second, 5.0),
            "{flags}"
        );
    }
}

#[test]
fn a_geotiff_gives_nodata_scale_and_position() {
    let utm_31 = [1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32_631];
    let described = info(
        fixtures::tiff([2, 1], &[vec![10.0, -1.0]], &utm_31),
        "--at 0,0 --at 1,0",
    );
    assert!(number(&described["pixels"][0]["value"]) == 105.0 && described["pixels"][1]["value"].is_null());
    assert_near(number(&described["pixels"][0]["lon"]), 3.0, 1e-6);
    assert_near(number(&described["pixels"][0]["lat"]), 0.0, 1e-6);
}

#[test]
fn pages_stacks_and_a_time_dimension_are_sequences() {
    let (folder, frames) = (Folder::new(), [0, 1, 2].map(|time| drifting([72, 60], [2, 1], time)));
    folder.write("pages", fixtures::tiff([72, 60], &frames, &[]));
    folder.write(
        "stack",
        npy_of("<f4", "3, 60, 72", false, bytemuck::cast_slice(&frames.concat())),
    );
    let timed = NetCdf::default().axis("t", 3, (0.0, 0.25), "units=hours since 2024-05-01T12:00:00+02:00");
    folder.write(
        "timed",
        timed
            .variable("bt", &[("t", 3), ("y", 60), ("x", 72)], &frames.concat(), "")
            .hdf5(),
    );
    ["pages", "stack", "timed"].into_iter().for_each(|name| {
        assert_near(
            median(accepted_values(&folder.json(&format!("track {name}")), "dx")),
            2.0,
            0.05,
        )
    });
    assert_eq!(folder.json("track timed")["inputs"][2]["time"], "2024-05-01T10:30:00Z");
    assert_eq!(
        number(&folder.json("info pages --variable 3 --at 0,0")["pixels"][0]["value"]),
        f64::from(frames[2][0])
    );
}

#[test]
fn times_are_found_wherever_files_keep_them() {
    let (folder, shape, zeros) = (Folder::new(), [("obs", 2), ("y", 30), ("x", 30)], [0f32; 1800]);
    let stack = |times: [f64; 2], units: &str| {
        NetCdf::default()
            .variable("when", &shape[..1], &times, units)
            .variable("bt", &shape, &zeros, "")
            .classic()
    };
    folder.write("auxiliary", stack([600.0, 0.0], "units=seconds since 2024-01-01"));
    assert_eq!(folder.json("track auxiliary")["inputs"][0]["name"], "auxiliary #2");
    folder.write(
        "julian",
        stack([17_733_288.0, 17_733_289.0], "units=hours since 1-1-1 00:00:0.0"),
    );
    assert_eq!(folder.json("info julian")["start"], "2024-01-01T00:00:00Z");
    folder.write("holed", stack([0.0, f64::NAN], "units=seconds since 2024-01-01"));
    assert!(folder.run("track holed").1.contains("some times in when are missing"));

    let cut = NetCdf::default()
        .group("", "time_coverage_start=2024-01-01T00:00:00Z")
        .variable("time", &[], &[10.0], "units=minutes since 2024-01-01");
    assert_eq!(
        info(cut.variable("bt", &shape[1..], &zeros[..900], "").classic(), "")["start"],
        "2024-01-01T00:10:00Z"
    );
    let last = NetCdf::default().axis("time", 2, (0.0, 1.0), "units=hours since 2024-01-01");
    folder.write(
        "last",
        last.variable("bt", &[shape[1], shape[2], ("time", 2)], &zeros, "")
            .classic(),
    );
    let described = folder.json("info last");
    assert!(described["frames"] == 2 && described["width"] == 30 && described["start"] == "2024-01-01T00:00:00Z");
}

#[test]
fn a_cone_with_one_parallel_has_its_origin_there() {
    let mapping = "grid_mapping_name=lambert_conformal_conic; standard_parallel=18; longitude_of_central_meridian=-77";
    let file = NetCdf::default()
        .axis("x", 6, (0.0, 1.0), "units=km")
        .axis("y", 5, (0.0, 1.0), "units=km")
        .variable("crs", &[], &[0], mapping);
    let described = info(
        file.variable("rain", &[("y", 5), ("x", 6)], &[0f32; 30], "grid_mapping=crs")
            .classic(),
        "--at 0,0",
    );
    assert_near(number(&described["pixels"][0]["lat"]), 18.0, 1e-6);
}

#[test]
fn cf_packing_is_undone() {
    let packing = "_Unsigned=true; _FillValue=-1i; valid_range=1i,-3i; scale_factor=0.5; add_offset=10; units=K";
    let file = NetCdf::default().variable("bt", &[("y", 1), ("x", 5)], &[2i16, -32_768, -1, -2, 0], packing);
    assert_eq!(
        format!("{:?}", values(file.classic())),
        "[11.0, 16394.0, NaN, NaN, NaN]"
    );
}

#[test]
fn cf_axes_may_be_in_kilometres_or_transposed() {
    let mapping = "grid_mapping_name=polar_stereographic; latitude_of_projection_origin=90; straight_vertical_longitude_from_pole=10; \
                   scale_factor_at_projection_origin=1; earth_radius=6000000; false_northing=100";
    for (dimensions, at) in [([("y", 5), ("x", 6)], "2,0"), ([("x", 6), ("y", 5)], "0,2")] {
        let file = NetCdf::default()
            .axis("x", 6, (-2.0, 1.0), "units=km")
            .axis("y", 5, (-3900.0, 1.0), "units=km");
        let file =
            file.variable("crs", &[], &[0], mapping)
                .variable("rain", &dimensions, &[0f32; 30], "grid_mapping=crs");
        let pixel = &info(file.classic(), &format!("--at {at}"))["pixels"][0];
        assert_near(
            number(&pixel["lat"]),
            90.0 - 2.0 * (4000f64 / 12_000.0).atan().to_degrees(),
            1e-6,
        );
        assert_near(number(&pixel["lon"]), 10.0, 1e-6);
    }
}

#[test]
fn several_images_need_a_choice_and_an_unknown_projection_only_warns() {
    let folder = Folder::new();
    for time in 0..2 {
        let (values, shape) = (drifting([72, 60], [2, 1], time), [("y", 60), ("x", 72)]);
        let file = NetCdf::default()
            .axis("x", 72, (0.0, 1.0), "units=m")
            .axis("y", 60, (0.0, 1.0), "units=m")
            .variable("crs", &[], &[0], "grid_mapping_name=healpix");
        folder.write(
            &format!("{time}.h5"),
            file.variable("bands/ir", &shape, &values, "grid_mapping=crs")
                .variable("bands/wv", &shape, &values, "")
                .hdf5(),
        );
    }
    folder.fails(1, "track 0.h5 1.h5", &["0.h5", "--variable", "bands/ir, bands/wv"]);
    folder.fails(1, "track 0.h5 1.h5 --variable vis", &["no image named \"vis\""]);
    let (json, warnings) = folder.run("track 0.h5 1.h5 --variable /bands/ir --dt 60 --json -");
    assert!(
        warnings.contains("\"healpix\" is not supported, so motion is in pixels")
            && json.contains("\"status\":\"ok\"")
            && !json.contains("\"speed\"")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn listing_a_folder_reads_headers_and_not_whole_files() {
    const SIZE: [usize; 2] = [700, 700];
    let values = crate::support::pixels(SIZE, |x, y| (3e4 * (crate::support::noise(x, y, 1) + 0.5)).round());
    let formats = [
        ("npy", fixtures::npy(SIZE, &values), ""),
        ("npy.gz", fixtures::gzip(&fixtures::npy(SIZE, &values)), ""),
        ("png", fixtures::png16(SIZE, &values), ""),
        ("tif", fixtures::tiff(SIZE, std::slice::from_ref(&values), &[]), ""),
        ("nc", fixtures::lat_lon_frame(SIZE, &values, 0.0, false), ""),
        ("raw", bytemuck::cast_slice(&values).to_vec(), "--raw-shape 700x700"),
    ];
    for (ending, bytes, flags) in formats {
        let folder = Folder::new();
        (0..20).for_each(|nth| _ = folder.write(&format!("in/{nth}.{ending}"), &bytes));
        // A shell's count of the bytes that it has read takes in its children's.
        let (said, _) = folder.exits(
            0,
            &format!("nephoscope info in {flags} && grep rchar /proc/$$/io; true"),
        );
        let read: usize = said.split_whitespace().last().unwrap().parse().unwrap();
        assert!(said.contains("frames      20"), "{said}");
        assert!(
            (bytes.len()..4 * bytes.len()).contains(&read),
            "{ending}: {read} bytes, for files of {}",
            bytes.len()
        );
    }
}

#[test]
#[cfg(unix)]
fn frames_may_come_through_pipes() {
    let folder = Folder::with_frames(3);
    assert_eq!(
        folder.json("track <(cat 0.npy) <(gzip <1.npy) 2.npy")["vectors"],
        folder.json("track .")["vectors"]
    );
}
