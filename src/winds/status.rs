//! Why a target was rejected. A status is one row here, which names the test that gives it.

use super::quality::Test;
use super::quality::centres::*;
use super::quality::checks::*;
use serde::{Deserialize, Serialize};

macro_rules! statuses {
    ($($(#[$attribute:meta])* $status:ident = $name:literal $(by $test:expr)?,)+) => {
        /// `Ok`, or the first test that a target failed. The tests run in this order.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Status {
            $($(#[$attribute])* #[serde(rename = $name)] $status,)+
        }

        impl Status {
            pub(crate) const ALL: [Self; [$($name),+].len()] = [$(Self::$status),+];
            pub(crate) const TESTS: &[(Self, Test)] = &[$($((Self::$status, $test),)?)+];

            /// As written in exports, such as `low_score`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$status => $name,)+
                }
            }
        }
    };
}

// A status's place is its value in NetCDF, so a new one goes last.
statuses! {
    /// It passed every test.
    #[default]
    Ok = "ok",
    /// Too few pixels are present in the target, or in every place that it could have gone.
    MissingData = "missing_data",
    /// There is nothing in the box to follow.
    NoTexture = "no_texture" by CONTRAST,
    /// The peak borders an offset that was not scored, so the true one may lie beyond.
    SearchEdge = "search_edge" by PEAKS_AT_EDGE,
    /// A leg's correlation is too low.
    LowScore = "low_score" by SCORE,
    /// The backward and forward legs differ too much.
    LegsDisagree = "legs_disagree" by LEG_DIFFERENCE,
    /// The satellite sees the place too obliquely.
    HighZenith = "high_zenith" by ZENITH,
    /// Another peak is nearly as high.
    AmbiguousPeak = "ambiguous_peak" by PEAK_RATIO,
    /// It differs from its neighbours.
    Outlier = "outlier" by MEDIAN_RESIDUAL,
    /// Its quality index is too low.
    LowQuality = "low_quality" by QUALITY_INDEX,
    /// It does not move, and such vectors were asked to be rejected.
    Stationary = "stationary" by MOTION,
    /// Its texture runs one way, as stripes and straight edges do, so the motion along that is unknown.
    Aperture = "aperture" by EVIDENCE_ON_RIDGE,
    /// Frames with nothing in common could have given such a match.
    Chance = "chance" by EVIDENCE,
    /// Two of the frames are the same image.
    RepeatedFrame = "repeated_frame" by REPEATED_FRAMES,
    /// Too little of the box is cloud.
    ClearSky = "clear_sky" by CLOUD_AMOUNT,
    /// The pixels that drove it are too smooth.
    WeakGradient = "weak_gradient" by GRADIENT,
    /// The box holds too many moving layers.
    SeveralLayers = "several_layers" by LAYER_COUNT,
    /// The legs' winds differ too much.
    Acceleration = "acceleration" by ACCELERATION,
    /// It is too slow to be told from the ground.
    TooSlow = "too_slow" by SPEED,
    /// The Sun is near the horizon, in a channel that sunlight reaches.
    Terminator = "terminator" by TERMINATOR,
    /// Its pixels' height differs too much from the first frame to the last.
    HeightsDisagree = "heights_disagree" by PRESSURE_CHANGE,
    /// Its pressure is too uncertain.
    UncertainHeight = "uncertain_height" by PRESSURE_ERROR,
    /// It differs too much from the model's wind.
    ForecastDeparture = "forecast_departure" by FORECAST_DIFFERENCE,
    /// What is left of a mark that does not move may have pulled it.
    Pulled = "pulled" by PULL,
}

impl Status {
    pub(crate) fn label(self) -> String {
        self.name().replace('_', " ")
    }

    /// Whichever of the two comes first among the tests, if either is a rejection. The centres' tests stand,
    /// since what fails one has neighbours that fail it too, and so would be taken for lacking their support.
    pub(crate) fn or_earlier(self, other: Self) -> Self {
        if self == Self::Ok || (other != Self::Ok && other < self && self < Self::ClearSky) {
            other
        } else {
            self
        }
    }
}
