//! The knobs that do nothing to a search, each with the reason.

use crate::base::keys::Field;
use crate::gpu::Limits;
use crate::search::gpu::{Plan, Schedule};
use crate::settings::{Execution, KNOBS, ScheduleName, as_text};

#[derive(Debug, Clone)]
pub struct Idle {
    pub knob: &'static str,
    pub why: String,
}

/// Those that no value would help, and those that the user has turned to a value that changes nothing.
/// `asked` is the schedule that gave the plan.
pub fn idle_knobs(execution: &Execution, asked: Schedule, plan: &Plan, limits: &Limits) -> Vec<Idle> {
    let mut unturned = execution.clone();
    unturned.knobs.clear();
    let named = unturned.resolve(None);
    let why_turned_in_vain = |knob: &Field<Schedule>| {
        let (mut turned_back, before) = (asked, knob.get(&named));
        // A vector length that the plan would have chosen anyway is honoured all the same.
        if !execution.is_turned(knob.key.name) || before.is_null() || before == knob.get(&asked) {
            return None;
        }
        knob.set(&mut turned_back, before.clone()).ok()?;
        let other = Plan::with_kernel(plan.workload, turned_back, plan.user_kernel.as_ref(), limits).ok()?;
        let [now, before] = [knob.get(&asked), before].map(|value| as_text(&value));
        plan.does_same_work_as(&other)
            .then(|| format!("with these boxes, {now} gives the same kernels as {before}"))
    };
    let idle = |knob: &Field<Schedule>| {
        let why = plan.why_idle(knob.key.name).map(String::from);
        let why = why.or_else(|| why_turned_in_vain(knob))?;
        Some(Idle {
            knob: knob.key.name,
            why,
        })
    };
    KNOBS.iter().filter_map(idle).collect()
}

/// For what the user asked for in vain.
pub fn idle_warnings(execution: &Execution, asked: Schedule, plan: &Plan, limits: &Limits) -> Vec<String> {
    let turned = idle_knobs(execution, asked, plan, limits)
        .into_iter()
        .filter(|idle| execution.is_turned(idle.knob));
    let replaced = (execution.kernel.is_some() && execution.schedule != ScheduleName::Auto).then(|| {
        format!(
            "the kernel takes the place of the schedule {}",
            execution.schedule.name()
        )
    });
    turned
        .map(|Idle { knob, why }| format!("{knob} has no effect here: {why}"))
        .chain(replaced)
        .collect()
}
