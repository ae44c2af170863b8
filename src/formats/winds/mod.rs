//! Other winds to compare with: soundings, a model, a CSV file, or any of our own exports.

mod doubts;

use super::row_times;
use crate::base::csv_table::Table;
use crate::base::error::{Error, Result};
use crate::base::quantity::{BEARINGS, LATITUDES, LONGITUDES, PIXELS, Quantity, SPEEDS};
use crate::base::text::{read_small, to_text};
use crate::geo::LatLon;
use crate::image::raster::MAX_SIDE;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Past any wind on the Earth, in m/s.
const FASTEST: f64 = 200.0;
const WIDEST: f64 = MAX_SIDE as f64;
const FARTHEST_PX: f64 = 900.0;
const WIND_FILLS: &[f64] = &[
    -99.0, -99.9, -99.99, 99.9, 99.99, -999.0, -999.9, -9999.0, 9999.0, -99_999.0, 99_999.0, -32_768.0, -32_767.0,
    32_767.0,
];

const COLUMNS: [Quantity; 11] = [
    Quantity::new(&["lat", "latitude"], LATITUDES, -90.0..=90.0),
    Quantity::new(&["lon", "longitude", "long"], LONGITUDES, -360.0..=360.0),
    Quantity::new(&["x"], PIXELS, -1.0..=WIDEST),
    Quantity::new(&["y"], PIXELS, -1.0..=WIDEST),
    Quantity {
        fills: WIND_FILLS,
        ..Quantity::new(
            &["u", "eastward_wind", "u_wind", "wind_u", "uwnd", "ugrd", "u10"],
            SPEEDS,
            -FASTEST..=FASTEST,
        )
    },
    Quantity {
        fills: WIND_FILLS,
        ..Quantity::new(
            &["v", "northward_wind", "v_wind", "wind_v", "vwnd", "vgrd", "v10"],
            SPEEDS,
            -FASTEST..=FASTEST,
        )
    },
    Quantity {
        fills: WIND_FILLS,
        ..Quantity::new(
            &["speed", "wind_speed", "windspeed", "wspd", "ws", "spd", "sknt"],
            SPEEDS,
            0.0..=FASTEST,
        )
    },
    Quantity::new(
        &[
            "direction",
            "wind_direction",
            "wind_from_direction",
            "dir",
            "wind_dir",
            "drct",
            "wdir",
            "wd",
        ],
        BEARINGS,
        -360.0..=360.0,
    ),
    Quantity::new(&["dx"], PIXELS, -FARTHEST_PX..=FARTHEST_PX),
    Quantity::new(&["dy"], PIXELS, -FARTHEST_PX..=FARTHEST_PX),
    Quantity::new(
        &[
            "pressure",
            "pres",
            "pressure_level",
            "air_pressure",
            "plev",
            "press",
            "isobaricinhpa",
        ],
        crate::base::quantity::PRESSURES,
        0.1..=1200.0,
    ),
];
const SPEED: usize = 6;
/// What buoys give for a speed that is missing, in m/s. Only a jet aloft reaches it.
const BUOYS_FILL: f64 = 99.0;
const PRESSURE: usize = COLUMNS.len() - 1;
const COLUMNS_NAMED: usize = 6;
const NEEDED: &str = "a row needs lat and lon (or x and y), and u and v (or speed and direction, or dx and dy)";

/// A value for each of [`COLUMNS`], NaN where there is none.
type Row = [f64; COLUMNS.len()];

/// One of our own, with its middle frame's time.
type Export = (Vec<Row>, Option<jiff::Timestamp>);

/// It has a place or a pixel, and a wind or a displacement.
#[derive(Debug, Clone, Copy, Default)]
pub struct ReferenceWind {
    /// In hPa.
    pub pressure: Option<f64>,
    pub time: Option<jiff::Timestamp>,
    /// Whether it is one of this program's results, which is paired by target whatever its pressure.
    pub is_of_target: bool,
    pub place: Option<LatLon>,
    pub pixel: Option<[f64; 2]>,
    /// Eastward and northward, in m/s.
    pub wind: Option<[f64; 2]>,
    /// In pixels.
    pub displacement: Option<[f64; 2]>,
}

/// From where it blows, in degrees clockwise from north.
pub(super) fn from_bearing(speed: f64, direction: f64) -> [f64; 2] {
    let (sin, cos) = direction.to_radians().sin_cos();
    [-speed * sin, -speed * cos]
}

