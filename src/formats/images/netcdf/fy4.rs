//! FY-4A and FY-4B AGRI L1, full disk and regional, and FY-4B's high-speed imager, GHI.

use super::dataset::{Attributes, Dataset};
use crate::formats::images::time;
use crate::formats::images::{Container, Fault, Image, ReadOptions};
use crate::geo::{Axis, Geostationary, LatLon, Navigation};
use crate::image::frame::Metadata;

pub const COUNTS: &str = "NOMChannel";
const LAST_SOLAR_CHANNEL: usize = 6;
/// From here up, counts mark space and bad pixels, even where a table is long enough to hold them.
const FIRST_SPECIAL_COUNT: f64 = 65_534.0;
const WAVELENGTHS_A_UM: [f64; 14] = [
    0.47, 0.65, 0.83, 1.37, 1.61, 2.22, 3.72, 3.72, 6.25, 7.1, 8.5, 10.8, 12.0, 13.5,
];
const WAVELENGTHS_B_UM: [f64; 15] = [
    0.47, 0.65, 0.83, 1.37, 1.61, 2.22, 3.72, 3.72, 6.25, 6.95, 7.42, 8.5, 10.8, 12.0, 13.3,
];
const WAVELENGTHS_GHI_UM: [f64; 7] = [0.675, 0.47, 0.545, 0.645, 1.378, 1.61, 11.4];
const WINDOWS_UM: [f64; 2] = [10.8, 11.4];
/// The side of the full disk, and 2^16 times its pixels to a degree, at 4 km, 2 km, 1 km and 500 m.
const GRIDS: [(f64, f64); 4] = [
    (2748.0, 10_233_137.0),
    (5496.0, 20_466_274.0),
    (10_992.0, 40_932_549.0),
    (21_984.0, 81_865_099.0),
];

pub(super) fn open(dataset: Dataset, options: ReadOptions) -> Result<Container, Fault> {
    let paths = dataset.paths();
    let channel_of = |path: &str| path.split_once(COUNTS)?.1.parse::<usize>().ok();
    let names: Vec<String> = paths
        .iter()
        .filter(|path| channel_of(path).is_some())
        .cloned()
        .collect();
    let satellite = dataset.root.text("Satellite Name");
    let is_b = satellite
        .as_ref()
        .map_or(names.iter().any(|name| name.starts_with("Data/")), |name| {
            !name.ends_with('A')
        });
    let sensor = ["Sensor Identification Code", "Sensor Name"]
        .iter()
        .find_map(|name| dataset.root.text(name));
    let is_ghi = sensor.is_some_and(|name| name.contains("GHI"));
    let wavelengths = match (is_ghi, is_b) {
        (true, _) => &WAVELENGTHS_GHI_UM[..],
        (false, true) => &WAVELENGTHS_B_UM,
        (false, false) => &WAVELENGTHS_A_UM,
    };
    let wavelength = |name: &str| wavelengths.get(channel_of(name)?.checked_sub(1)?).copied();
    let by_number = |wanted: &str| {
        let number = wanted.trim_start_matches(['C', 'c']).parse().ok()?;
        names
            .iter()
            .find(|name| channel_of(name) == Some(number))
            .map(String::as_str)
    };
    let wanted = options
        .variable
        .as_deref()
        .map(|wanted| by_number(wanted).unwrap_or(wanted));
    let path = Fault::choose(
        &names,
        wanted,
        names
            .iter()
            .find(|name| wavelength(name).is_some_and(|um| WINDOWS_UM.contains(&um))),
    )?;
    let channel = channel_of(&path).unwrap_or_default();
    let variable = dataset.variable(&path).ok_or("its channels are damaged")?;

    let (table, units) = calibration(&dataset, &paths, channel)?;
    let fills: Vec<f64> = variable.number("FillValue").into_iter().chain(options.fill).collect();
    let mut metadata = Metadata {
        units: Some(units.into()),
        platform: satellite.map(|name| name.replace("FY4", "FY-4") + if is_ghi { " GHI" } else { "" }),
        channel: Some(wavelength(&path).map_or(format!("channel {channel}"), |um| {
            format!("channel {channel} ({um} µm)")
        })),
        variables: if names.len() > 1 { names.clone() } else { Vec::new() },
        ..Metadata::default()
    };
    let Ok([height, width]) = <[u64; 2]>::try_from(variable.shape()).map(|shape| shape.map(|side| side as f64)) else {
        return Err("its channel is not an image".into());
    };
    let navigation = view(&dataset).and_then(|view| match is_ghi {
        true => by_corners(&dataset, &view, [width, height]),
        false => on_disk(&dataset, &view, [width, height], &names),
    });
    metadata.navigate(
        navigation.map(Some),
        "its dSamplingAngle, NOMSatHeight, and first line and pixel",
    );
    let start = ["Observing Beginning Date", "Observing Beginning Time"]
        .map(|name| dataset.root.text(name).unwrap_or_default());

    Ok(Container::new(vec![time::parse(&start.join(" "))], move |_| {
        let is_usable = |count: &f64| (0.0..FIRST_SPECIAL_COUNT).contains(count) && !fills.contains(count);
        let value = |count: f64| {
            Some(count)
                .filter(is_usable)
                .and_then(|count| table.get(count as usize).copied())
                .unwrap_or(f64::NAN)
        };
        let (width, height, values) = dataset.image(&path, &[None; 2], value)?;
        Ok(Image {
            width,
            height,
            values,
            metadata: metadata.clone(),
        })
    }))
}

