//! GeoTIFF's tags and keys.

use super::{text, whole_numbers};
use crate::geo::{Affine, Crs, Figure, Method, Parameters};
use crate::image::frame::Placement;
use std::collections::HashMap;
use tiff_reader::Ifd;

const PIXEL_SCALE: u16 = 33_550;
const TIE_POINTS: u16 = 33_922;
const TRANSFORMATION: u16 = 34_264;
const KEY_DIRECTORY: u16 = 34_735;
const DOUBLES: u16 = 34_736;
const TEXTS: u16 = 34_737;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_CODE: u16 = 2048;
const ANGULAR_UNITS: u16 = 2054;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PRIME_MERIDIAN: u16 = 2061;
const PROJECTED_CODE: u16 = 3072;
const PROJECTION_CODE: u16 = 3074;
const METHOD: u16 = 3075;
const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;

const USER_DEFINED: u32 = 32_767;
const GEOGRAPHIC_MODEL: u32 = 2;
const PIXEL_IS_POINT: u32 = 2;

const METHODS: [(u32, Method); 22] = [
    (1, Method::Plain("tmerc")),
    (3, Method::ObliqueMercator { is_centred: false }),
    (7, Method::Cylinder("merc")),
    (8, Method::Cone("lcc")),
    (9, Method::Cone("lcc")),
    (10, Method::Plain("laea")),
    (11, Method::Cone("aea")),
    (12, Method::Plain("aeqd")),
    (13, Method::Cone("eqdc")),
    (14, Method::Plain("stere")),
    (15, Method::PolarStereographic),
    (16, Method::Plain("sterea")),
    (17, Method::Cylinder("eqc")),
    (18, Method::Plain("cass")),
    (19, Method::Plain("gnom")),
    (20, Method::Plain("mill")),
    (21, Method::Plain("ortho")),
    (22, Method::Plain("poly")),
    (23, Method::Plain("robin")),
    (24, Method::Plain("sinu")),
    (28, Method::Cylinder("cea")),
    (9815, Method::ObliqueMercator { is_centred: true }),
];
/// Metres in EPSG's units of length.
const LENGTHS: [(u32, f64); 7] = [
    (9001, 1.0),
    (9002, 0.3048),
    (9003, 1200.0 / 3937.0),
    (9030, 1852.0),
    (9036, 1e3),
    (9093, 1609.344),
    (9096, 0.9144),
];

pub fn has_keys(page: &Ifd) -> bool {
    [KEY_DIRECTORY, TIE_POINTS, TRANSFORMATION]
        .iter()
        .any(|&tag| page.tag(tag).is_some())
}

fn reals(page: &Ifd, tag: u16) -> Vec<f64> {
    page.tag(tag).and_then(|tag| tag.value.as_f64_vec()).unwrap_or_default()
}

pub fn placement(page: &Ifd, warnings: &mut Vec<String>) -> Placement {
    let keys = Keys::of(page);
    let corner = match (
        &reals(page, PIXEL_SCALE)[..],
        &reals(page, TIE_POINTS)[..],
        &reals(page, TRANSFORMATION)[..],
    ) {
        (&[across, down, ..], &[column, row, _, x, y, _], _) => {
            warnings.extend(
                (down < 0.0).then(|| "its ModelPixelScale is negative, and is read as north up, as GDAL does".into()),
            );
            Some([x - column * across, across, 0.0, y + row * down.abs(), 0.0, -down.abs()])
        }
        (_, _, &[x_across, x_down, _, x, y_across, y_down, _, y, ..]) => {
            Some([x, x_across, x_down, y, y_across, y_down])
        }
        (_, [_, ..], _) => {
            let crs = Some(Err(
                "its GeoTIFF grid is given by control points, which is not supported".into(),
            ));
            return Placement { crs, grid: None };
        }
        _ => None,
    };
    let centred = |numbers: [f64; 6]| match (Affine::from_gdal(numbers), keys.code(RASTER_TYPE)) {
        (grid, Some(PIXEL_IS_POINT)) => Affine {
            origin: [numbers[0], numbers[3]],
            ..grid
        },
        (grid, _) => grid,
    };
    Placement {
        crs: keys.crs(text(page, TEXTS).unwrap_or_default()),
        grid: corner.map(centred),
    }
}

struct Keys(HashMap<u16, f64>);