/// Runs of winds that rise, or fall, from level to level near one place. A lone wind is a run of its own.
pub fn ascents(winds: &[ReferenceWind]) -> impl Iterator<Item = &[ReferenceWind]> {
    const DRIFT_DEGREES: f64 = 0.3;
    const PAUSE: jiff::SignedDuration = jiff::SignedDuration::from_mins(30);
    winds.chunk_by(|a, b| {
        let is_near = a
            .place
            .zip(b.place)
            .is_some_and(|(a, b)| (a.lat - b.lat).abs().max((a.lon - b.lon).abs()) < DRIFT_DEGREES);
        let is_soon = a
            .time
            .zip(b.time)
            .is_none_or(|(a, b)| a.duration_since(b).abs() <= PAUSE);
        is_near && is_soon && (b.pressure < a.pressure || (a.place == b.place && a.time == b.time))
    })
}

impl ReferenceWind {
    fn of([lat, lon, x, y, u, v, speed, direction, dx, dy, pressure]: Row) -> Option<Self> {
        let known = |a: f64, b: f64| (a.is_finite() && b.is_finite()).then_some([a, b]);
        let [east, north] = from_bearing(speed, direction);
        let (place, pixel) = (known(lat, lon).map(|[lat, lon]| LatLon { lat, lon }), known(x, y));
        let (wind, displacement) = (known(u, v).or(known(east, north)), known(dx, dy));
        let is_whole = (place.is_some() || pixel.is_some()) && (wind.is_some() || displacement.is_some());
        is_whole.then_some(Self {
            place,
            pixel,
            wind,
            displacement,
            pressure: pressure.is_finite().then_some(pressure),
            time: None,
            is_of_target: pixel.is_some() && displacement.is_some(),
        })
    }
}

#[derive(Default)]
pub struct References {
    pub winds: Vec<ReferenceWind>,
    pub model: Option<super::models::Model>,
    /// About the rows of a table that were left out.
    pub notes: Vec<String>,
    pub stamp: String,
}

impl References {
    /// Every file that is named, or that may hold winds in a folder that is.
    pub fn files(paths: &[PathBuf]) -> Vec<PathBuf> {
        let files = |path: &PathBuf| super::images::references_in(path).unwrap_or(vec![path.clone()]);
        paths.iter().flat_map(files).collect()
    }

    /// The files are all of one model, or all lists of winds.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (files, mut all) = (Self::files(paths), Self::default());
        let is_model = |path: &PathBuf| {
            let head = super::ours::head_of(path);
            super::models::may_be_model(&head) && !super::ours::is_our_image(&head)
        };
        if files.iter().any(is_model) {
            all.model = Some(super::models::Model::open(paths)?);
            all.notes.extend(all.model.iter().flat_map(|model| model.notes.clone()));
        } else {
            for path in &files {
                match read(path, &mut all.notes) {
                    Ok(winds) => all.winds.extend(winds),
                    Err(why) if !paths.contains(path) => all.notes.push(format!("left out of the reference: {why}")),
                    Err(why) => return Err(why),
                }
            }
            if files.len() > 1 {
                all.notes.extend(doubts::about_several_exports(&all.winds));
            }
            if let (Some(folder), []) = (paths.first(), &all.winds[..]) {
                let notes: String = all.notes.iter().map(|note| format!("\n{note}")).collect();
                return Err(Error::file(folder, format!("the folder holds no winds{notes}")));
            }
        }
        Ok(Self {
            stamp: super::images::stamp(if all.model.is_some() { paths } else { &files }).unwrap_or_default(),
            ..all
        })
    }

    /// Whether they are observations at known places and pressures.
    pub fn is_aloft(&self) -> bool {
        let is_aloft = |wind: &ReferenceWind| wind.place.is_some() && wind.wind.is_some() && wind.pressure.is_some();
        self.winds.iter().any(is_aloft) && !self.winds.iter().any(|wind| wind.is_of_target)
    }

    /// Whether one place has winds at several pressures, so that it cannot be paired with a wind that has none.
    pub fn has_ascents(&self) -> bool {
        self.winds
            .windows(2)
            .any(|pair| pair[0].place == pair[1].place && pair[0].pressure != pair[1].pressure)
    }
}

