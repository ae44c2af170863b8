//! The three workspaces, and the panes that each is made of.

use crate::base::named::named;

named! {
    #[derive(PartialOrd, Ord)]
    pub enum Workspace {
        /// Motion on the map, and why each vector is what it is
        Track = "track",
        /// Every run's time and quality
        Tune = "tune",
        /// What a schedule runs
        Code = "code",
    }
}

named! {
    #[derive(PartialOrd, Ord)]
    pub enum Pane {
        Settings = "settings",
        Map = "map",
        Layers = "layers",
        Analysis = "analysis",
        Inspector = "inspector",
        Runs = "runs",
        Chart = "chart",
        Experiments = "experiments",
        Source = "source",
        Lanes = "lanes",
        Plan = "plan",
    }
}

/// One pane, or one above another.
pub struct Column {
    pub panes: &'static [Pane],
    /// As it starts, in points. The column that has none takes what is left.
    pub width: Option<f32>,
    pub upper_share: f32,
}

const fn column(panes: &'static [Pane], width: Option<f32>, upper_share: f32) -> Column {
    Column {
        panes,
        width,
        upper_share,
    }
}

const SETTINGS: Column = column(&[Pane::Settings], Some(256.0), 1.0);
const TRACK: [Column; 4] = [
    SETTINGS,
    column(&[Pane::Map], None, 1.0),
    column(&[Pane::Layers, Pane::Analysis], Some(270.0), 0.58),
    column(&[Pane::Inspector], Some(300.0), 1.0),
];
const TUNE: [Column; 3] = [
    SETTINGS,
    column(&[Pane::Runs, Pane::Chart], None, 0.42),
    column(&[Pane::Map, Pane::Experiments], Some(320.0), 0.46),
];
const CODE: [Column; 3] = [
    SETTINGS,
    column(&[Pane::Source], None, 1.0),
    column(&[Pane::Lanes, Pane::Plan], Some(320.0), 0.56),
];

impl Workspace {
    pub fn columns(self) -> &'static [Column] {
        match self {
            Self::Track => &TRACK,
            Self::Tune => &TUNE,
            Self::Code => &CODE,
        }
    }

    pub fn panes(self) -> impl Iterator<Item = Pane> {
        self.columns().iter().flat_map(|column| column.panes).copied()
    }
}
