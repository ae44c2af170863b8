//! A plan as the OpenACC directives that come nearest to it.

use crate::search::gpu::plan::{Method, Plan};
use crate::search::gpu::schedule::{Mapping, PeakSearch, Staging};

pub fn openacc(plan: &Plan) -> String {
    let (schedule, lanes) = (plan.schedule, plan.vector_length());
    if schedule.mapping == Mapping::User {
        return "! Your own kernel is not translated.\n".into();
    }
    if plan.method == Method::Sliding {
        return format!(
            "!$acc parallel loop gang collapse(2) vector_length({lanes})\ndo j, i over runs of targets\n  \
             !$acc loop vector collapse(2) private(sums)\n  do dy, dx over offsets\n    \
             do x outwards from the column that the run shares\n      sums = sums + column(x, dx, dy)\n\
             ! Each target adds one sum from either side. No directive finds this sharing: it is another algorithm.\n"
        );
    }
    if let Method::Spectra { .. } = plan.method {
        return format!(
            "!$acc parallel loop gang collapse(2) vector_length({lanes})\ndo j, i over targets\n  !$acc loop vector private(sums)\n  \
             do k over frequencies\n    do y down the box\n      sums(:) = sums(:) + wanted(k, y) * conjg(strip(k, y + dy(:)))\n\
             ! Rows are transformed before and after. No directive finds this: it is another algorithm.\n"
        );
    }
    if plan.method != Method::Direct {
        return format!(
            "!$acc parallel loop gang collapse(2) vector_length({lanes})\ndo j, i over pieces\n  !$acc loop vector private(sums)\n  \
             do dx\n    do x, y over the piece\n      sums(:) = sums(:) + piece(x, y) * frame(x + dx, y + dy(:))\n\
             ! Then a second region adds each target's pieces. No directive finds this sharing: it is another algorithm.\n"
        );
    }
    let private = if schedule.staging == Staging::None {
        ""
    } else {
        " private(tile, box)"
    };
    let cache = match schedule.staging {
        Staging::Target => "  !$acc cache(tile)\n",
        Staging::Both => "  !$acc cache(tile, box)\n",
        Staging::None | Staging::Private => "",
    };
    let collapse = if schedule.collapse { " collapse(2)" } else { "" };
    let (outer, middle, inner) = match schedule.mapping {
        Mapping::Threads => ("gang vector".into(), "seq".into(), "seq"),
        Mapping::Workers => (
            format!("gang num_workers({})", schedule.workers),
            format!("worker{collapse}"),
            "vector collapse(2) reduction(+:sums)",
        ),
        _ => ("gang".into(), format!("vector{collapse}"), "seq"),
    };
    let peak = match schedule.peak {
        PeakSearch::OnePass => "!$acc loop vector reduction(max:best), of 64-bit keys that hold a score and its index",
        PeakSearch::TwoPass => "!$acc loop vector reduction(max:best), then a second loop with reduction(min:index)",
        PeakSearch::Atomic => "!$acc atomic update, for the maximum and then for its index",
        PeakSearch::Serial => "!$acc loop seq, over the stored scores",
        PeakSearch::Host => "!$acc update self(scores), then maxloc on the host",
    };
    format!(
        "!$acc parallel loop collapse(2) {outer} vector_length({lanes}){private}\ndo j, i over targets\n{cache}  !$acc loop {middle}\n  \
         do dy, dx over offsets\n    !$acc loop {inner}\n    do y, x over the box\n  {peak}\n"
    )
}
