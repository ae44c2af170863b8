//! Satellite and radar files as they vary from one centre, or one version, to the next.

use crate::fixtures::{NetCdf, hsd};
use crate::readers::info;
use crate::support::{Folder, accepted_values, assert_near, drifting, number};

/// One channel of six pixels a side.
fn fy4(channel: usize, attributes: &str) -> Vec<u8> {
    let root = format!("Satellite Name=FY4B; NOMCenterLon=104.7; dEA=6378.137; dObRecFlat=298.257; {attributes}");
    let file = NetCdf::default().group("", &root);
    let file = file.variable(
        &format!("NOMChannel{channel:02}"),
        &[("rows", 6), ("columns", 6)],
        &[1u16; 36],
        "",
    );
    file.variable(&format!("CALChannel{channel:02}"), &[("counts", 2)], &[0.5f32; 2], "")
        .hdf5()
}

#[test]
fn fy4_takes_its_resolution_and_its_units_from_the_file() {
    let crop = "dSamplingAngle=112; Begin Pixel Number=1998; Begin Line Number=398";
    for (channel, height) in [(2, "42164000"), (13, "42164"), (13, "35785.863")] {
        let pixel = &info(fy4(channel, &format!("{crop}; NOMSatHeight={height}")), "--at 2,2")["pixels"][0];
        assert_near(number(&pixel["lat"]), 41.217_82, 1e-3);
        assert_near(number(&pixel["lon"]), 138.569_36, 1e-3);
    }
    let corners = "Corner-Point Latitudes=30.1,30.1,30,30; Corner-Point Longitudes=110,110.1,110,110.1";
    let ghi = info(
        fy4(7, &format!("Sensor Name=GHI; NOMSatHeight=42164000; {corners}")),
        "--at 0,0 --at 5,5",
    );
    assert_near(number(&ghi["pixels"][0]["lat"]), 30.1, 1e-6);
    assert_near(number(&ghi["pixels"][1]["lon"]), 110.1, 1e-6);
}

#[test]
fn a_himawari_scan_may_lack_its_first_segment() {
    let folder = Folder::new();
    for (scan, first_lines) in [(0u8, &[1, 11][..]), (1, &[11])] {
        for &first_line in first_lines {
            let counts: Vec<u16> = (0..200).map(|n| 3000 + (n + u16::from(scan)).pow(2) % 997).collect();
            let mut bytes = hsd(first_line, &counts);
            // Ten minutes on, in the timeline and in the time of the start.
            bytes[44..46].copy_from_slice(&(300 + 10 * u16::from(scan)).to_le_bytes());
            bytes[46..54].copy_from_slice(&(60_000.125 + f64::from(scan) / 144.0).to_le_bytes());
            folder.write(&format!("{scan}-{first_line}.DAT"), bytes);
        }
    }
    let result = folder.json("track . --sbox 4 --bbox 8");
    assert!(
        result["height"] == 20 && result["warnings"].to_string().contains("no segment"),
        "{}",
        result["warnings"]
    );
}

#[test]
fn abi_flags_mark_what_is_missing() {
    let (shape, mut flags) = ([("y", 40), ("x", 40)], [0i8; 1600]);
    flags[..5].copy_from_slice(&[1, 2, 3, 4, 4]);
    let file = NetCdf::default()
        .variable("goes_imager_projection", &[], &[0], "")
        .variable("CMI", &shape, &[250f32; 1600], "");
    assert_eq!(info(file.variable("DQF", &shape, &flags, "").hdf5(), "")["valid"], 1597);
}

#[test]
fn odim_is_placed_by_whatever_it_gives_and_its_undetect_is_no_cliff() {
    let sizes = "xsize=8; ysize=8; xscale=0.1; yscale=0.1";
    let corners = "projdef=+proj=longlat +datum=WGS84; LL_lon=-0.4; LL_lat=40; UR_lon=0.4; UR_lat=40.8";
    for (group, conventions) in [("where", "Conventions=ODIM_H5/V2_2"), ("dataset1/where", "")] {
        let file = NetCdf::default()
            .group("", conventions)
            .group("what", "object=COMP; date='20240701'; time='120000'");
        let file = file.group("where", corners).group(group, sizes);
        let file = file.group(
            "dataset1/data1/what",
            "quantity=DBZH; gain=0.01; offset=-327.68; nodata=65535; undetect=0",
        );
        let described = info(
            file.variable("dataset1/data1/data", &[("rows", 8), ("columns", 8)], &[0u16; 64], "")
                .hdf5(),
            "--at 7,0",
        );
        for (field, expected) in [("lon", 0.35), ("lat", 40.75), ("value", -32.0)] {
            assert_near(number(&described["pixels"][0][field]), expected, 1e-5);
        }
    }
}

