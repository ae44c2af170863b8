//! Files in each format, written from their specifications.

use netcdf_writer::{NcAttrValue, NcFileBuilder, NcWriteOptions, NcWriteType};
use std::io::{Cursor, Write};

pub fn npy_of(description: &str, shape: &str, is_fortran: bool, data: &[u8]) -> Vec<u8> {
    let header = format!(
        "{{'descr': '{description}', 'fortran_order': {}, 'shape': ({shape}), }}",
        if is_fortran { "True" } else { "False" }
    );
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

pub fn npy([width, height]: [usize; 2], values: &[f32]) -> Vec<u8> {
    npy_of(
        "<f4",
        &format!("{height}, {width}"),
        false,
        bytemuck::cast_slice(values),
    )
}

pub fn picture(picture: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png16([width, height]: [usize; 2], values: &[f32]) -> Vec<u8> {
    let counts = values.iter().map(|&value| value.round() as u16).collect();
    picture(
        image::ImageBuffer::<image::Luma<u16>, Vec<u16>>::from_raw(width as u32, height as u32, counts).unwrap(),
        image::ImageFormat::Png,
    )
}

pub fn gif([width, height]: [u16; 2], indices: &[u8]) -> Vec<u8> {
    let palette: Vec<u8> = (0..=255).flat_map(|n: u8| [255 - n, n.wrapping_mul(7), 9]).collect();
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette).unwrap();
    encoder
        .write_frame(&gif::Frame::from_indexed_pixels(width, height, indices, None))
        .unwrap();
    encoder.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Float pages. With a key directory it is a GeoTIFF of 1 km pixels, with a scale, an offset and a nodata of -1.
pub fn tiff([width, height]: [usize; 2], pages: &[Vec<f32>], geo_keys: &[u16]) -> Vec<u8> {
    use tiff::tags::Tag;
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    for page in pages {
        let mut image = encoder
            .new_image::<tiff::encoder::colortype::Gray32Float>(width as u32, height as u32)
            .unwrap();
        if !geo_keys.is_empty() {
            let tags = image.encoder();
            tags.write_tag(Tag::GeoKeyDirectoryTag, geo_keys).unwrap();
            tags.write_tag(Tag::ModelPixelScaleTag, &[1000.0, 1000.0, 0.0][..])
                .unwrap();
            tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 499_500.0, 500.0, 0.0][..])
                .unwrap();
            tags.write_tag(Tag::GdalNodata, "-1").unwrap();
            let items = r#"<Item name="OFFSET" sample="0" role="offset">100</Item><Item name="SCALE" sample="0" role="scale">0.5</Item>"#;
            tags.write_tag(Tag::Unknown(42_112), items).unwrap();
        }
        image.write_data(page).unwrap();
    }
    bytes.into_inner()
}

/// Attributes as `name=value` between semicolons. A value is text unless it is numbers, and `1i` is a short.
fn attributes(listed: &str) -> impl Iterator<Item = (&str, NcAttrValue)> {
    listed
        .split(';')
        .filter_map(|pair| pair.trim().split_once('='))
        .map(|(name, text)| {
            let shorts = text
                .split(',')
                .map(|part| part.strip_suffix('i')?.parse().ok())
                .collect::<Option<_>>()
                .map(NcAttrValue::Shorts);
            let doubles = text
                .split(',')
                .map(|part| part.parse().ok())
                .collect::<Option<_>>()
                .map(NcAttrValue::Doubles);
            (
                name,
                shorts
                    .or(doubles)
                    .unwrap_or(NcAttrValue::Chars(text.trim_matches('\'').into())),
            )
        })
}

#[derive(Default)]
pub struct NetCdf {
    file: NcFileBuilder,
    dimensions: Vec<(String, netcdf_writer::DimensionId)>,
}

impl NetCdf {
    pub fn group(mut self, path: &str, listed: &str) -> Self {
        for (name, value) in attributes(listed) {
            if path.is_empty() {
                self.file.add_attribute(name, value)
            } else {
                self.file.add_group_attribute(path, name, value)
            }
            .unwrap();
        }
        self
    }

