//! The arrays that the search's kernels read and write.

use crate::gpu::{Element, Packing};

macro_rules! stores {
    ($($store:ident $name:literal $element:expr,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Store {
            /// The frame that the targets come from.
            Middle,
            /// The one that the dispatch's leg searches, and the next leg's.
            Frame,
            LaterFrame,
            $($store,)+
        }

        impl Store {
            /// What the shaders call it.
            pub fn name(self) -> &'static str {
                match self {
                    Self::Middle => "middle",
                    Self::Frame => "frame",
                    Self::LaterFrame => "later_frame",
                    $(Self::$store => $name,)+
                }
            }

            pub fn element(self, frames: Packing) -> Element {
                match self {
                    Self::Middle | Self::Frame | Self::LaterFrame => frames.element(),
                    $(Self::$store => $element,)+
                }
            }
        }
    };
}

stores! {
    Records "records" Element::WORD,

    Centred "centred" Element::QUAD,
    PieceMoments "piece_moments" Element::QUAD,
    WindowMeans "window_means" Element::QUAD,
    WindowSquares "window_squares" Element::QUAD,
    InverseNorms "inverse_norms" Element::QUAD,
    Products "products" Element::QUAD,

    BoxMoments "box_moments" Element::QUAD,
    Wanted "wanted" Element::PAIR,
    Strips "strips" Element::PAIR,
    StripMagnitudes "strip_magnitudes" Element::WORD,
    Magnitudes "magnitudes" Element::PAIR,

    TargetRows "target_rows" Element::QUAD,
    TargetBoxes "target_boxes" Element::QUAD,
    Rows "rows" Element::QUAD,
    Boxes "boxes" Element::QUAD,
    Scores "scores" Element::QUAD,

    TargetMoments "target_moments" Element::PAIR,
    Surfaces "surfaces" Element::FLOAT,
    Bests "bests" Element::of::<(f32, u32)>("Peak"),
    Copies "copies" Element::FLOAT,
    Overrun "overrun" Element::WORD,
}
