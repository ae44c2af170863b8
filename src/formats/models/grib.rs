//! GRIB2 fields on pressure levels. Octets are numbered from 1, as in the WMO's templates.

use super::grid::Grid;
use super::{Field, GRAVITY, Listing, Quantity};
use crate::formats::images::{Bytes, Fault};
use crate::geo::{Axis, Crs, LatLon, Navigation};

use grib::Grib2SubmessageDecoder;
use jiff::Timestamp;
use std::io::{Read, Seek, SeekFrom};

const ISOBARIC: u8 = 100;
const NO_SURFACE: u8 = 255;
/// The products of one moment: a forecast or analysis, a member of an ensemble, and its mean.
const INSTANT_TEMPLATES: std::ops::RangeInclusive<u16> = 0..=2;
/// Of the last of those, the octet that says what it is of the ensemble, and the codes for means. Others are spreads.
const DERIVED_TEMPLATE: u16 = 2;
const DERIVED_OCTET: usize = 35;
const MEANS: [u8; 3] = [0, 1, 6];
const LONGEST_HEADING: usize = 256;

// Flags of a grid.
const WINDS_ALONG_GRID: u8 = 0x08;
const ROWS_RUN_WEST: u8 = 0x80;
const ROWS_GO_NORTH: u8 = 0x40;
const OTHER_SCANNING: u8 = 0x3f;
const SOUTH_POLE: u8 = 0x80;

pub fn edition(head: &[u8]) -> Option<u8> {
    let mut starts = head.windows(8).take(LONGEST_HEADING);
    starts
        .find(|start| start.starts_with(b"GRIB") && matches!(start[7], 1 | 2))
        .map(|start| start[7])
}

/// With what its values are multiplied by.
fn quantity(category: u8, number: u8) -> Option<(Quantity, f32)> {
    match (category, number) {
        (0, 0) => Some((Quantity::Temperature, 1.0)),
        (2, 2) => Some((Quantity::U, 1.0)),
        (2, 3) => Some((Quantity::V, 1.0)),
        (3, 4) => Some((Quantity::Height, GRAVITY.recip())),
        (3, 5) => Some((Quantity::Height, 1.0)),
        _ => None,
    }
}

pub fn list(bytes: Bytes) -> Result<Listing, Fault> {
    let damaged = |cause| format!("it is truncated or damaged ({cause})");
    let file = grib::from_reader(bytes.seekable()?).map_err(damaged)?;
    let (mut fields, mut grid) = (Vec::new(), None);
    for (_, message) in file.iter() {
        let product = message.prod_def();
        let is_spread = product.prod_tmpl_num() == DERIVED_TEMPLATE
            && product
                .iter()
                .nth(DERIVED_OCTET - 6)
                .is_some_and(|code| !MEANS.contains(code));
        let is_wanted =
            message.indicator().discipline == 0 && !is_spread && INSTANT_TEMPLATES.contains(&product.prod_tmpl_num());
        let named = product
            .parameter_category()
            .zip(product.parameter_number())
            .filter(|_| is_wanted);
        let level = product
            .fixed_surfaces()
            .filter(|(own, other)| (own.surface_type, other.surface_type) == (ISOBARIC, NO_SURFACE));
        let Some(((quantity, factor), (level, _))) = named
            .and_then(|(category, number)| quantity(category, number))
            .zip(level)
        else {
            continue;
        };
        let octets: Vec<u8> = message.grid_def().iter().copied().collect();
        if *grid.get_or_insert_with(|| octets.clone()) != octets {
            return Err("its fields are on more than one grid".into());
        }
        let valid = message
            .temporal_info()
            .forecast_time_target
            .ok_or("a field has no valid time")?;
        let points = message.grid_def().num_points() as usize;
        let (bytes, sections) = (
            bytes.clone(),
            [&message.5, &message.6, &message.7].map(|section| (section.body.offset, section.body.size)),
        );
        fields.push(Field {
            quantity,
            hpa: (level.value() / 100.0) as f32,
            time: Timestamp::from_second(valid.timestamp())?,
            decode: Box::new(move || decode(&bytes, sections, points, factor)),
        });
    }
    fields.retain(|field| field.hpa > 0.0);
    let grid = grid
        .filter(|_| !fields.is_empty())
        .ok_or("it holds no temperature, height or wind on pressure levels")?;
    Ok(Listing {
        grid: Definition(&grid).grid()?,
        fields,
        has_more_members: false,
    })
}

/// `sections` are the starts and lengths of a field's last three.
fn decode(bytes: &Bytes, sections: [(usize, usize); 3], points: usize, factor: f32) -> Result<Vec<f32>, Fault> {
    let mut file = bytes.seekable()?;
    let [packing, bitmap, data] = sections.map(|(start, length)| {
        let mut section = Vec::new();
        file.seek(SeekFrom::Start(start as u64))?;
        file.by_ref()
            .take(length as u64)
            .read_to_end(&mut section)
            .map(|_| section)
    });
    let undecodable = |cause| match cause {
        grib::GribError::DecodeError(grib::DecodeError::NotSupported(..)) => {
            "its packing is not read; convert it with `grib_set -r -s packingType=grid_simple`".into()
        }
        cause => format!("a field cannot be decoded ({cause})"),
    };
    let decoder = Grib2SubmessageDecoder::new(points, packing?, bitmap?, data?).map_err(undecodable)?;
    Ok(decoder
        .dispatch()
        .map_err(undecodable)?
        .map(|value| value * factor)
        .collect())
}