/// The value of each count, and its units.
fn calibration(dataset: &Dataset, paths: &[String], channel: usize) -> Result<(Vec<f64>, &'static str), Fault> {
    let find = |name: &str| paths.iter().find(|path| path.ends_with(name));
    let is_solar = channel <= LAST_SOLAR_CHANNEL;
    if let Some(path) = find("CALIBRATION_COEF(SCALE+OFFSET)").filter(|_| is_solar) {
        let coefficients = dataset.list(path)?;
        // A file with one channel has one row.
        let row = if coefficients.len() == 2 {
            0
        } else {
            channel.saturating_sub(1)
        };
        if let Some(&[scale, offset]) = coefficients.as_chunks().0.get(row) {
            return Ok(((0..4096).map(|count| f64::from(count) * scale + offset).collect(), "1"));
        }
    }
    let name = format!("CALChannel{channel:02}");
    let path = find(&name).ok_or(format!("it has no calibration table {name}"))?;
    let fill = dataset.variable(path).and_then(|table| table.number("FillValue"));
    let table = dataset
        .list(path)?
        .into_iter()
        .map(|value| if Some(value) == fill { f64::NAN } else { value });
    Ok((table.collect(), if is_solar { "1" } else { "K" }))
}

fn view(dataset: &Dataset) -> Result<Geostationary, String> {
    let number = |names: &[&str]| names.iter().find_map(|name| dataset.root.number(name));
    let needed = |names: &[&str]| number(names).ok_or(format!("it lacks the attribute {}", names[0]));
    let metres = |length: f64| if length < 100_000.0 { length * 1e3 } else { length };
    let a = metres(needed(&["dEA", "Semimajor axis of ellipsoid", "Semi_major_axis"])?);
    let b = number(&["Semiminor axis of ellipsoid", "Semi_minor_axis"]).map(metres);
    let b = b.map_or_else(
        || needed(&["dObRecFlat"]).map(|flattening| a * (1.0 - 1.0 / flattening)),
        Ok,
    )?;
    // Some files give the distance from the Earth's centre.
    let height_m = needed(&["NOMSatHeight"])
        .map(metres)
        .map(|height| if height > 42e6 { height - a } else { height })?;
    Ok(Geostationary {
        longitude: needed(&["NOMCenterLon", "NOMSubSatLon"])?,
        height_m,
        radii_m: [a, b],
        sweeps_x: false,
    })
}

fn on_disk(dataset: &Dataset, view: &Geostationary, size: [f64; 2], channels: &[String]) -> Result<Navigation, String> {
    /// How near a stated angle must be to a grid's, as a share.
    const LIKENESS: f64 = 0.1;
    let first = ["Begin Pixel Number", "Begin Line Number"].map(|name| dataset.root.number(name).unwrap_or(0.0));
    let reached = (first[0] + size[0]).max(first[1] + size[1]);
    let microradians = |grid: &(f64, f64)| (65_536.0 / grid.1).to_radians() * 1e6;
    let angle = dataset.root.number("dSamplingAngle").unwrap_or(f64::NAN);
    let stated = GRIDS
        .iter()
        .position(|grid| (angle / microradians(grid) - 1.0).abs() < LIKENESS);
    // Failing that, a full width tells; or the channels do, since each finer grid carries fewer.
    let highest = channels
        .iter()
        .filter_map(|name| name.split_once(COUNTS)?.1.parse::<usize>().ok())
        .max()
        .unwrap_or(0);
    let by_channels = [8, 4, 3, 0].iter().position(|&lowest| highest >= lowest).unwrap_or(0);
    let coarsest = stated
        .or(GRIDS.iter().position(|grid| grid.0 == size[0]))
        .unwrap_or(by_channels);
    let grid = GRIDS[coarsest..]
        .iter()
        .find(|grid| grid.0 + 1.0 >= reached)
        .ok_or("it is larger than an FY-4 disk")?;
    // A scan that would end one past the disk counts from 1.
    let base = f64::from(reached > grid.0);
    view.navigation(
        [grid.1; 2],
        first.map(|first| (grid.0 - 1.0) / 2.0 - (first - base).max(0.0)),
    )
}

/// GHI scans anywhere, and gives its corner pixels: upper left, upper right, lower left and lower right.
fn by_corners(dataset: &Dataset, view: &Geostationary, size: [f64; 2]) -> Result<Navigation, String> {
    let map = Navigation::new(&view.definition(), [Axis::regular(0.0, 1.0), Axis::regular(0.0, 1.0)])?;
    let [lats, lons] = ["Corner-Point Latitudes", "Corner-Point Longitudes"].map(|name| dataset.root.numbers(name));
    let corner = |nth: usize| {
        map.project(LatLon {
            lat: *lats.get(nth)?,
            lon: *lons.get(nth)?,
        })
    };
    let (first, last) = corner(0)
        .zip(corner(3))
        .ok_or("it is from GHI, and has no usable Corner-Point Latitudes and Longitudes")?;
    let axes = [0, 1].map(|axis| Axis::regular(first[axis], (last[axis] - first[axis]) / (size[axis] - 1.0)));
    Navigation::new(&view.definition(), axes)
}