impl Keys {
    fn of(page: &Ifd) -> Self {
        let (directory, doubles) = (whole_numbers(page, KEY_DIRECTORY), reals(page, DOUBLES));
        let key = |&[key, location, _, value]: &[u64; 4]| match location as u16 {
            0 => Some((key as u16, value as f64)),
            DOUBLES => Some((key as u16, *doubles.get(value as usize)?)),
            _ => None,
        };
        Self(directory.as_chunks().0.iter().skip(1).filter_map(key).collect())
    }

    fn number(&self, keys: &[u16]) -> Option<f64> {
        keys.iter().find_map(|key| self.0.get(key)).copied()
    }

    fn code(&self, key: u16) -> Option<u32> {
        self.number(&[key])
            .map(|code| code as u32)
            .filter(|&code| code != USER_DEFINED && code != 0)
    }

    /// In the file's unit of angle.
    fn degrees(&self) -> f64 {
        match self.code(ANGULAR_UNITS) {
            Some(9101) => 1f64.to_degrees(),
            Some(9105) => 0.9,
            _ => 1.0,
        }
    }

    /// In the file's unit of length, if it gives one.
    fn metres(&self) -> Result<Option<f64>, String> {
        let known = |code: u32| LENGTHS.iter().find(|unit| unit.0 == code).map(|unit| unit.1);
        match (self.code(LINEAR_UNITS).map(known), self.number(&[LINEAR_UNIT_SIZE])) {
            (Some(None), None) => Err("its GeoTIFF unit of length is not supported".into()),
            (known, stated) => Ok(known.flatten().or(stated)),
        }
    }

    fn globe(&self) -> String {
        let figure = Figure {
            semi_major: self.number(&[SEMI_MAJOR_AXIS]),
            semi_minor: self.number(&[SEMI_MINOR_AXIS]),
            inverse_flattening: self.number(&[INVERSE_FLATTENING]),
            prime_meridian: self.number(&[PRIME_MERIDIAN]).map(|angle| angle * self.degrees()),
        };
        let registered = self.code(GEOGRAPHIC_CODE).and_then(|code| Crs::from_epsg(code).ok());
        registered.map_or(figure.words(), |crs| crs.globe())
    }

    fn crs(&self, citations: &str) -> Option<Result<Crs, String>> {
        let in_units = |mut crs: Crs, unit: Option<f64>| {
            crs.unit = unit.unwrap_or(crs.unit);
            crs
        };
        // Where GeoTIFF has no code for a projection, GDAL and ESRI write it out as text.
        let written_out = citations.split_once("ESRI PE String = ").map(|(_, text)| text);
        Some(match (self.code(MODEL_TYPE), self.code(PROJECTED_CODE), written_out) {
            (Some(GEOGRAPHIC_MODEL), ..) => {
                Crs::geographic(&self.globe()).map(|crs| in_units(crs, Some(self.degrees())))
            }
            (_, Some(code), _) => Crs::from_epsg(code).map(|crs| in_units(crs, self.metres().unwrap_or(None))),
            (_, None, Some(text)) => Crs::parse(text),
            (None, None, None) if self.code(METHOD).or(self.code(PROJECTION_CODE)).is_none() => return None,
            _ => self
                .metres()
                .and_then(|metres| Ok(in_units(self.user_defined(metres.unwrap_or(1.0))?, metres))),
        })
    }

    fn user_defined(&self, metres: f64) -> Result<Crs, String> {
        let method = self
            .code(METHOD)
            .and_then(|code| METHODS.iter().find(|known| known.0 == code));
        let Some(&(_, method)) = method else {
            let (zone, side) = match self.code(PROJECTION_CODE) {
                Some(code @ 16_001..=16_060) => (code - 16_000, ""),
                Some(code @ 16_101..=16_160) => (code - 16_100, " +south"),
                _ => return Err("its GeoTIFF projection is not supported".into()),
            };
            return Crs::parse(&format!("+proj=utm +zone={zone}{side} {}", self.globe()));
        };
        let angle = |keys: &[u16]| self.number(keys).map(|angle| angle * self.degrees());
        let parameters = Parameters {
            latitude: angle(&[3081, 3085, 3089]),
            longitude: angle(&[3095, 3080, 3084, 3088]),
            parallels: [angle(&[3078]), angle(&[3079])],
            scale: self.number(&[3092, 3093]),
            false_origin: [[3082, 3086, 3090], [3083, 3087, 3091]]
                .map(|keys| self.number(&keys).map(|length| length * metres)),
            height: None,
            azimuth: angle(&[3094]),
            grid_angle: angle(&[3096]),
        };
        Crs::projected(method, &parameters, &self.globe())
    }
}
