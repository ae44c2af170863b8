//! Well-known text, in the dialects of WKT 1, WKT 2 and ESRI.

use super::syntax::Node;
use super::{Crs, Figure, Method, Parameters};

const PROJECTED: [&str; 3] = ["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEOGRAPHIC: [&str; 5] = ["GEOGCS", "GEOGCRS", "GEODCRS", "GEOGRAPHICCRS", "GEODETICCRS"];
const UNITS: [&str; 4] = ["UNIT", "LENGTHUNIT", "ANGLEUNIT", "SCALEUNIT"];

/// By how the method's name begins. The first that fits is taken.
#[rustfmt::skip]
const METHODS: &[(&[&str], Method)] = &[
    (&["popularvisualisationpseudomercator", "mercatorauxiliarysphere"], Method::WebMercator),
    (&["transversemercator", "gausskruger"], Method::Plain("tmerc")),
    (&["mercator"], Method::Cylinder("merc")),
    (&["lambertconformalconic", "lambertconicconformal"], Method::Cone("lcc")),
    (&["albers"], Method::Cone("aea")),
    (&["equidistantconic"], Method::Cone("eqdc")),
    (&["lambertazimuthalequalarea"], Method::Plain("laea")),
    (&["lambertcylindricalequalarea", "cylindricalequalarea", "behrmann"], Method::Cylinder("cea")),
    (&["equidistantcylindrical", "equirectangular", "platecarree"], Method::Cylinder("eqc")),
    (&["polarstereographic", "stereographicnorthpole", "stereographicsouthpole"], Method::PolarStereographic),
    (&["obliquestereographic", "doublestereographic"], Method::Plain("sterea")),
    (&["stereographic"], Method::Plain("stere")),
    (&["azimuthalequidistant", "modifiedazimuthalequidistant"], Method::Plain("aeqd")),
    (&["geostationarysatellitesweepx"], Method::Geostationary { sweeps_x: true }),
    (&["geostationarysatellite"], Method::Geostationary { sweeps_x: false }),
    (&["hotineobliquemercatorvariantb", "hotineobliquemercatorazimuthcenter", "rectifiedskeworthomorphiccenter"],
        Method::ObliqueMercator { is_centred: true }),
    (&["hotineobliquemercator", "rectifiedskeworthomorphic"], Method::ObliqueMercator { is_centred: false }),
    (&["verticalperspective", "verticalnearsideperspective"], Method::Plain("nsper")),
    (&["orthographic"], Method::Plain("ortho")),
    (&["gnomonic"], Method::Plain("gnom")),
    (&["sinusoidal"], Method::Plain("sinu")),
    (&["mollweide"], Method::Plain("moll")),
    (&["robinson"], Method::Plain("robin")),
    (&["equalearth"], Method::Plain("eqearth")),
    (&["millercylindrical"], Method::Plain("mill")),
    (&["cassini"], Method::Plain("cass")),
    (&["americanpolyconic", "polyconic"], Method::Plain("poly")),
    (&["krovak"], Method::Plain("krovak")),
];
/// Words that make a method of a known name into another.
const OTHER_METHODS: [&str; 7] = [
    "belgium",
    "michigan",
    "westorientated",
    "variantc",
    "twopoint",
    "zoned",
    "modifiedk",
];

pub(super) fn read(text: &str) -> Result<Crs, String> {
    let root = Node::parse(text).ok_or("its well-known text is damaged")?;
    // A compound or bound system holds the one that matters first.
    let system = root
        .find(&[&PROJECTED[..], &GEOGRAPHIC].concat())
        .ok_or("its well-known text names no projection")?;
    let extension = system.all(&["EXTENSION"]).find(|node| node.name() == "proj4");
    let remark = system
        .child(&["REMARK"])
        .and_then(|remark| remark.values.first()?.strip_prefix("PROJ CRS string: "));
    if let Some(definition) = extension
        .and_then(|node| node.values.get(1).map(String::as_str))
        .or(remark)
    {
        return Crs::from_proj(definition);
    }
    let code = system
        .all(&["ID", "AUTHORITY"])
        .find(|node| node.name() == "epsg")
        .and_then(|node| node.number(1));
    spelt_out(system).or_else(|why| code.map_or(Err(why), |code| Crs::from_epsg(code as u32)))
}

/// In metres or radians.
fn unit_of(node: &Node) -> Option<f64> {
    let of_axis = || node.child(&["AXIS"])?.child(&UNITS);
    node.child(&UNITS).or_else(of_axis)?.number(1)
}

/// Radians in a degree are never written exactly.
fn in_degrees(radians: f64) -> f64 {
    let degrees = radians.to_degrees();
    if (degrees - 1.0).abs() < 1e-9 { 1.0 } else { degrees }
}

fn spelt_out(system: &Node) -> Result<Crs, String> {
    let base = system
        .child(&["GEOGCS", "BASEGEOGCRS", "BASEGEODCRS"])
        .unwrap_or(system);
    let degrees = unit_of(base).map_or(1.0, in_degrees);
    let ellipsoid = base
        .find(&["SPHEROID", "ELLIPSOID"])
        .ok_or("its well-known text has no ellipsoid")?;
    // Where WKT 1 gives the prime meridian no unit, GDAL and ESRI both mean degrees.
    let meridian = |node: &Node| Some(node.number(1)? * unit_of(node).map_or(1.0, in_degrees));
    let globe = Figure {
        semi_major: ellipsoid
            .number(1)
            .map(|length| length * unit_of(ellipsoid).unwrap_or(1.0)),
        semi_minor: None,
        inverse_flattening: ellipsoid.number(2),
        prime_meridian: base.child(&["PRIMEM", "PRIMEMERIDIAN"]).and_then(meridian),
    };
    let conversion = system.child(&["CONVERSION", "DERIVINGCONVERSION"]).unwrap_or(system);
    let Some(method) = conversion.child(&["METHOD", "PROJECTION"]) else {
        return Ok(Crs {
            unit: degrees,
            ..Crs::geographic(&globe.words())?
        });
    };
    let (name, metres) = (method.name(), unit_of(system).unwrap_or(1.0));
    let given = Given {
        conversion,
        degrees,
        metres,
    };
    if let Some(turned) = given.turned(&name) {
        return turned;
    }
    let known = METHODS
        .iter()
        .find(|(starts, _)| starts.iter().any(|start| name.starts_with(start)));
    let known = known.filter(|_| !OTHER_METHODS.iter().any(|word| name.contains(word)));
    let unknown = || {
        format!(
            "its projection {:?} is not supported",
            method.values.first().map_or("", String::as_str)
        )
    };
    let globe = globe_for(&name, globe).words();
    let crs = Crs::projected(known.ok_or_else(unknown)?.1, &given.parameters(), &globe)?;
    let directions: Vec<u8> = system
        .all(&["AXIS"])
        .filter_map(|axis| axis.values.get(1)?.to_lowercase().bytes().next())
        .collect();
    let directions = (directions.first_chunk().copied()).unwrap_or_else(|| given.directions(&name));
    Ok(Crs {
        unit: metres,
        ..crs.pointing(directions)
    })
}

/// PROJ names the spherical form of a method apart, and keeps the ellipsoid.
fn globe_for(method: &str, globe: Figure) -> Figure {
    let Some(inverse_flattening) = globe
        .inverse_flattening
        .filter(|&it| it > 0.0 && method.ends_with("spherical"))
    else {
        return globe;
    };
    // To within 10 m, the radius of a sphere with the ellipsoid's area.
    let share = match method.contains("equalarea") {
        true => 1.0 - 1.0 / (3.0 * inverse_flattening),
        false => 1.0,
    };
    Figure {
        semi_major: globe.semi_major.map(|radius| share * radius),
        inverse_flattening: None,
        ..globe
    }
}

/// A conversion's parameters, and the units of those that have none of their own.
struct Given<'a> {
    conversion: &'a Node,
    degrees: f64,
    metres: f64,
}

