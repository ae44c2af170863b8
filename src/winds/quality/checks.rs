//! The tests behind the statuses, each with its threshold's key.

use super::test::{Bound, Gauge, Limit, Measure, Reading, Test, gauge};
use crate::base::keys::Key;

use crate::motion::Legs;
use crate::motion::evidence::{self, Evidence, Judge};
use crate::motion::pull::{self, Pulled, Pulls};

use crate::stage::Inputs;
use crate::winds::{Status, Winds};

/// Beyond this motion, the legs may differ in proportion to it.
const FAST_PX: f32 = 10.0;

pub const CONTRAST: Test = Test {
    label: "Contrast",
    bound: Bound::AtLeast,
    limit: Limit::setting(
        "min_contrast",
        0.0,
        Key::at_least("Min contrast", 0.0).usually(1.0),
        "Least standard deviation of a target box, in the image's units",
    ),
    measure: Measure::Own(|inputs| {
        let legs: &Legs = inputs.get();
        gauge(|target| legs.contrasts[target].get())
    }),
};

pub const PEAKS_AT_EDGE: Test = Test {
    label: "Peaks at the edge",
    bound: Bound::AtMost,
    limit: Limit::Fixed(0.0),
    measure: Measure::Own(|inputs| {
        let legs: &Legs = inputs.get();
        gauge(|target| {
            legs.of(target)
                .map(|leg| f32::from(leg.is_at_edge))
                .reduce(|a, b| a + b)
        })
    }),
};

pub const SCORE: Test = Test {
    label: "Score",
    bound: Bound::AtLeast,
    limit: Limit::setting(
        "min_score",
        0.6,
        Key::real("Min score", -1.0..=1.0),
        "Least correlation of each leg",
    ),
    measure: Measure::Own(|inputs| {
        let legs: &Legs = inputs.get();
        gauge(|target| legs.score(target))
    }),
};

pub const LEG_DIFFERENCE: Test = Test {
    label: "Leg difference, px",
    bound: Bound::AtMost,
    limit: Limit::setting(
        "max_leg_difference",
        2.0,
        Key::at_least("Max leg difference", 0.0),
        "Most that the backward and forward legs may differ, in pixels. Beyond 10 px of motion it grows in proportion",
    ),
    measure: Measure::Own(|inputs| {
        let winds: &Winds = inputs.get();
        Box::new(|target| {
            let slack = f64::from(winds.pixels(target)? / FAST_PX).max(1.0);
            Some(Reading {
                value: winds.consistencies[target].leg_difference.get()?,
                slack,
            })
        })
    }),
};

pub const ZENITH: Test = Test {
    label: "Satellite zenith, °",
    bound: Bound::AtMost,
    limit: Limit::setting(
        "max_zenith",
        72.0,
        Key::real("Max zenith", 0.0..=90.0),
        "Greatest angle of the satellite from the vertical, in degrees",
    ),
    measure: Measure::Own(|inputs| {
        let winds: &Winds = inputs.get();
        gauge(|target| winds.places[target].zenith.get())
    }),
};

pub const PEAK_RATIO: Test = Test {
    label: "Peak ratio",
    bound: Bound::AtLeast,
    limit: Limit::setting(
        "min_peak_ratio",
        1.01,
        Key::at_least("Min peak ratio", 1.0).in_notches_of(0.001),
        "Least ratio of the best score to the runner-up peak's",
    ),
    measure: Measure::Own(|inputs| {
        let legs: &Legs = inputs.get();
        gauge(|target| legs.peak_ratio(target))
    }),
};

pub const MEDIAN_RESIDUAL: Test = Test {
    label: "Median residual",
    bound: Bound::AtMost,
    limit: Limit::setting(
        "max_median_residual",
        3.0,
        Key::at_least("Max median residual", 0.0),
        "Threshold of the normalised median test against the eight neighbours",
    ),
    measure: Measure::MedianResidual,
};

pub const QUALITY_INDEX: Test = Test {
    label: "Quality index",
    bound: Bound::AtLeast,
    limit: Limit::setting(
        "min_qi",
        0.6,
        Key::real("Min quality index", 0.0..=1.0),
        "Least quality index (without forecast or pressure test). It needs winds in m/s",
    ),
    measure: Measure::QualityIndex,
};

pub const MOTION: Test = Test {
    label: "Motion, px",
    bound: Bound::AtLeast,
    limit: Limit::Stillness,
    measure: Measure::Own(|inputs| {
        let winds: &Winds = inputs.get();
        gauge(|target| winds.pixels(target))
    }),
};

pub const EVIDENCE_ON_RIDGE: Test = Test {
    label: "Evidence along a ridge",
    bound: Bound::AtLeast,
    limit: Limit::Beside(Status::AmbiguousPeak, evidence::NEEDED as f64),
    measure: Measure::Own(|inputs| evidence_where(inputs, true)),
};

pub const EVIDENCE: Test = Test {
    label: "Evidence over chance",
    bound: Bound::AtLeast,
    limit: Limit::Beside(Status::LowScore, evidence::NEEDED as f64),
    measure: Measure::Own(|inputs| evidence_where(inputs, false)),
};

fn evidence_where<'a>(inputs: &Inputs<'a>, is_ridge: bool) -> Gauge<'a> {
    let judge = Judge::of(inputs);
    Box::new(move |target| {
        let weight = judge.weigh(target);
        (weight.is_ridge == is_ridge).then_some(Reading {
            value: weight.evidence,
            slack: (judge.needed / evidence::NEEDED).into(),
        })
    })
}

pub const REPEATED_FRAMES: Test = Test {
    label: "Repeated frames",
    bound: Bound::AtMost,
    limit: Limit::Fixed(0.0),
    measure: Measure::Own(|inputs| {
        let is_repeated = inputs.get::<Evidence>().repeated.is_some();
        gauge(move |_| is_repeated.then_some(1.0))
    }),
};

pub const PULL: Test = Test {
    label: "Pull of marks, px",
    bound: Bound::AtMost,
    limit: Limit::setting(
        "max_pull",
        pull::USUAL_LIMIT_PX,
        Key::at_least("Max pull of marks", 0.0),
        "Most that a vector near fixed marks, or among a picture's blocks, may differ from its neighbours, or from a fit that gives every pixel an equal say, in pixels",
    ),
    measure: Measure::Own(|inputs| {
        let pulls = inputs.find::<Pulls>();
        Box::new(move |target| {
            let Pulled { pixels, slack } = pulls?.by_row[target]?;
            Some(Reading {
                value: pixels,
                slack: slack.into(),
            })
        })
    }),
};
