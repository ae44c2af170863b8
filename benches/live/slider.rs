//! From a changed setting to what the map needs to draw, through the window's own scheduling and its engine thread.

use nephoscope::unstable::statistics::{median, quantile};
use nephoscope::unstable::{self, Glyphs, Live, MapStyle, Wanted, Workers};
use nephoscope::{Error, Scene, Settings, Tracker, Tracking};
use std::hint::black_box;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const MOVES: usize = 31;
/// Of dragging, before any move is timed. A driver takes a while to raise the clock of a GPU that was idle.
const LEAD_IN: Duration = Duration::from_secs(1);
/// Long enough for every thread to go to sleep.
const REST: Duration = Duration::from_millis(100);

struct Window<'a> {
    scene: &'a Scene,
    live: Live,
    woken: mpsc::Receiver<()>,
}

impl<'a> Window<'a> {
    fn on(scene: &'a Scene) -> Self {
        let (wake, woken) = mpsc::channel();
        let workers = Workers::new(Tracker::new(), move || _ = wake.send(()));
        Self {
            scene,
            live: Live::new(workers),
            woken,
        }
    }
    /// The milliseconds until the new vectors and their scales are ready.
    fn change_to(&mut self, settings: &Settings) -> Result<f64, Error> {
        let (wanted, started) = (
            Wanted {
                scene: self.scene,
                settings,
            },
            Instant::now(),
        );
        while !self.live.update(Some(wanted), Instant::now())? {
            self.woken.recv().expect("the workers are alive");
        }
        assert!(self.live.is_up_to_date(wanted));
        black_box(Glyphs::of(&self.result(), &MapStyle::default()));
        Ok(started.elapsed().as_secs_f64() * 1e3)
    }

    /// Rests on some settings until their shaders are specialised.
    fn settle_on(&mut self, settings: &Settings) -> Result<(), Error> {
        let wanted = Some(Wanted {
            scene: self.scene,
            settings,
        });
        while !self.live.is_settled(wanted) {
            self.live.update(wanted, Instant::now())?;
            _ = self.woken.recv_timeout(REST);
        }
        Ok(())
    }

    fn result(&self) -> Arc<Tracking> {
        self.live.result().expect("a search has finished").clone()
    }

    fn drag_between(&mut self, from: &Settings, to: &Settings) -> Result<(), Error> {
        let started = Instant::now();
        while started.elapsed() < LEAD_IN {
            self.change_to(from)?;
            self.change_to(to)?;
        }
        Ok(())
    }

    /// Moves a slider to and fro, and times its arrivals at `to`.
    fn report(&mut self, label: &str, from: &Settings, to: &Settings) -> Result<(), Error> {
        self.settle_on(from)?;
        self.settle_on(to)?;
        let (mut dragged, mut rested, mut stages) = (Vec::new(), Vec::new(), Vec::new());
        let mut kernels = Vec::new();
        self.drag_between(from, to)?;
        for _ in 0..MOVES {
            self.change_to(from)?;
            dragged.push(self.change_to(to)?);
            stages.push(unstable::run_of(&self.result()).stages.clone());
            kernels.push(unstable::run_of(&self.result()).timings.kernels_ms());
        }
        for _ in 0..MOVES / 2 {
            self.change_to(from)?;
            std::thread::sleep(REST);
            rested.push(self.change_to(to)?);
        }
        let [low, middle, high] = [0.25, 0.5, 0.75].map(|share| quantile(&dragged, share));
        println!(
            "{label}: {middle:.2} ms ({low:.2} to {high:.2}); {:.2} after a rest",
            median(&rested)
        );

        let rerun = stages[0].iter().enumerate().filter(|(_, stage)| !stage.was_kept);
        let median_ms = |nth: usize| median(&stages.iter().map(|run| run[nth].ms).collect::<Vec<_>>());
        let times: Vec<_> = rerun
            .map(|(nth, stage)| format!("{} {:.2}", stage.name, median_ms(nth)))
            .collect();
        println!(
            "  {}; kernels, at the clock that dragging leaves, {:.2}",
            times.join(", "),
            median(&kernels)
        );
        Ok(())
    }
}