    pub fn variable<T: NcWriteType>(mut self, path: &str, shape: &[(&str, usize)], values: &[T], listed: &str) -> Self {
        for &(name, size) in shape {
            if self.dimensions.iter().all(|known| known.0 != name) {
                self.dimensions
                    .push((name.into(), self.file.add_dimension(name, size as u64).unwrap()));
            }
        }
        let ids: Vec<_> = shape
            .iter()
            .map(|(name, _)| self.dimensions.iter().find(|known| known.0 == *name).unwrap().1)
            .collect();
        let variable = self.file.add_variable_path::<T>(path, &ids).unwrap();
        attributes(listed).for_each(|(name, value)| self.file.add_variable_attribute(variable, name, value).unwrap());
        self.file.write_variable(variable, values).unwrap();
        self
    }

    pub fn axis(self, name: &str, count: usize, (first, step): (f64, f64), listed: &str) -> Self {
        self.variable(
            name,
            &[(name, count)],
            &(0..count).map(|n| first + step * n as f64).collect::<Vec<_>>(),
            listed,
        )
    }

    /// A list of strings along a dimension that is already there.
    pub fn texts(mut self, name: &str, dimension: &str, texts: &[&str]) -> Self {
        let known = self.dimensions.iter().find(|known| known.0 == dimension).unwrap();
        let variable = self.file.add_string_variable(name, &[known.1]).unwrap();
        self.file.write_string_variable(variable, texts).unwrap();
        self
    }

    pub fn classic(self) -> Vec<u8> {
        self.file.to_vec(NcWriteOptions::classic()).unwrap().1
    }

    pub fn hdf5(self) -> Vec<u8> {
        self.file
            .to_vec(NcWriteOptions {
                format: netcdf_writer::NcWriteFormat::Nc4,
            })
            .unwrap()
            .1
    }
}

/// Kelvin on a grid of 0.05 degrees about the equator, at some minutes past midnight.
pub fn lat_lon_frame([width, height]: [usize; 2], values: &[f32], minutes: f64, is_south_up: bool) -> Vec<u8> {
    let step = if is_south_up { 0.05 } else { -0.05 };
    NetCdf::default()
        .axis(
            "lat",
            height,
            (-step * height as f64 / 2.0, step),
            "units=degrees_north",
        )
        .axis("lon", width, (100.0, 0.05), "units=degrees_east")
        .variable("time", &[], &[minutes], "units=minutes since 2024-1-1 0:0:0 UTC")
        .variable("bt", &[("lat", height), ("lon", width)], values, "units=K")
        .classic()
}

/// An ABI L1b frame whose first pixel is at the scan angles of the specification's worked example.
pub fn abi([width, height]: [usize; 2], counts: &[i16], minute: usize) -> Vec<u8> {
    let view = "grid_mapping_name=geostationary; perspective_point_height=35786023; semi_major_axis=6378137; \
                semi_minor_axis=6356752.31414; longitude_of_projection_origin=-75; sweep_angle_axis=x";
    let packing =
        "_Unsigned=true; _FillValue=-1i; scale_factor=0.0025; add_offset=-1; grid_mapping=goes_imager_projection";
    let file = NetCdf::default()
        .group(
            "",
            &format!("platform_ID=G16; time_coverage_start=2024-10-09T18:{minute:02}:20.5Z"),
        )
        .axis("x", width, (-0.024_052, 56e-6), "units=rad")
        .axis("y", height, (0.095_340, -56e-6), "units=rad")
        .variable("goes_imager_projection", &[], &[0], view)
        .variable("Rad", &[("y", height), ("x", width)], counts, packing);
    let constants = [
        ("planck_fk1", 10_803.3),
        ("planck_fk2", 1392.74),
        ("planck_bc1", 0.0755),
        ("planck_bc2", 0.99975),
        ("band_id", 13.0),
        ("band_wavelength", 10.33),
    ];
    constants
        .into_iter()
        .fold(file, |file, (name, value)| file.variable(name, &[], &[value], ""))
        .hdf5()
}

