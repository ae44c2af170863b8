//! What a user should know about a result: above all, why it has few vectors, and which settings could not act.

use super::Tracking;
use crate::image::channel::Channel;
use crate::motion::evidence::{Evidence, Pattern};
use crate::motion::pull::Pulls;
use crate::settings::Settings;
use crate::sky::Sky;
use crate::winds::Status;

/// Of the targets that have something to follow. Chance alone stays under it.
const LOW_YIELD: f64 = 0.05;
/// Faster than any wind that has been measured, in m/s.
const IMPLAUSIBLE_SPEED: f32 = 200.0;

const TOO_FEW_PIXELS: &str =
    "too few of each box's pixels are present in both frames; see --min-valid, and check any mask or fill value";
const NO_MODEL_WINDS: &str = "it needs a --model that has winds";
const AT_THE_EDGE: &str = "the peaks lie at the edge of the search or of the image. The motion may pass the search's \
     reach (see --bbox and --levels), or the frames may be unrelated, or hold stripes or straight edges";
const AMBIGUOUS: &str =
    "the peaks are ambiguous, as with stripes, straight edges, a repeating pattern or unrelated frames";
const NO_BETTER_THAN_CHANCE: &str = "the matches are no better than chance. The frames may be unrelated, or hold only \
     noise, stripes or straight edges, or the motion may pass the search's reach";

impl Tracking {
    /// Anything that a user should know about this result.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings_naming(|_| false)
    }

    /// `was_named` says whether the user asked for a setting, even if only for its default.
    pub(crate) fn warnings_naming(&self, was_named: impl Fn(&str) -> bool) -> Vec<String> {
        let mut warnings = self.run.warnings.clone();
        warnings.extend(self.repeated_frames());
        warnings.extend(self.scene.notes.iter().cloned());
        warnings.extend(self.table.all().flat_map(|columns| columns.warnings()));
        warnings.extend(
            self.settings
                .stages
                .height
                .profile
                .iter()
                .flat_map(|profile| profile.notes.clone()),
        );
        for frame in &self.scene.frames {
            warnings.extend(
                frame
                    .metadata
                    .warnings
                    .iter()
                    .map(|warning| format!("{}: {warning}", frame.name)),
            );
            warnings.extend(
                frame
                    .raster
                    .range()
                    .is_none()
                    .then(|| format!("{}: every pixel is missing", frame.name)),
            );
        }
        let is_placed = self.scene.navigation().is_some() || self.scales().sides_m.is_some();
        warnings.extend(
            self.why_in_pixels()
                .filter(|_| is_placed)
                .map(|why| format!("motion is in pixels: {why}")),
        );
        warnings.extend(self.low_yield());
        warnings.extend(self.implausible_speed());
        warnings.extend(self.idle_settings(was_named));
        warnings
    }

    pub(crate) fn why_in_pixels(&self) -> Option<String> {
        let scales = self.scales();
        let lacks_size = scales.navigation.is_none() && scales.sides_m.is_none();
        let reasons = [
            lacks_size.then_some("the frames have no projection (give --pixel-size)"),
            scales
                .intervals_s
                .is_none()
                .then_some("the frames have no times (give --dt)"),
        ];
        Some(reasons.into_iter().flatten().collect::<Vec<_>>().join(", and ")).filter(|why| !why.is_empty())
    }

    fn repeated_frames(&self) -> Option<String> {
        let [first, second] = self
            .table
            .get::<Evidence>()
            .repeated?
            .map(|nth| &self.scene.frames[nth].name);
        Some(format!(
            "{first} and {second} are the same image: a frame is repeated, so no motion can be measured"
        ))
    }

    fn low_yield(&self) -> Option<String> {
        let (ok, count) = (self.count_of(Status::Ok), self.targets().count());
        let is_blank = |status: &Status| matches!(status, Status::MissingData | Status::NoTexture);
        let followed = count
            - Status::ALL
                .into_iter()
                .filter(is_blank)
                .map(|status| self.count_of(status))
                .sum::<usize>();
        if ok > 0 && ok as f64 >= LOW_YIELD * followed as f64 {
            return None;
        }
        let rejections = Status::ALL
            .into_iter()
            .filter(|status| *status != Status::Ok && (followed == 0 || !is_blank(status)));
        let reason = rejections.max_by_key(|&status| self.count_of(status))?;
        let how_few = if ok == 0 {
            "no vector passed".into()
        } else {
            format!("only {ok} of {count} vectors passed")
        };
        let cause = self
            .cause_of(reason)
            .map(|cause| format!(": {cause}"))
            .unwrap_or_default();
        Some(format!("{how_few}; the commonest reason is {}{cause}", reason.name()))
    }

    fn cause_of(&self, reason: Status) -> Option<String> {
        let evidence: &Evidence = self.table.get();
        let (is_repeating, is_unrelated) = (
            evidence.pattern == Pattern::Repeating,
            evidence.pattern == Pattern::Unrelated,
        );
        let cause = match reason {
            _ if evidence.repeated.is_some() => "a frame is repeated",
            Status::MissingData if self.is_mostly_off_earth() => {
                let source = &self.scene.middle().metadata.placed_by;
                return Some(format!("the targets lie off the Earth; check {source}"));
            }
            Status::MissingData => TOO_FEW_PIXELS,
            Status::HighZenith => "the satellite sees the place too obliquely; see --max-zenith",
            Status::ClearSky => "little in the frames moves, or the cloud mask shows little cloud; see --min-cloud",
            Status::Pulled => "marks that do not move hold the matches back; give a mask that covers them",
            Status::NoTexture | Status::Stationary => return None,
            later if later > Status::ClearSky => return None,
            _ if is_repeating || matches!(reason, Status::AmbiguousPeak | Status::Aperture) => AMBIGUOUS,
            Status::SearchEdge if !is_unrelated => AT_THE_EDGE,
            _ if is_unrelated || matches!(reason, Status::LowScore | Status::Chance) => {
                let reach = self.reach().pixels;
                return Some(format!(
                    "{NO_BETTER_THAN_CHANCE} of {reach} px (see --bbox and --levels)"
                ));
            }
            Status::LegsDisagree => "the two intervals show different motions; check the frames' order and times",
            _ => return None,
        };
        Some(cause.into())
    }

    fn is_mostly_off_earth(&self) -> bool {
        let rows = self.rows();
        2 * (0..rows.count())
            .filter(|&target| rows.winds.is_off_earth(target))
            .count()
            > rows.count()
    }

    fn implausible_speed(&self) -> Option<String> {
        let is_on_earth = self.scales().has_winds() && self.scene.navigation().is_some();
        let speed = self
            .rows()
            .verdicts
            .high_speed
            .filter(|&speed| is_on_earth && speed > IMPLAUSIBLE_SPEED)?;
        let centre = self.scene.middle().size().map(|side| side as f64 / 2.0);
        let pixel = self
            .scales()
            .pixel_metres(centre)
            .map(|metres| format!("{metres:.0} m, "))
            .unwrap_or_default();
        let times = if self.settings.stages.prepare.dt.is_some() {
            "dt"
        } else {
            "the files' times and their units"
        };
        Some(format!(
            "winds of {speed:.0} m/s are not plausible; check the interval ({} s, from {times}) and the size of a pixel ({pixel}from {})",
            self.scales().intervals_s.as_ref()?[0],
            self.scene.middle().metadata.placed_by
        ))
    }

    fn idle_settings(&self, was_named: impl Fn(&str) -> bool) -> Vec<String> {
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
                "no drawn marks were found",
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
