//! Projections and grids that are easy to misread. The expected places are PROJ's.

use crate::fixtures::{NetCdf, png16};
use crate::support::{Folder, assert_near, number, pixels};
use serde_json::Value;

const ESRI_KROVAK: &str = r#"PROJCS["S-JTSK",GEOGCS["S-JTSK",DATUM["S-JTSK",SPHEROID["Bessel",6377397.155,299.1528128]],
    PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]],PROJECTION["Krovak"],PARAMETER["Scale_Factor",0.9999],
    PARAMETER["Pseudo_Standard_Parallel_1",78.5],PARAMETER["Azimuth",30.28813975277778],
    PARAMETER["Longitude_Of_Center",24.83333333333333],PARAMETER["Latitude_Of_Center",49.5],
    PARAMETER["X_Scale",1],PARAMETER["Y_Scale",1],PARAMETER["XY_Plane_Rotation",0],UNIT["Meter",1]]"#;
const CONE_WITH_TWO_ORIGINS: &str = r#"PROJCRS["LTF2004",BASEGEOGCRS["LTF2004",DATUM["LTF2004",
    ELLIPSOID["GRS 1980",6378137,298.257222101]],ANGLEUNIT["degree",0.0174532925199433]],
    CONVERSION["LTF2004",METHOD["Lambert Conic Conformal (1SP variant B)"],
    PARAMETER["Latitude of natural origin",44.3791666666667],PARAMETER["Scale factor at natural origin",1],
    PARAMETER["Latitude of false origin",45.1833333333333],PARAMETER["Longitude of false origin",6.81666666666667],
    PARAMETER["Easting at false origin",150000],PARAMETER["Northing at false origin",50000]],
    CS[Cartesian,2],AXIS["(E)",east],AXIS["(N)",north],LENGTHUNIT["metre",1]]"#;
const SPHERE_OF_EQUAL_AREA: &str = r#"PROJCS["Atlas",GEOGCS["NAD27",DATUM["NAD27",SPHEROID["Clarke",6378206.4,294.978698]],
    PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Lambert Azimuthal Equal Area (Spherical)"],
    PARAMETER["Latitude of natural origin",45],PARAMETER["Longitude of natural origin",-100],UNIT["metre",1]]"#;

/// Its first pixel lies at a place on that map.
fn with_picture(projection: &str, [x, y]: [f64; 2]) -> Folder {
    let folder = Folder::new();
    folder.write("a.png", png16([8, 8], &[0.0; 64]));
    folder.write("a.pgw", format!("100\n0\n0\n-100\n{x}\n{y}\n"));
    folder.write("a.prj", projection);
    folder
}

#[track_caller]
fn assert_lies_at(info: &Value, [lon, lat]: [f64; 2]) {
    assert_near(number(&info["pixels"][0]["lon"]), lon, 2e-4);
    assert_near(number(&info["pixels"][0]["lat"]), lat, 2e-4);
}

#[test]
fn unusual_axes_origins_and_spheres_are_honoured() {
    for (projection, on_map, in_degrees) in [
        ("EPSG:5513", [1_058_219.6, 703_105.7], [15.0, 50.0]),
        (ESRI_KROVAK, [1_058_219.6, 703_105.7], [15.0, 50.0]),
        ("EPSG:3167", [22_125.848, 21_995.37], [102.0, 4.0]),
        (CONE_WITH_TWO_ORIGINS, [125_116.4, 51_900.5], [6.5, 45.2]),
        (SPHERE_OF_EQUAL_AREA, [1_921_494.5, -1_439_433.4], [-80.0, 30.0]),
    ] {
        assert_lies_at(
            &with_picture(projection, on_map).json("info a.png --at 0,0"),
            in_degrees,
        );
    }
}

#[test]
fn a_code_that_readers_place_differently_is_not_placed() {
    with_picture("EPSG:3973", [0.0, 0.0]).fails(0, "info a.png", &["EPSG:3973", "not supported"]);
}

#[test]
fn a_turned_grid_that_was_cut_is_placed_by_its_pixels_own_positions() {
    let (size, shape) = ([8, 6], [("y", 6), ("x", 8)]);
    let mapping = "epsg=4326; GeoTransform=10 0.04 0.03 50 0.03 -0.04";
    let eastings = pixels(size, |x, y| 11.0 + 0.04 * x as f32 + 0.03 * y as f32);
    let northings = pixels(size, |x, y| 49.0 + 0.03 * x as f32 - 0.04 * y as f32);
    let file = NetCdf::default()
        .variable("xc", &shape, &eastings, "")
        .variable("yc", &shape, &northings, "")
        .variable("crs", &[], &[0i32], mapping)
        .variable("image", &shape, &[0f32; 48], "grid_mapping=crs; coordinates=xc yc");
    let folder = Folder::new();
    folder.write("a.nc", file.classic());
    assert_lies_at(&folder.json("info a.nc --variable image --at 5,2"), [11.26, 49.07]);
}