#[test]
fn a_valid_range_in_the_wrong_units_is_not_believed() {
    let counts: Vec<i16> = (0..900).map(|n| 5 * n - 2000).collect();
    let attributes = "scale_factor=0.01; add_offset=250; valid_range=140i,375i";
    let folder = Folder::new();
    folder.write(
        "a.nc",
        NetCdf::default()
            .variable("bt", &[("y", 30), ("x", 30)], &counts, attributes)
            .classic(),
    );
    folder.fails(0, "info a.nc", &["valid_range"]);
    assert_eq!(folder.json("info a.nc")["valid"], 900);
}

#[test]
fn frames_cut_from_a_series_take_their_own_times() {
    let folder = Folder::new();
    for time in 0..3 {
        let file = NetCdf::default().group("", "time_coverage_start=2024-07-01T12:00:00.0Z");
        let file = file.variable(
            "t",
            &[],
            &[3.0 + 600.0 * time as f64],
            "units=seconds since 2024-07-01 12:00; standard_name=time",
        );
        let file = file.variable(
            "bt",
            &[("y", 60), ("x", 60)],
            &drifting([60, 60], [3, 2], time),
            "coordinates=t",
        );
        folder.write(&format!("{time}.nc"), file.classic());
    }
    assert_eq!(folder.json("track .")["intervals_s"], serde_json::json!([600.0, 600.0]));
}

fn grey(time: isize) -> Vec<u8> {
    drifting([84, 84], [3, 2], time)
        .iter()
        .map(|value| (3.0 * (value - 210.0)) as u8)
        .collect()
}

#[test]
fn a_gif_whose_palettes_differ_is_read_by_its_colours() {
    let (folder, mut encoder) = (Folder::new(), gif::Encoder::new(Vec::new(), 84, 84, &[]).unwrap());
    for (time, key) in [(0, 0x00u8), (1, 0x5a), (2, 0xc3)] {
        let palette: Vec<u8> = (0..=255).flat_map(|index| [index ^ key; 3]).collect();
        let indices: Vec<u8> = grey(time).iter().map(|value| value ^ key).collect();
        encoder
            .write_frame(&gif::Frame::from_palette_pixels(84, 84, indices, palette, None))
            .unwrap();
    }
    folder.write("a.gif", encoder.into_inner().unwrap());
    assert_eq!(
        accepted_values(&folder.json("track a.gif --subpixel none"), "dx"),
        [3.0; 16]
    );
}

#[test]
fn gif_files_keep_their_indices_only_if_their_palettes_agree() {
    let folder = Folder::new();
    let write = |name: &str, indices: Vec<u8>, palette: Vec<u8>| {
        let mut encoder = gif::Encoder::new(Vec::new(), 84, 84, &palette).unwrap();
        let frame = gif::Frame::from_indexed_pixels(84, 84, indices, None);
        encoder.write_frame(&frame).unwrap();
        folder.write(name, encoder.into_inner().unwrap());
    };
    for (time, key) in [(0, 0x00u8), (1, 0x5a), (2, 0xc3), (3, 0x17)] {
        let palette = (0..=255).flat_map(|index| [index ^ key; 3]).collect();
        let indices = grey(time).iter().map(|value| value ^ key).collect();
        write(&format!("own/{time}.gif"), indices, palette);
        // A scale whose colours say nothing of the order of its values, cut short in another place each time.
        let scale = (0..100 + 20 * time as u8).flat_map(|index| [200 - index % 2, 90, 90]);
        let indices = grey(time).iter().map(|value| value / 3).collect();
        write(&format!("scale/{time}.gif"), indices, scale.collect());
    }
    for (kind, is_by_colour) in [("own", true), ("scale", false)] {
        let triplet = format!("track {kind}/0.gif {kind}/1.gif {kind}/2.gif --subpixel none");
        let result = folder.json(&triplet);
        assert_eq!(accepted_values(&result, "dx"), [3.0; 16], "{kind}");
        assert_eq!(result["warnings"].to_string().contains("palettes differ"), is_by_colour);
    }
    folder.run("batch own --out out --subpixel none");
    let results = folder.list("out");
    let last = results
        .iter()
        .rfind(|name| name.ends_with(".json") && name.contains('2'))
        .unwrap();
    let result = folder.read_json(&format!("out/{last}"));
    assert_eq!(accepted_values(&result, "dx"), [3.0; 16]);
    assert!(result["warnings"].to_string().contains("palettes differ"));
}