impl Given<'_> {
    /// By how the name begins.
    fn node(&self, starts: &[&str]) -> Option<&Node> {
        let is_wanted = |node: &&Node| starts.iter().any(|start| node.name().starts_with(start));
        self.conversion.all(&["PARAMETER"]).find(is_wanted)
    }

    fn plain(&self, starts: &[&str]) -> Option<f64> {
        self.node(starts)?.number(1)
    }

    fn angle(&self, starts: &[&str]) -> Option<f64> {
        Some(self.plain(starts)? * unit_of(self.node(starts)?).map_or(self.degrees, in_degrees))
    }

    fn length(&self, starts: &[&str]) -> Option<f64> {
        Some(self.plain(starts)? * unit_of(self.node(starts)?).unwrap_or(self.metres))
    }

    /// Of axes that are not named. ESRI turns and mirrors Krovak's by its own parameters.
    fn directions(&self, method: &str) -> [u8; 2] {
        if method.contains("southorient") || self.plain(&["scalefactor"]).is_some_and(|scale| scale < 0.0) {
            *b"ws"
        } else if method.starts_with("krovak") && self.plain(&["xscale"]) == Some(1.0) {
            *b"sw"
        } else {
            *b"en"
        }
    }

    #[rustfmt::skip]
    fn parameters(&self) -> Parameters {
        // Where a cone has both origins, it touches at the natural one.
        let (natural, false_origin) = (self.angle(&["latitudeofnatural"]), self.angle(&["latitudeoffalse"]));
        Parameters {
            latitude: false_origin.or(natural).or(self.angle(&[
                "latitudeoforigin", "latitudeofcent", "latitudeofprojection", "latitudeoftopocentric",
            ])),
            longitude: self.angle(&["centralmeridian", "longitudeof"]),
            parallels: [
                self.angle(&["standardparallel1", "latitudeof1st", "latitudeofstandard"]).or(false_origin.and(natural)),
                self.angle(&["standardparallel2", "latitudeof2nd"]),
            ],
            scale: self.plain(&["scalefactor"]).map(f64::abs),
            false_origin: [self.length(&["falseeasting", "eastingat"]), self.length(&["falsenorthing", "northingat"])],
            height: self.length(&["satelliteheight", "viewpointheight", "height"]),
            azimuth: self.angle(&["azimuth"]),
            grid_angle: self.angle(&["rectifiedgridangle", "anglefromrectified", "xyplanerotation"]),
        }
    }

    /// A globe with its pole moved, in any of its three conventions.
    fn turned(&self, method: &str) -> Option<Result<Crs, String>> {
        let (pole, own_longitude) = match method {
            "projobtranoprojlonglat" | "projobtranoprojlatlon" | "projobtranoprojlatlong" | "projobtranoprojlonlat" => {
                (
                    [self.angle(&["olatp"])?, self.angle(&["lon0"]).unwrap_or(0.0) - 180.0],
                    self.angle(&["olonp"]),
                )
            }
            "polerotationnetcdfcfconvention" => (
                [
                    self.angle(&["gridnorthpolelatitude"])?,
                    self.angle(&["gridnorthpolelongitude"])?,
                ],
                self.angle(&["northpolegridlongitude"]),
            ),
            "polerotationgribconvention" => (
                [
                    -self.angle(&["latitudeofthesouthern"])?,
                    self.angle(&["longitudeofthesouthern"])? - 180.0,
                ],
                self.angle(&["axisrotation"]).map(|angle| -angle),
            ),
            _ => return None,
        };
        Some(Crs::turned(pole, own_longitude.unwrap_or(0.0)))
    }
}

impl Crs {
    /// As GDAL itself writes a projection that is given as a PROJ string. `radii_m` are the ellipsoid's.
    pub fn to_wkt(&self, [a, b]: [f64; 2]) -> String {
        const DEGREE: &str = "0.0174532925199433";
        let flattening = if a == b { 0.0 } else { a / (a - b) };
        let globe = format!(
            r#"GEOGCS["unknown",DATUM["unknown",SPHEROID["unknown",{a},{flattening}]],PRIMEM["Greenwich",0],UNIT["degree",{DEGREE}]]"#
        );
        let definition = match (self.is_angular(), self.is_turned()) {
            (true, false) => return globe,
            (true, true) => format!("{} +to_meter={DEGREE}", self.definition),
            (false, _) => format!("{} +units=m", self.definition),
        };
        let definition = definition.replace('"', "");
        format!(
            r#"PROJCS["unknown",{globe},PROJECTION["custom_proj4"],UNIT["metre",1],EXTENSION["PROJ4","{definition} +wktext"]]"#
        )
    }
}
