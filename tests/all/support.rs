//! Scenes and helpers that many tests share.

use nephoscope::{Scene, Settings, Status, Tracking, Vector};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub fn noise(x: isize, y: isize, seed: u64) -> f32 {
    let key =
        (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f) ^ (seed << 40);
    fastrand::Rng::with_seed(key).f32() - 0.5
}

/// A cloud-like pattern with a standard deviation near 1, defined everywhere.
pub fn texture(x: isize, y: isize, seed: u64) -> f32 {
    let smooth = |cell: isize| {
        let (column, row) = (x.div_euclid(cell), y.div_euclid(cell));
        let [u, v] = [x, y].map(|at| at.rem_euclid(cell) as f32 / cell as f32);
        let along =
            |row| noise(column, row, seed + cell as u64) * (1.0 - u) + noise(column + 1, row, seed + cell as u64) * u;
        along(row) * (1.0 - v) + along(row + 1) * v
    };
    2.0 * smooth(3) + 3.0 * smooth(7) + 3.0 * smooth(17)
}

/// A smooth pattern with a standard deviation near 1, which can be moved by any fraction of a pixel.
pub fn waves(x: f32, y: f32, seed: u64) -> f32 {
    let mut random = fastrand::Rng::with_seed(seed);
    let wave = |_| {
        let (number, angle, phase) = (
            0.08 + 0.8 * random.f32().powi(2),
            6.3 * random.f32(),
            6.3 * random.f32(),
        );
        0.25 * (number * (x * angle.cos() + y * angle.sin()) + phase).sin()
    };
    (0..32).map(wave).sum()
}

pub fn pixels([width, height]: [usize; 2], pixel: impl Fn(isize, isize) -> f32) -> Vec<f32> {
    (0..width * height)
        .map(|n| pixel((n % width) as isize, (n / width) as isize))
        .collect()
}

/// The frame at a time, of a texture around 250 that moves by whole pixels.
pub fn drifting(size: [usize; 2], [dx, dy]: [isize; 2], time: isize) -> Vec<f32> {
    pixels(size, |x, y| 250.0 + 10.0 * texture(x - dx * time, y - dy * time, 1))
}

/// A triplet from the value at each pixel and time.
pub fn scene(size: [usize; 2], pixel: impl Fn(isize, isize, isize) -> f32) -> Scene {
    Scene::from_pixels(
        size[0],
        size[1],
        [-1, 0, 1].map(|time| pixels(size, |x, y| pixel(x, y, time))).into(),
    )
    .unwrap()
}

pub fn drifting_scene(size: [usize; 2], motion: [isize; 2]) -> Scene {
    Scene::from_pixels(
        size[0],
        size[1],
        [-1, 0, 1].map(|time| drifting(size, motion, time)).into(),
    )
    .unwrap()
}

/// A preset, and then `key=value` words.
pub fn settings(words: &str) -> Settings {
    let mut words = words.split_whitespace();
    let mut settings = Settings::preset(words.next().unwrap()).unwrap();
    for (key, value) in words.map(|word| word.split_once('=').unwrap()) {
        settings
            .set(key, serde_json::from_str(value).unwrap_or(Value::from(value)))
            .unwrap();
    }
    settings
}

pub fn track(scene: &Scene, words: &str) -> Tracking {
    nephoscope::track(scene, &settings(words)).unwrap()
}

pub fn accepted(tracking: &Tracking) -> Vec<&Vector> {
    tracking
        .vectors()
        .iter()
        .filter(|vector| vector.status == Status::Ok)
        .collect()
}

/// How many of those are over a pixel from the true motion.
pub fn wrong_count(tracking: &Tracking, [dx, dy]: [f32; 2]) -> usize {
    let is_wrong = |vector: &&Vector| (vector.dx.unwrap() - dx).hypot(vector.dy.unwrap() - dy) > 1.0;
    accepted(tracking).into_iter().filter(is_wrong).count()
}

pub fn median(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    nephoscope::unstable::statistics::median(&values.into_iter().map(Into::into).collect::<Vec<_>>())
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// A field of each accepted vector of a JSON result.
pub fn accepted_values(result: &Value, field: &str) -> Vec<f64> {
    result["vectors"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|vector| vector["status"] == "ok")
        .map(|vector| number(&vector[field]))
        .collect()
}

/// A folder in which the program runs, and keeps its own files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `0.npy` and so on, moving 3 px right and 2 px up.
    pub fn with_frames(count: isize) -> Self {
        let folder = Self::new();
        for time in 0..count {
            folder.write(
                &format!("{time}.npy"),
                crate::fixtures::npy([96, 84], &drifting([96, 84], [3, -2], time)),
            );
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Its shape and its values.
    pub fn read_npy(&self, name: &str) -> (Vec<u64>, Vec<f32>) {
        let bytes = std::fs::read(self.path(name)).unwrap();
        let file = npyz::NpyFile::new(&bytes[..]).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }

    /// In the first image of a variable, at `X,Y`. `None` if it is missing.
    #[track_caller]
    pub fn pixel(&self, file: &str, variable: &str, place: &str) -> Option<f64> {
        self.json(&format!("info {file} --variable {variable} --at {place}"))["pixels"][0]["value"].as_f64()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.path(name))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// A shell command, in which `nephoscope` is the program under test.
    pub fn shell(&self, line: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_nephoscope")).parent().unwrap();
        let mut command = Command::new("bash");
        command.args(["-c", line]).current_dir(self.path("")).env(
            "PATH",
            format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()),
        );
        command
            .env("NEPHOSCOPE_CACHE", self.path(".cache"))
            .env("NEPHOSCOPE_CONFIG", self.path(".config"))
            .env("XDG_RUNTIME_DIR", self.path(""));
        command
    }

    /// Returns standard output and standard error.
    #[track_caller]
    pub fn exits(&self, code: i32, line: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.shell(line).output().unwrap();
        let [out, errors] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(status.code(), Some(code), "{line}\n{errors}");
        assert!(!errors.contains("panicked"), "{line}\n{errors}");
        (out, errors)
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> (String, String) {
        self.exits(0, &format!("nephoscope {arguments}"))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json -")).0).unwrap()
    }

    /// Asserts the exit status, and that the message holds each phrase.
    #[track_caller]
    pub fn fails(&self, code: i32, arguments: &str, phrases: &[&str]) {
        let (_, errors) = self.exits(code, &format!("nephoscope {arguments}"));
        phrases
            .iter()
            .for_each(|phrase| assert!(errors.contains(phrase), "{arguments}: no \"{phrase}\" in: {errors}"));
    }
}