/// That of its middle frame, if it has one and any vector passed.
pub fn time_of_export(path: &Path) -> Option<jiff::Timestamp> {
    read(path, &mut Vec::new()).ok()?.first()?.time
}

/// Rows with a status other than ok are left out.
fn read(path: &Path, notes: &mut Vec<String>) -> Result<Vec<ReferenceWind>> {
    let (bytes, failed) = (read_small(path)?, |cause: &dyn std::fmt::Display| {
        Error::file(path, cause)
    });
    let whole = |(rows, time): Export| {
        let winds = rows.into_iter().filter_map(ReferenceWind::of);
        winds.map(|wind| ReferenceWind { time, ..wind }).collect()
    };
    let winds: Vec<_> = match bytes[..] {
        [b'C', b'D', b'F', 1 | 2 | 5, ..] => whole(from_netcdf(&bytes).map_err(|cause| {
            failed(&format!("as NetCDF, only an export of vectors can serve, and not a field or a mean; give the winds as CSV ({cause})"))
        })?),
        [b'B', b'U', b'F', b'R', ..] => return Err(failed(&"BUFR is written, but not read; give the winds as CSV")),
        _ => match to_text(path, &bytes)? {
            text if text.trim_start().starts_with('{') => whole(from_json(&text).map_err(|cause| failed(&cause))?),
            text if super::igra::sniff(&text) => {
                let mut said = Vec::new();
                let winds = super::igra::read(&text, &mut said).map_err(|cause| failed(&cause))?;
                notes.extend(said.iter().map(|note| format!("{}: {note}", path.display())));
                winds
            }
            text => from_csv(path, &text, notes)?,
        },
    };
    if winds.is_empty() {
        let notes: String = notes.iter().map(|note| format!("\n{note}")).collect();
        return Err(Error::file(path, format!("it holds no wind: {NEEDED}{notes}")));
    }
    Ok(winds)
}

fn from_csv(path: &Path, text: &str, notes: &mut Vec<String>) -> Result<Vec<ReferenceWind>> {
    let [lat, _, x, ..] = &COLUMNS;
    let mut table = Table::parse(path, text, &[lat, x], &COLUMNS.each_ref())?;
    check_has_motion(&table).map_err(|why| Error::file(path, why))?;
    // Beside latitudes, an `x` may well be a map's metres, and is not needed.
    let is_read = |quantity: &Quantity| !(table.has(lat) && ["x", "y"].contains(&quantity.names[0]));
    let column = |quantity: &Quantity| match table.has(quantity).then(|| table.numbers(quantity)) {
        Some(Err(_)) if !is_read(quantity) => Ok(None),
        numbers => numbers.transpose(),
    };
    let mut rows = gather(&COLUMNS.iter().map(column).collect::<Result<Vec<_>>>()?, |_| true);
    let statuses = table.texts("status");
    let times = row_times::of(&table);
    let [mut rejected, mut at_no_level, mut impossible, mut incomplete] = <[Vec<usize>; 4]>::default();
    for (nth, row) in rows.iter_mut().enumerate() {
        if row[SPEED] == BUOYS_FILL && row[PRESSURE].is_nan() {
            row[SPEED] = f64::NAN;
        }
        let was_whole = ReferenceWind::of(*row).is_some();
        // Without its pressure, a wind would be paired with one of any height.
        let is_at_no_level = row[PRESSURE].is_finite() && !COLUMNS[PRESSURE].possible.contains(&row[PRESSURE]);
        for (value, quantity) in row.iter_mut().zip(&COLUMNS) {
            *value = if quantity.possible.contains(value) {
                *value
            } else {
                f64::NAN
            };
        }
        if statuses
            .as_ref()
            .is_some_and(|statuses| !statuses[nth].eq_ignore_ascii_case("ok"))
        {
            *row = [f64::NAN; _];
            rejected.push(nth);
        } else if is_at_no_level {
            *row = [f64::NAN; _];
            at_no_level.push(nth);
        } else if ReferenceWind::of(*row).is_none() {
            if was_whole { &mut impossible } else { &mut incomplete }.push(nth);
        }
    }
    table.note_left_out(&rejected, "the status is not ok");
    table.note_left_out(
        &at_no_level,
        "the pressure is impossible in hPa; name any other unit, as in pressure (Pa)",
    );
    table.note_left_out(&impossible, "a value is impossible");
    table.note_left_out(&incomplete, "a value is missing, or is a fill value");
    let lacks_pressure =
        |&nth: &usize| ReferenceWind::of(rows[nth]).is_some_and(|wind| wind.pressure.is_none() && !wind.is_of_target);
    if table.has(&COLUMNS[PRESSURE]) {
        let without_pressure = Vec::from_iter((0..rows.len()).filter(lacks_pressure));
        let pairing = match rows.iter().any(|row| row[PRESSURE].is_finite()) {
            true => "they are not paired with winds that have heights",
            false => "they are paired whatever their height",
        };
        table.note(&without_pressure, "given no pressure", pairing);
    }
    let doubt_about_speeds = doubts::about_speeds(&rows);
    let timed = |(nth, row): (usize, Row)| {
        Some(ReferenceWind {
            time: times.each.get(nth).copied().flatten(),
            ..ReferenceWind::of(row)?
        })
    };
    let winds: Vec<_> = rows.into_iter().enumerate().filter_map(timed).collect();
    let unread = doubts::about_columns(&table, &winds, times.each.is_empty());
    let doubts = times
        .doubts
        .into_iter()
        .chain(unread)
        .chain(doubts::about_units(&table))
        .chain(doubts::about_comments(&table, text))
        .chain(doubt_about_speeds);
    notes.extend(table.notes);
    notes.extend(doubts.map(|doubt| format!("{}: {doubt}", path.display())));
    Ok(winds)
}

