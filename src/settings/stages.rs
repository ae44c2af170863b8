//! The stages, in the order in which they run. A row here gives a stage its turn, its place in the cache, its
//! preset keys, its flags and its controls.

use crate::base::keys::{Field, Parameters};
use crate::motion;
use crate::stage::AnyStage;
use crate::winds;

macro_rules! stages {
    ($($name:ident: $parameters:ty,)+) => {
        /// Every stage's parameters.
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct Stages {
            $(pub $name: $parameters,)+
        }

        impl Stages {
            pub fn in_order(&self) -> impl Iterator<Item = &dyn AnyStage> {
                [$(&self.$name as &dyn AnyStage),+].into_iter()
            }
        }

        impl Parameters for Stages {
            fn fields() -> Vec<Field<Self>> {
                let mut fields = Vec::new();
                $(for field in <$parameters>::fields() {
                    fields.push(field.within(|stages: &Self| &stages.$name, |stages| &mut stages.$name));
                })+
                fields
            }
        }
    };
}

stages! {
    prepare: motion::Prepare,
    screen: motion::Screen,
    filter: motion::Filtering,
    sky: crate::sky::Ancillary,
    detail: motion::Detail,
    targets: motion::Boxes,
    matching: motion::Matching,
    choose: motion::Choose,
    held: motion::Holding,
    passes: motion::Passes,
    refine: motion::Refinement,
    evidence: motion::Survey,
    surroundings: motion::Surroundings,
    split: motion::Split,
    pull: motion::Pull,
    winds: winds::Navigate,
    temperature: winds::Temperature,
    tops: winds::CloudTops,
    height: winds::Height,
    quality: winds::Thresholds,
}

impl Stages {
    /// Makes what these stages will ask of a frame alone, if they match it as it is.
    pub fn prepare_ahead(&self, frame: &crate::image::raster::Raster) {
        if self.screen.find_marks {
            crate::image::marks::dropouts::parts_of(frame);
        }
        let has_mask = self.screen.mask.is_some() || self.screen.exclude.is_some();
        if has_mask || self.filter != motion::Filtering::default() {
            return;
        }
        frame.reduced(self.matching.levels - 1);
        // A GPU makes any other spline itself.
        if self.refine != motion::Refinement::default() && crate::image::spline::needs_bridges(frame) {
            frame.spline();
        }
    }
}