fn with(settings: &Settings, key: &str, value: impl Into<serde_json::Value>) -> Result<Settings, Error> {
    Ok(settings.clone().set(key, value.into())?.clone())
}

pub fn report(scene: &Scene, engine: &str) -> Result<(), Error> {
    let mut window = Window::on(scene);
    for preset in ["default", "precise"] {
        let headline = with(&Settings::preset(preset)?, "engine", engine)?;
        window.report(preset, &with(&headline, "bbox", 52)?, &headline)?;

        let tracking = window.result();
        let (bytes, vectors) = (unstable::table_of(&tracking).bytes(), tracking.vectors());
        let with_heights = vectors
            .iter()
            .filter(|vector| vector.pressure.is_some() && vector.speed.is_some())
            .count();
        println!(
            "  {} targets, {with_heights} with a wind and a height; {} bytes each",
            vectors.len(),
            bytes / vectors.len()
        );
    }
    let winds = with(&Settings::preset("winds")?, "engine", engine)?;
    window.report("winds", &with(&winds, "bbox", 52)?, &winds)?;
    let layers = unstable::LayeredSky::new(1).scene(unstable::rasters(scene)[0].width());
    Window::on(&layers).report(
        "winds, on two layers with water vapour",
        &with(&winds, "bbox", 52)?,
        &winds,
    )?;
    let headline = with(&Settings::default(), "engine", engine)?;
    window.report("a threshold", &with(&headline, "min_score", 0.7)?, &headline)?;
    for (sbox, bbox) in [(22, 52), (27, 61), (32, 72)] {
        window.drag_between(&with(&headline, "bbox", 52)?, &headline)?;
        let first_ms = window.change_to(&with(&with(&headline, "sbox", sbox)?, "bbox", bbox)?)?;
        println!("first answer at {sbox}/{bbox}/50: {first_ms:.1} ms");
    }
    println!("screening, once for each scene: {:.1} ms", screen_ms(&window.result()));
    Ok(())
}

fn screen_ms(tracking: &Tracking) -> f64 {
    let stages = unstable::run_of(tracking).stages.iter();
    stages
        .filter(|stage| stage.name == "screen")
        .map(|stage| stage.ms)
        .sum()
}

/// The same frames with space round a disk, and with a graticule drawn on them.
pub fn report_with_gaps(scene: &Scene, engine: &str) -> Result<(), Error> {
    type Cover = fn([usize; 2], usize) -> Option<f32>;
    let space: Cover = |[x, y], side| {
        (x.abs_diff(side / 2).pow(2) + y.abs_diff(side / 2).pow(2) > (side / 2).pow(2)).then_some(f32::NAN)
    };
    let graticule: Cover = |[x, y], _| (x % 50 == 0 || y % 50 == 0).then_some(330.0);
    let (frames, side) = (unstable::rasters(scene), unstable::rasters(scene)[0].width());
    for (name, cover) in [("a disk", space), ("a graticule", graticule)] {
        let pixel = |(n, &value): (usize, &f32)| cover([n % side, n / side], side).unwrap_or(value);
        let covered = frames
            .iter()
            .map(|frame| frame.values().iter().enumerate().map(pixel).collect());
        let scene = Scene::from_pixels(side, side, covered.collect())?;
        let mut window = Window::on(&scene);
        for preset in ["default", "precise"] {
            let headline = with(&Settings::preset(preset)?, "engine", engine)?;
            window.report(&format!("{name}, {preset}"), &with(&headline, "bbox", 52)?, &headline)?;
        }
        println!("  screening: {:.1} ms", screen_ms(&window.result()));
    }
    Ok(())
}