fn check_has_motion(table: &Table) -> Result<(), String> {
    let [_, _, _, _, u, v, speed, direction, dx, dy, _] = &COLUMNS;
    if [[u, v], [speed, direction], [dx, dy]]
        .iter()
        .any(|pair| pair.iter().all(|column| table.has(column)))
    {
        return Ok(());
    }
    let unread = Vec::from_iter(table.other_figures(&COLUMNS).take(COLUMNS_NAMED)).join(", ");
    let unread = if unread.is_empty() {
        unread
    } else {
        format!(". Among the columns that are not read: {unread}")
    };
    Err(format!("it holds no wind: {NEEDED}{unread}"))
}

fn gather(columns: &[Option<Vec<f64>>], is_wanted: impl Fn(&usize) -> bool) -> Vec<Row> {
    let count = columns.iter().flatten().map(Vec::len).min().unwrap_or(0);
    (0..count)
        .filter(is_wanted)
        .map(|row| std::array::from_fn(|n| columns[n].as_ref().map_or(f64::NAN, |column| column[row])))
        .collect()
}

fn from_json(text: &str) -> serde_json::Result<Export> {
    let file: Value = serde_json::from_str(text)?;
    let features = file["features"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|feature| &feature["properties"]);
    let vectors = file["vectors"].as_array().into_iter().flatten();
    let vectors = vectors
        .flat_map(|vector| [vector, &vector["second_layer"]])
        .chain(features);
    let row = |vector: &Value| COLUMNS.map(|column| vector[column.names[0]].as_f64().unwrap_or(f64::NAN));
    let middle = file["inputs"].as_array().and_then(|inputs| inputs.iter().nth_back(1));
    let time = middle.and_then(|input| input["time"].as_str()?.parse().ok());
    Ok((
        vectors.filter(|vector| vector["status"] == "ok").map(row).collect(),
        time,
    ))
}

fn from_netcdf(bytes: &[u8]) -> netcdf_reader::Result<Export> {
    let file = netcdf_reader::NcFile::from_bytes(bytes)?;
    let values = |name: &str| {
        file.read_variable_masked(name)
            .map(|values| values.into_iter().collect::<Vec<f64>>())
    };
    let (status, x, y) = (values("status")?, values("x")?, values("y")?);
    let mut columns = COLUMNS.map(|column| values(column.names[0]).ok());
    if status.len() == x.len() * y.len() {
        columns[2] = Some(y.iter().flat_map(|_| &x).copied().collect());
        columns[3] = Some(y.iter().flat_map(|&y| x.iter().map(move |_| y)).collect());
    }
    let seconds = values("time").ok().and_then(|seconds| seconds.first().copied());
    let time = seconds.and_then(|seconds| jiff::Timestamp::from_second(seconds as i64).ok());
    Ok((gather(&columns, |&row| status.get(row) == Some(&0.0)), time))
}
