//! Truncated, corrupt and absurd files give an error that names them.

use crate::fixtures::{self, npy_of};
use crate::support::{Folder, drifting};
use nephoscope::unstable::Sequence;
use nephoscope::{Error, ReadOptions, Settings};

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let values = drifting([20, 10], [0, 0], 0);
    let grey = image::GrayImage::from_raw(20, 10, values.iter().map(|&value| (value - 120.0) as u8).collect()).unwrap();
    let counts: Vec<u16> = values.iter().map(|&value| value as u16).collect();
    vec![
        ("png", fixtures::png16([20, 10], &values)),
        ("jpeg", fixtures::picture(grey.clone(), image::ImageFormat::Jpeg)),
        ("bmp", fixtures::picture(grey.clone(), image::ImageFormat::Bmp)),
        ("pgm", [b"P5 20 10 255\n", &grey.as_raw()[..]].concat()),
        ("gif", fixtures::gif([20, 10], &grey)),
        ("tiff", fixtures::tiff([20, 10], std::slice::from_ref(&values), &[])),
        ("npy", fixtures::npy([20, 10], &values)),
        ("gz", fixtures::gzip(&fixtures::npy([20, 10], &values))),
        ("classic", fixtures::lat_lon_frame([20, 10], &values, 0.0, false)),
        ("abi", fixtures::abi([20, 10], bytemuck::cast_slice(&counts), 0)),
        ("odim", fixtures::odim(&[1.0; 64])),
        ("hsd", fixtures::hsd(1, &counts)),
        ("bz2", fixtures::bzip2(&fixtures::hsd(1, &counts))),
        (
            "raw",
            [
                &800u32.to_le_bytes()[..],
                bytemuck::cast_slice(&values),
                &800u32.to_le_bytes(),
            ]
            .concat(),
        ),
    ]
}

fn read(folder: &Folder, name: &str, bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let mut options = ReadOptions::default();
    options.raw_shape = (name == "raw").then(|| "20x10".into());
    let frame = Sequence::list(&[folder.write(name, bytes)], &options)?.frame(0)?;
    Ok(frame.raster.values().iter().map(|value| value.to_bits()).collect())
}

#[test]
fn a_truncated_file_is_an_error_and_never_wrong_data() {
    let folder = Folder::new();
    for (name, bytes) in samples() {
        let whole = read(&folder, name, &bytes).unwrap();
        for length in (0..40).map(|n| bytes.len() * n / 40).chain([bytes.len() - 1]) {
            match read(&folder, name, &bytes[..length]) {
                // Only a trailer was lost.
                Ok(values) => assert!(values == whole, "{name} cut to {length} bytes gave other pixels"),
                Err(error) => {
                    assert!(
                        error.to_string().contains(name) && !error.to_string().contains("gave up"),
                        "{error}"
                    )
                }
            }
        }
    }
}

/// `NEPHOSCOPE_FUZZ_ROUNDS` makes it a long run.
fn mutations(bytes: &[u8], seed: u64) -> impl Iterator<Item = Vec<u8>> {
    let (rounds, mut random) = (
        std::env::var("NEPHOSCOPE_FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap()),
        fastrand::Rng::with_seed(seed),
    );
    (0..rounds).map(move |_| {
        let mut mutant = bytes.to_vec();
        for _ in 0..random.usize(1..5) {
            let at = random.usize(..mutant.len().min(700));
            mutant[at] = [
                0,
                255,
                127,
                b'-',
                b'9',
                random.u8(..),
                mutant[at] ^ (1 << random.u8(..8)),
            ][random.usize(..7)];
        }
        mutant
    })
}

#[test]
fn corrupt_files_never_panic_our_parsers() {
    let folder = Folder::new();
    for (name, bytes) in samples()
        .into_iter()
        .filter(|sample| ["hsd", "raw", "npy", "gif", "tiff"].contains(&sample.0))
    {
        for error in mutations(&bytes, 1).filter_map(|mutant| read(&folder, name, &mutant).err()) {
            assert!(
                error.to_string().contains(name) && !error.to_string().contains("gave up"),
                "{error}"
            );
        }
    }
}

#[test]
fn a_corrupt_preset_is_refused_by_name_or_is_usable() {
    let (folder, scene) = (Folder::new(), crate::support::drifting_scene([40, 40], [1, 0]));
    for mutant in mutations(include_bytes!("../../presets/precise.json"), 2) {
        match Settings::preset(folder.write("mutant.json", mutant)) {
            Ok(settings) => assert!(matches!(
                nephoscope::track(&scene, &settings),
                Ok(_) | Err(Error::Frames(_))
            )),
            Err(error) => assert!(error.to_string().contains("mutant.json"), "{error}"),
        }
    }
}

#[test]
fn absurd_sizes_and_wrong_types_are_refused_by_name() {
    let folder = Folder::with_frames(1);
    folder.write("vast.npy", npy_of("<f4", "900000, 900000", false, &[0; 64]));
    folder.write("vast.pgm", "P5 60000 60000 255\n");
    folder.write("complex.npy", npy_of("<c8", "2, 2", false, &[0; 32]));
    folder.write("letter.png", "Dear colleague");
    folder.write("empty.nc", "");
    let causes = [
        ("vast.npy", "past the limit"),
        ("vast.pgm", "past the limit"),
        ("complex.npy", "<c8"),
        ("letter.png", "not PNG"),
        ("empty.nc", "empty"),
        ("absent.nc", "No such file"),
    ];
    causes
        .into_iter()
        .for_each(|(name, cause)| folder.fails(1, &format!("track 0.npy {name}"), &[name, cause]));
    folder.fails(
        1,
        "track --scene headline --scene-size 3000 --step 1",
        &["past the limit of 8000000"],
    );
}