/// A regional FY-4 scan at 4 km. A count is 1000 times the kelvin under 340, in a table of 65,536.
pub fn fy4(model: char, [width, height]: [usize; 2], [column, line]: [usize; 2], counts: &[u16]) -> Vec<u8> {
    let (data, tables, window) = if model == 'A' {
        ("", "", 12)
    } else {
        ("Data/", "Calibration/", 13)
    };
    let root = format!(
        "Satellite Name=FY4{model}; NOMCenterLon=104.7; NOMSatHeight=42164000; dEA=6378.137; dObRecFlat=298.257; Begin Line Number={line}; \
         Begin Pixel Number={column}; Observing Beginning Date=2024-07-01; Observing Beginning Time=03:15:00.000"
    );
    let table: Vec<f32> = (0..65_536).map(|count| 340.0 - count as f32 / 1000.0).collect();
    let add = |file: NetCdf, channel: usize| {
        let counts: Vec<u16> = counts
            .iter()
            .map(|&count| if channel == window { count } else { 0 })
            .collect();
        file.variable(
            &format!("{data}NOMChannel{channel}"),
            &[("rows", height), ("columns", width)],
            &counts,
            "FillValue=65535",
        )
        .variable(
            &format!("{tables}CALChannel{channel}"),
            &[("counts", table.len())],
            &table,
            "valid_range=100,500",
        )
    };
    [12, 13]
        .into_iter()
        .fold(NetCdf::default().group("", &root), add)
        .hdf5()
}

pub fn odim(values: &[f64; 64]) -> Vec<u8> {
    let place = "projdef=+proj=merc +ellps=WGS84; xsize=8; ysize=8; UL_lon=10; UL_lat=0.4; LR_lon=10.8; LR_lat=-0.4";
    NetCdf::default()
        .group("", "Conventions=ODIM_H5/V2_2")
        .group("what", "date='20180824'; time='181500'")
        .group("where", place)
        .group(
            "dataset1/what",
            "quantity=RATE; gain=2; offset=0; nodata=-9999000; undetect=-8888000",
        )
        .variable("dataset1/data1/data", &[("rows", 8), ("columns", 8)], values, "")
        .hdf5()
}

/// A segment of Himawari's band 13, 20 columns wide, whose column 10 and line 10 are under the satellite.
pub fn hsd(first_line: u16, counts: &[u16]) -> Vec<u8> {
    let shorts = |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let doubles = |values: &[f64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let names = format!("{:\0<16}{:\0<16}FLDK\0\0", "Himawari-9", "MSC").into_bytes();
    let planck = [
        -0.003,
        20.0,
        0.0,
        1.0,
        0.0,
        0.0,
        0.0,
        0.0,
        299_792_458.0,
        6.626_069_57e-34,
        1.380_648_8e-23,
    ];
    let mut blocks = vec![
        [
            vec![11, 0, 0],
            names,
            shorts(&[300]),
            doubles(&[60_000.125]),
            vec![0; 228],
        ]
        .concat(),
        [shorts(&[16, 20, counts.len() as u16 / 20]), vec![0]].concat(),
        [
            doubles(&[140.7]),
            20_466_275u32.to_le_bytes().repeat(2),
            10f32.to_le_bytes().repeat(2),
            doubles(&[42_164.0, 6378.137, 6356.7523]),
        ]
        .concat(),
        vec![],
        [
            shorts(&[13]),
            doubles(&[10.4]),
            shorts(&[12, 65_535, 65_534]),
            doubles(&planck),
        ]
        .concat(),
        vec![],
        shorts(&[0, first_line]),
    ];
    blocks.resize(11, vec![0; 4]);
    let framed = blocks.into_iter().zip(1..).map(|(fields, number)| {
        let length = if number == 10 {
            (fields.len() as u32 + 5).to_le_bytes().to_vec()
        } else {
            shorts(&[fields.len() as u16 + 3])
        };
        [vec![number], length, fields].concat()
    });
    framed.chain([shorts(counts)]).flatten().collect()
}
