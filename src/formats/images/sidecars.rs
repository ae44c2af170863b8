//! What maps keep beside a picture: a world file, a `.prj`, GDAL's `.aux.xml` and a `.msk`.

use super::fault::guarded;
use super::samples::Packing;
use super::{Bytes, Image, ReadOptions};
use crate::base::error::{Error, Result};
use crate::base::text::read_text;
use crate::geo::{Affine, Crs};
use std::path::{Path, PathBuf};

const PICTURES: [&str; 8] = ["tif", "tiff", "png", "jpg", "jpeg", "gif", "bmp", "pgm"];

/// Those that exist, the weakest first.
pub fn of(picture: &Path) -> Vec<PathBuf> {
    let ending = picture.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !PICTURES.contains(&ending.as_str()) {
        return Vec::new();
    }
    let short = format!("{}{}w", &ending[..1], &ending[ending.len() - 1..]);
    let beside = |ending: &str| {
        let either_case = [ending.to_owned(), ending.to_uppercase()].map(|ending| picture.with_extension(ending));
        either_case.into_iter().find(|path| path.is_file())
    };
    let world = beside(&short)
        .or_else(|| beside(&format!("{ending}w")))
        .or_else(|| beside("wld"));
    let added =
        ["aux.xml", "msk"].map(|ending| Some(picture.with_added_extension(ending)).filter(|path| path.is_file()));
    [world, beside("prj")].into_iter().chain(added).flatten().collect()
}

/// As in GDAL, an `.aux.xml` overrules the picture, which overrules the other files.
pub fn apply(sidecars: &[PathBuf], image: &mut Image) -> Result<()> {
    let own = image.metadata.placement.clone();
    for path in sidecars {
        let placement = &mut image.metadata.placement;
        match path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .as_str()
        {
            "msk" => apply_mask(path, image)?,
            "xml" => apply_auxiliary(&read_text(path)?, image).map_err(|why| Error::file(path, why))?,
            "prj" if own.crs.is_none() => placement.crs = Some(Crs::parse(&read_text(path)?)),
            "prj" => {}
            _ if own.grid.is_none() => {
                let unreadable = || Error::file(path, "a world file holds six numbers, one to a line");
                let [x_across, y_across, x_down, y_down, x, y] =
                    six(&read_text(path)?.replace(',', ".")).ok_or_else(unreadable)?;
                placement.grid = Some(Affine {
                    origin: [x, y],
                    steps: [[x_across, y_across], [x_down, y_down]],
                });
            }
            _ => {}
        }
    }
    let source = if image.metadata.placement == own {
        "its GeoTIFF keys"
    } else {
        "the world file, .prj or .aux.xml beside it"
    };
    image.metadata.place(source);
    Ok(())
}

pub fn six(text: &str) -> Option<[f64; 6]> {
    let words = text
        .split(|letter: char| letter == ',' || letter.is_whitespace())
        .filter(|word| !word.is_empty());
    words
        .map(|word| word.parse().ok())
        .collect::<Option<Vec<f64>>>()?
        .try_into()
        .ok()
}

fn apply_mask(path: &Path, image: &mut Image) -> Result<()> {
    let mask = guarded(path, || {
        super::open(Bytes::lazy(path)?, &ReadOptions::default())?.decode(0)
    })?;
    if mask.values.len() != image.values.len() {
        return Err(Error::file(path, "the mask is not of its picture's size"));
    }
    let hidden = image
        .values
        .iter_mut()
        .zip(mask.values)
        .filter(|(_, shown)| *shown == 0.0);
    hidden.for_each(|(value, _)| *value = f32::NAN);
    Ok(())
}

fn apply_auxiliary(text: &str, Image { values, metadata, .. }: &mut Image) -> Result<(), roxmltree::Error> {
    fn text_in<'a>(node: roxmltree::Node<'a, '_>, name: &str) -> Option<&'a str> {
        node.children()
            .find(|child| child.has_tag_name(name))?
            .text()
            .map(str::trim)
    }
    let document = roxmltree::Document::parse(text)?;
    let (root, placement) = (document.root_element(), &mut metadata.placement);
    placement.crs = text_in(root, "SRS").map(Crs::parse).or(placement.crs.take());
    placement.grid = text_in(root, "GeoTransform")
        .and_then(six)
        .map(Affine::from_gdal)
        .or(placement.grid);

    let wanted = metadata
        .channel
        .as_deref()
        .and_then(|name| name.strip_prefix("band"))
        .unwrap_or("1");
    let band = root.children().find(|child| child.attribute("band") == Some(wanted));
    if let Some(band) = band.filter(|_| !metadata.is_unpacked) {
        let number = |name: &str| text_in(band, name)?.parse().ok();
        let packing = Packing {
            fills: number("NoDataValue").into_iter().collect(),
            scale: number("Scale").unwrap_or(1.0),
            offset: number("Offset").unwrap_or(0.0),
            ..Packing::default()
        };
        values
            .iter_mut()
            .for_each(|value| *value = packing.unpack((*value).into()) as f32);
        metadata.units = text_in(band, "UnitType").map(String::from).or(metadata.units.take());
    }
    Ok(())
}
