//! Every setting, once: its name is a preset key and a flag, and its help is also the window's tooltip.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Search,
    Quality,
    Winds,
    Engine,
    /// A field of the schedule.
    Knob,
}

#[derive(Debug, Clone, Copy)]
pub enum Values {
    /// From the least to the greatest.
    Whole(usize, usize),
    Real(f64, f64),
    OneOf(&'static [&'static str]),
    Switch,
    Other(&'static str),
}

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub group: Group,
    pub label: &'static str,
    pub values: Values,
    pub help: &'static str,
}

use crate::search::{MAX_SEARCH_BOX, TARGET_BOXES};
use Group::{Engine, Knob, Quality, Search, Winds};
use Values::{OneOf, Other, Real, Switch, Whole};

const fn key(name: &'static str, group: Group, label: &'static str, values: Values, help: &'static str) -> Key {
    Key { name, group, label, values, help }
}

#[rustfmt::skip]
pub const KEYS: &[Key] = &[
    key("sbox", Search, "Target box", Whole(*TARGET_BOXES.start(), *TARGET_BOXES.end()),
        "Side of the box that is tracked, in pixels. Larger is steadier, and smaller shows more detail"),
    key("bbox", Search, "Search box", Whole(*TARGET_BOXES.start(), MAX_SEARCH_BOX),
        "Side of the area searched, centred on the target, in pixels. It bounds the fastest motion found"),
    key("overlap", Search, "Overlap", Real(0.0, 100.0),
        "Percent of a target that it shares with the next"),
    key("step", Search, "Step", Whole(1, 4096),
        "Pixels between targets, in place of the overlap"),
    key("subpixel", Search, "Sub-pixel fit", OneOf(&["none", "parabola", "quadric"]),
        "How a peak is placed between pixels: not at all, by a parabola along each axis, or by a 2-D quadratic"),
    key("levels", Search, "Pyramid levels", Whole(1, 5),
        "Each level beyond the first searches frames of half the size, and doubles the fastest motion found"),
    key("refine", Search, "Refinement", OneOf(&["none", "shift", "affine", "quadratic"]),
        "The warp that Gauss-Newton fits to each match. It stiffens where the texture cannot support it"),
    key("retry", Search, "Retry doubtful matches", Switch,
        "Where legs or neighbours disagree, refine from the runner-up peak, the other leg and a neighbour too"),

    key("min_contrast", Quality, "Min contrast", Real(0.0, f64::MAX),
        "Least standard deviation of a target box, in the image's units"),
    key("min_score", Quality, "Min score", Real(-1.0, 1.0),
        "Least correlation of each leg"),
    key("max_leg_difference", Quality, "Max leg difference", Real(0.0, f64::MAX),
        "Most that the backward and forward legs may differ, in pixels. Beyond 10 px of motion it grows in proportion"),
    key("max_zenith", Quality, "Max zenith", Real(0.0, 90.0),
        "Greatest angle of the satellite from the vertical, in degrees"),
    key("min_peak_ratio", Quality, "Min peak ratio", Real(1.0, f64::MAX),
        "Least ratio of the best score to the runner-up peak's"),
    key("max_median_residual", Quality, "Max median residual", Real(0.0, f64::MAX),
        "Threshold of the normalised median test against the eight neighbours"),
    key("min_qi", Quality, "Min quality index", Real(0.0, 1.0),
        "Least quality index (without forecast or pressure test). It needs winds in m/s"),
    key("stationary_below", Quality, "Stationary below", Real(0.0, f64::MAX),
        "Motion under this many pixels is flagged as stationary: often land or a fixed pattern"),
    key("reject_stationary", Quality, "Reject stationary", Switch,
        "Reject stationary vectors instead of only flagging them"),

    key("dt", Winds, "Interval", Other("SECONDS[,SECONDS]"),
        "Time between frames, where the files do not say"),
    key("pixel_size", Winds, "Pixel size", Real(1e-12, 1e7),
        "Metres across a pixel, for images with no projection: square pixels, row 0 north"),
    key("profile", Winds, "Profile", Other("FILE.csv"),
        "Columns of pressure (hPa) and temperature (K) to use in place of the standard atmosphere"),

    key("engine", Engine, "Engine", OneOf(&["auto", "gpu", "cpu", "reference"]),
        "auto takes a real GPU, else the CPU engine; gpu accepts a software adapter; reference is slow float64"),
    key("schedule", Engine, "Schedule", Other("NAME"),
        "How the GPU does the work. It changes the time, never the answer. auto is the tuned winner, else shared-cells"),

    key("vector_length", Knob, "Vector length", Whole(32, 1024),
        "Lanes in a workgroup, or in each worker"),
    key("mapping", Knob, "Mapping", OneOf(&["shared-cells", "register-tiles", "threads", "lanes", "workers"]),
        "How loops are dealt to the GPU: shared cells, register tiles, a thread per target, lanes over offsets, \
         or workers over offsets with lanes over pixels"),
    key("tile_rows", Knob, "Tile rows", Whole(1, 64),
        "Most rows of offsets whose sums one lane keeps in registers"),
    key("regroup", Knob, "Regroup products", Switch,
        "Let four neighbouring offsets share multiplications, 9 in place of 16, in the geometries where that pays"),
    key("workers", Knob, "Workers", Whole(1, 32),
        "Rows of lanes in a workgroup, each taking its own offsets"),
    key("collapse", Knob, "Collapse offsets", Switch,
        "Deal all offsets to the lanes as one loop, instead of a row at a time"),
    key("staging", Knob, "Staging", OneOf(&["none", "target", "both", "private"]),
        "What is copied before use: nothing, the target or both boxes to workgroup memory, or a private copy per target"),
    key("peak", Knob, "Peak search", OneOf(&["one-pass", "two-pass", "atomic", "serial", "host"]),
        "How the best offset is found: (score, index) pairs, a maximum and then its place, atomics, \
         one thread, or the host"),
    key("lane_order", Knob, "Lane order", OneOf(&["rows", "columns"]),
        "Whether neighbouring lanes read along rows or down columns"),
    key("legs", Knob, "Legs", OneOf(&["apart", "fused"]),
        "A dispatch for each leg, or both in one loop"),
    key("sizes", Knob, "Sizes", OneOf(&["baked", "run-time"]),
        "Whether box sizes are compiled into the shaders or given at run time"),
    key("residency", Knob, "Frames", OneOf(&["keep", "upload"]),
        "Keep the frames on the device, or upload them for each run"),
    key("checks", Knob, "Shader checks", Switch,
        "Compile with wgpu's bounds checks and loop bounding"),
];

impl Key {
    /// Either spelling: `min_score` or `min-score`.
    pub fn named(name: &str) -> Option<&'static Self> {
        KEYS.iter().find(|key| key.name == name.replace('-', "_"))
    }

    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }
}