#[test]
fn a_loop_with_one_palette_in_no_order_is_read_by_its_colours() {
    let mut greys = Vec::from_iter(0..=255u8);
    fastrand::Rng::with_seed(3).shuffle(&mut greys);
    let palette = Vec::from_iter(greys.iter().flat_map(|&grey| [grey; 3]));
    let (folder, mut encoder) = (Folder::new(), gif::Encoder::new(Vec::new(), 84, 84, &palette).unwrap());
    for time in 0..3 {
        // The light grows, so that no pixel keeps its index.
        let index_of = |value: &u8| greys.iter().position(|&grey| grey == value / 2 + time as u8).unwrap() as u8;
        let indices = Vec::from_iter(grey(time).iter().map(index_of));
        let frame = gif::Frame::from_indexed_pixels(84, 84, indices, None);
        encoder.write_frame(&frame).unwrap();
    }
    folder.write("a.gif", encoder.into_inner().unwrap());
    let result = folder.json("track a.gif --subpixel none");
    assert_eq!(accepted_values(&result, "dx"), [3.0; 16]);
    assert!(result["warnings"].to_string().contains("in no order"));
}

#[test]
fn the_channels_of_an_imagej_stack_are_not_its_times() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    for page in 0..6 {
        let mut image = encoder.new_image::<tiff::encoder::colortype::Gray8>(84, 84).unwrap();
        let description = "ImageJ=1.54f\nimages=6\nchannels=2\nframes=3\nhyperstack=true\n";
        image
            .encoder()
            .write_tag(tiff::tags::Tag::ImageDescription, description)
            .unwrap();
        image
            .write_data(&grey(page / 2 * if page % 2 == 0 { -1 } else { 1 }))
            .unwrap();
    }
    let folder = Folder::new();
    folder.write("a.tif", bytes.into_inner());
    folder.fails(1, "track a.tif", &["--variable", "channel1, channel2"]);
    assert_eq!(
        accepted_values(&folder.json("track a.tif --variable channel2 --subpixel none"), "dx"),
        [3.0; 16]
    );
}

#[test]
fn a_gifs_transparent_pixels_are_missing_and_it_has_no_variables() {
    let (folder, palette) = (Folder::new(), Vec::from_iter((0..=255).flat_map(|index| [index; 3])));
    let indices = Vec::from_iter((0..84 * 84).map(|nth| if nth < 840 { 7 } else { 100 }));
    let mut encoder = gif::Encoder::new(Vec::new(), 84, 84, &palette).unwrap();
    let frame = gif::Frame::from_indexed_pixels(84, 84, indices, Some(7));
    encoder.write_frame(&frame).unwrap();
    folder.write("a.gif", encoder.into_inner().unwrap());
    assert_eq!(folder.json("info a.gif")["valid"], 84 * 74);
    folder.fails(0, "info a.gif --variable 2", &["--variable has no effect"]);
}

#[test]
fn a_picture_that_viewers_turn_says_so() {
    use image::ImageEncoder;
    let folder = Folder::new();
    for orientation in [1u8, 6] {
        let mut jpeg = Vec::new();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
        let exif = [
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0",
            &[orientation, 0, 0, 0, 0, 0, 0, 0][..],
        ];
        encoder.set_exif_metadata(exif.concat()).unwrap();
        encoder
            .write_image(&[9; 64], 8, 8, image::ExtendedColorType::L8)
            .unwrap();
        folder.write("a.jpg", jpeg);

        let mut encoder =
            tiff::encoder::TiffEncoder::new(std::fs::File::create(folder.path("a.tif")).unwrap()).unwrap();
        let mut page = encoder.new_image::<tiff::encoder::colortype::Gray8>(8, 8).unwrap();
        page.encoder()
            .write_tag(tiff::tags::Tag::Orientation, u16::from(orientation))
            .unwrap();
        page.write_data(&[9; 64]).unwrap();

        for name in ["a.jpg", "a.tif"] {
            let (out, errors) = folder.run(&format!("info {name}"));
            assert_eq!(
                (out + &errors).contains("Orientation tag, 6"),
                orientation == 6,
                "{name}"
            );
        }
    }
}