/// The grid's section, from its sixth octet.
struct Definition<'a>(&'a [u8]);

impl Definition<'_> {
    fn octet(&self, number: usize) -> u8 {
        self.0.get(number - 6).copied().unwrap_or(0)
    }

    fn whole(&self, first: usize) -> u32 {
        u32::from_be_bytes(std::array::from_fn(|n| self.octet(first + n)))
    }

    /// The first bit is the sign.
    fn degrees(&self, first: usize) -> f64 {
        let size = f64::from(self.whole(first) & (u32::MAX >> 1)) / 1e6;
        if self.octet(first) >= 0x80 { -size } else { size }
    }

    fn place(&self, first: usize) -> LatLon {
        LatLon {
            lat: self.degrees(first),
            lon: self.degrees(first + 4),
        }
    }

    /// As PROJ takes it.
    fn earth(&self) -> String {
        let scaled = |first: usize| f64::from(self.whole(first + 1)) / 10f64.powi(self.octet(first).into());
        let [major, minor] = match self.octet(15) {
            0 => [6_367_470.0; 2],
            1 => [scaled(16); 2],
            2 => [6_378_160.0, 6_356_775.0],
            3 => [1e3 * scaled(21), 1e3 * scaled(26)],
            4 | 5 => [6_378_137.0, 6_356_752.314],
            7 => [scaled(21), scaled(26)],
            8 => [6_371_200.0; 2],
            _ => [6_371_229.0; 2],
        };
        format!("+a={major} +b={minor}")
    }

    fn grid(&self) -> Result<Grid, Fault> {
        let template = u16::from_be_bytes([self.octet(13), self.octet(14)]);
        let scanning = match template {
            0 => self.octet(72),
            20 | 30 => self.octet(65),
            _ => {
                let known = "latitude and longitude, Lambert conformal or polar stereographic";
                return Err(format!("its grid is of template 3.{template}, and must be {known}").into());
            }
        };
        let size = [31, 35].map(|first| self.whole(first) as usize);
        if scanning & OTHER_SCANNING != 0 || size[0].checked_mul(size[1]) != Some(self.whole(7) as usize) {
            return Err("its points are not stored in whole rows that all run one way".into());
        }
        let ways =
            [scanning & ROWS_RUN_WEST == 0, scanning & ROWS_GO_NORTH != 0].map(|rises| if rises { 1.0 } else { -1.0 });
        match template {
            0 => Grid::new(self.in_degrees(size, ways[0])?, size, false),
            _ => Grid::new(
                self.on_map(template, ways)?,
                size,
                self.octet(47) & WINDS_ALONG_GRID != 0,
            ),
        }
    }

    /// The steps come from the corners, since the stated ones are rounded.
    fn in_degrees(&self, size: [usize; 2], way: f64) -> Result<Navigation, String> {
        if !matches!(self.whole(39), 0 | u32::MAX) {
            return Err("its angles are not in millionths of a degree".into());
        }
        let (first, last) = (self.place(47), self.place(56));
        let across = Some((way * (last.lon - first.lon)).rem_euclid(360.0))
            .filter(|&span| span > 0.0)
            .unwrap_or(360.0);
        let [columns, rows] = size.map(|count| (count.max(2) - 1) as f64);
        let axes = [
            Axis::regular(first.lon, way * across / columns),
            Axis::regular(first.lat, (last.lat - first.lat) / rows),
        ];
        Navigation::on_axes(&Crs::degrees(), axes, false)
    }

    fn on_map(&self, template: u16, ways: [f64; 2]) -> Result<Navigation, String> {
        let (true_at, meridian) = (self.degrees(48), (self.degrees(52) + 180.0).rem_euclid(360.0) - 180.0);
        let pole = if self.octet(64) & SOUTH_POLE == 0 { 90.0 } else { -90.0 };
        let projection = match template {
            30 => format!(
                "+proj=lcc +lat_1={} +lat_2={} +lat_0={true_at}",
                self.degrees(66),
                self.degrees(70)
            ),
            _ => format!("+proj=stere +lat_0={pole} +lat_ts={}", true_at.copysign(pole)),
        };
        let definition = format!("{projection} +lon_0={meridian} {}", self.earth());
        let steps = [
            ways[0] * f64::from(self.whole(56)) / 1e3,
            ways[1] * f64::from(self.whole(60)) / 1e3,
        ];
        let from =
            |start: [f64; 2]| Navigation::new(&definition, [0, 1].map(|axis| Axis::regular(start[axis], steps[axis])));
        from(
            from([0.0; 2])?
                .project(self.place(39))
                .ok_or("its first point is not on its map")?,
        )
    }
}
