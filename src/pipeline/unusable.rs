//! The settings that were asked for, and could not act on these frames.

use super::Tracking;
use crate::image::channel::Channel;
use crate::motion::pull::Pulls;
use crate::settings::Settings;
use crate::sky::Sky;

const NO_MODEL_WINDS: &str = "it needs a --model that has winds";

impl Tracking {
    pub(super) fn idle_settings(&self, was_named: impl Fn(&str) -> bool) -> Vec<String> {
        let (scene, is_pair) = (&self.scene, self.scene.frames.len() == 2);
        let lacks = [
            ("max_leg_difference", is_pair, "a pair of frames has only one leg"),
            ("min_qi", is_pair, "the quality index needs three frames"),
            (
                "min_qi",
                !is_pair && !self.scales().has_winds(),
                "the quality index needs winds in m/s",
            ),
            (
                "max_zenith",
                !scene.is_geostationary(),
                "the frames do not say where a geostationary satellite saw them from",
            ),
            (
                "profile",
                !scene.middle().metadata.is_kelvin(),
                "heights need an image in kelvin",
            ),
            (
                "max_pull",
                self.table.find::<Pulls>().is_none(),
                "no drawn marks were found, and no blocks",
            ),
            (
                "split_layers",
                self.settings.stages.detail.split_layers && self.rows().legs.layers.is_none(),
                "the finest detail of these frames is that of their blocks, from enlarging or from JPEG, so each box gives one motion",
            ),
            (
                "max_median_residual",
                self.targets().count() < 4,
                "there are too few targets to have neighbours",
            ),
        ];
        let is_asked = |name: &str| {
            let Ok(field) = crate::settings::field(name) else {
                return false;
            };
            let value = field.get(&self.settings);
            !value.is_null() && (was_named(name) || value != field.get(&Settings::default()))
        };
        let idle = lacks
            .into_iter()
            .filter(|&(name, is_lacking, _)| is_lacking && is_asked(name));
        // The `winds` preset sets tests that only some frames can take.
        let of_centres = self
            .lacks_for_centres()
            .into_iter()
            .filter(|&(name, is_lacking, _)| is_lacking && was_named(name));
        let (sky, stages) = (self.table.find::<Sky>(), &self.settings.stages);
        let has_model = sky.is_some_and(|sky| sky.model.is_some());
        let of_model = [
            (
                "centre_on_model",
                stages.matching.centre_on_model && !sky.is_some_and(|sky| sky.has_model_winds),
                NO_MODEL_WINDS,
            ),
            (
                "profile",
                has_model && stages.height.profile.is_some(),
                "the model gives the heights",
            ),
            (
                "model",
                has_model && !scene.middle().metadata.is_kelvin() && !stages.matching.centre_on_model,
                "heights need an image in kelvin",
            ),
            (
                "cloud_mask",
                sky.is_some_and(|sky| sky.cloud.is_some()) && !stages.detail.split_layers && !is_asked("min_cloud"),
                "it needs --min-cloud or --split-layers",
            ),
        ];
        let all = idle.chain(of_centres).chain(of_model.into_iter().filter(|idle| idle.1));
        all.map(|(name, _, why)| format!("{name} (--{}) has no effect: {why}", name.replace('_', "-")))
            .collect()
    }

    fn lacks_for_centres(&self) -> [(&'static str, bool, &'static str); 9] {
        let (sky, rows) = (self.table.find::<Sky>(), self.rows());
        let (is_split, has_winds, is_kelvin) = (
            rows.legs.layers.is_some(),
            self.scales().has_winds(),
            self.scene.middle().metadata.is_kelvin(),
        );
        let has_tops = is_kelvin && (is_split || sky.is_some_and(|sky| sky.radiances.is_some()));
        let channel = crate::sky::channel_of(&crate::stage::Inputs::new(&self.scene, &self.table));
        let needs_tops = "it needs an image in kelvin, and --split-layers or --water-vapour";
        [
            (
                "min_cloud",
                !is_split && sky.is_none_or(|sky| sky.cloud.is_none() && sky.model.is_none()),
                "it needs --split-layers or --cloud-mask",
            ),
            ("min_gradient", !has_tops, needs_tops),
            ("max_layers", !is_split, "it needs --split-layers"),
            (
                "max_acceleration",
                !has_winds || rows.legs.count < 2,
                "it needs three frames and winds in m/s",
            ),
            ("min_speed", !has_winds, "it needs winds in m/s"),
            (
                "min_from_terminator",
                !has_winds || matches!(channel, Channel::Window | Channel::WaterVapour),
                "it needs a wavelength under 5 µm, times and a projection",
            ),
            ("max_pressure_change", !has_tops, needs_tops),
            ("max_pressure_error", !is_kelvin, "heights need an image in kelvin"),
            (
                "max_forecast_difference",
                !sky.is_some_and(|sky| sky.has_model_winds),
                NO_MODEL_WINDS,
            ),
        ]
    }
}
