//! The buttons that belong to one pane. They are listed here so that the palette can find and press them.

use super::workspace::Pane;
use egui::Ui;

#[derive(Debug, PartialEq, Eq)]
pub struct Action {
    pub pane: Pane,
    pub label: &'static str,
    pub about: &'static str,
}

macro_rules! actions {
    ($($name:ident in $pane:ident: $label:literal, $about:literal;)+) => {
        $(pub const $name: &Action = &Action { pane: Pane::$pane, label: $label, about: $about };)+
        pub const ALL: &[&Action] = &[$($name),+];
    };
}

actions! {
    FOCUS_MAP in Map: "Steer the map by keyboard", "Arrows pan it, Enter inspects the target at its centre, and Shift+arrows the next";
    SELECT_IN_SIGHT in Map: "Select the targets in sight", "A lasso round all that the map shows";
    REASONS in Analysis: "Reasons", "Why targets were rejected. Click a bar to see them";
    HISTOGRAM in Analysis: "Histogram", "How a value is spread. Click a bar to see its targets";
    SELECTION in Analysis: "Selection", "Statistics of the selected targets";
    LINE in Analysis: "Line", "The motion along a line, and calibration by its length";
    ACCURACY in Analysis: "Accuracy", "The error on known motion";
    REFERENCE in Analysis: "Reference", "Compare with other winds";
    TEST_ON_MY_IMAGE in Analysis: "Test on my image", "Move the middle frame by a known flow, add noise, and track that";
    BACK_TO_MY_FRAMES in Analysis: "Back to my frames", "End the test on known motion";
    EXPORT_ANALYSIS in Analysis: "Export…", "The analysis chart as PNG, SVG or PDF";
    EXPORT_SURFACES in Inspector: "Export the surfaces…", "The selected target's correlation as PNG, SVG or PDF";
    TIME_SELECTED in Runs: "Time the selected", "Verify them, and time them warm and in turn on the frames that are open";
    SELECT_ALL in Runs: "Select all", "Every run, for the chart";
    SELECT_NONE in Runs: "Select none", "The chart shows the latest runs";
    REMOVE_SELECTED in Runs: "Remove", "Take the selected runs out of the table";
    KERNELS in Chart: "Kernels", "Each run's kernels, stacked on a linear axis";
    TIMES in Chart: "Times", "Each run's median and interval, on a log axis";
    SWEEP in Chart: "Sweep", "Time against one setting or two";
    TIME_AND_QUALITY in Chart: "Time against quality", "The trade-off between time and error or yield";
    ROOFLINE in Chart: "Roofline", "How near each kernel comes to the device's limits";
    EXPORT_CHART in Chart: "Export…", "The chart of runs as PNG, SVG or PDF";
    RUN_ALL in Experiments: "Run all", "Verify and time every schedule, on the frames and boxes in use";
    TUNE in Experiments: "Tune this one", "Find the fastest variation of the schedule or kernel in use, holding the knobs that you have turned";
    DROP_BASELINE in Experiments: "Drop the saved baseline", "Set the schedules against one of their own again";
    RUN_SWEEP in Experiments: "Run the sweep", "Time schedules at each value of a setting";
    STUDY in Experiments: "Which boxes?", "Try every combination for time, yield and error on known motion";
    APPLY_STUDY in Experiments: "Apply", "Use the boxes that the study recommends";
    WGSL in Source: "WGSL", "The shaders that run";
    FORTRAN in Source: "OpenACC Fortran", "The schedule as a program";
    C in Source: "OpenACC C", "The schedule as a program";
    CUDA in Source: "CUDA", "The schedule as a program";
    OWN_KERNEL in Source: "Your kernel", "Its text, with its errors in place";
    COPY in Source: "Copy", "The code, to the clipboard";
    EXPORT_LANES in Lanes: "Export…", "The picture of lanes as PNG, SVG or PDF";
    LOOPS in Plan: "Loops", "What each loop is dealt to, and the knobs with no effect";
    KERNEL_COSTS in Plan: "Work", "Each kernel's lanes, operations and bytes";
    MEMORY in Plan: "Memory", "What the schedule keeps on the device";
}

/// The action that the palette has just asked for.
#[derive(Clone, Copy, Default)]
pub struct Asked(pub Option<&'static Action>);

impl Asked {
    pub fn is(self, action: &Action) -> bool {
        self.0 == Some(action)
    }

    /// Returns whether it was pressed, by hand or from the palette.
    pub fn button(self, ui: &mut Ui, action: &Action, is_enabled: bool) -> bool {
        let button = ui.add_enabled(is_enabled, egui::Button::new(action.label));
        button
            .on_hover_text(action.about)
            .on_disabled_hover_text(action.about)
            .clicked()
            || (is_enabled && self.is(action))
    }

    pub fn tabs(self, ui: &mut Ui, current: &mut &'static Action, all: &[&'static Action]) {
        for &tab in all {
            if ui
                .selectable_label(*current == tab, tab.label)
                .on_hover_text(tab.about)
                .clicked()
                || self.is(tab)
            {
                *current = tab;
            }
        }
    }
}
