use gpulint_ir::{Object, ObjectId, SiteId, Space};
use gpulint_warp::AccessForm;
use rustc_hash::FxHashMap;

use super::access::{Costly, costly, weighed};
use super::cute;
use crate::fixes::shared_layout::{Remedy, remedy};
use crate::{Findings, KernelContext, Severity, phrase, rule};

rule! {
    /// ## What it finds
    /// Accesses to shared memory in which lanes of one warp use different words of the same bank.
    ///
    /// It fires from twice the ideal number of passes. Lanes on the same word share a pass, and
    /// accesses of 8 and 16 bytes are compared with their own natural cost.
    ///
    /// ## Why it is slow
    /// Shared memory has 32 banks, and word `i` lies in bank `i % 32`. A bank delivers one word in
    /// each pass, so an n-way conflict takes n passes. Nsight Compute calls them wavefronts.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void flip(float* data) {
    ///     __shared__ float tile[32][32];
    ///     tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * 32 + threadIdx.x];
    ///     __syncthreads();
    ///     data[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
    /// }
    /// ```
    /// ```cuda,clean
    /// __global__ void flip(float* data) {
    ///     __shared__ float tile[32][33];
    ///     tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * 32 + threadIdx.x];
    ///     __syncthreads();
    ///     data[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The access is off the hot path, or another layout would move the conflict to an access that
    /// runs more often.
    ///
    /// ## Fix safety
    /// The fix is the smallest padding that frees every access to the array of conflicts, keeps its
    /// alignment and costs no occupancy. It is unsafe because it changes `sizeof` and the distance
    /// between rows. Where no padding works, an XOR swizzle is shown, but never applied by `--fix`.
    name: "bank-conflict",
    severity: Warning,
    is_default: true,
    checks: [Kernel(check)],
}

fn check(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let words = kernel.words();
    let mut remedies: FxHashMap<ObjectId, Option<Remedy>> = FxHashMap::default();
    let all = costly(kernel, Space::Shared, kernel.thresholds.bank_conflict_ratio);
    for (costly, gain) in weighed(kernel, all, |costly| costly.array()) {
        let Costly { access, mean, sample, .. } = costly;
        // A misaligned access faults, and takes no passes at all.
        if sample.offsets.iter().flatten().any(|offset| offset % i64::from(access.width) != 0) {
            continue;
        }
        let schedule =
            sample.bank_schedule(kernel.target, access.width, access.operation, access.form);
        // A few wide accesses that fall in different groups of lanes take a pass each, and that is all.
        let rivals = schedule.worst_conflict();
        if rivals.is_none() && access.form != AccessForm::AsyncCopy {
            continue;
        }
        let ways = phrase::figure(mean.ratio());
        let article =
            if ways.starts_with('8') || matches!(&*ways, "11" | "18") { "an" } else { "a" };
        let subject = costly.subject(words.shared_memory);
        let finding = findings
            .at(&access.place, format!("{subject} has {article} {ways}-way bank conflict"))
            .label(rivals.map_or("the copy's two sides are laid out differently".into(), |it| {
                label(&costly, it)
            }))
            .note(format!(
                "this {} takes {} through {} instead of {}",
                costly.noun(),
                phrase::count(phrase::figure(mean.cost), "pass"),
                words.shared_memory,
                phrase::figure(mean.ideal),
            ))
            .notes(kernel.assumptions(&access.assumes))
            .help("change the index or the layout so that neighbouring lanes use different banks")
            .cost(costly.excess())
            .weigh(&gain);
        if rivals.is_none() {
            finding.help("let each eight neighbouring lanes copy one 128-byte line of global memory into one of shared memory");
            continue;
        }
        if kernel.is_triton() {
            finding.at_most(Severity::Hint).help(
                "Triton chose this layout: another block shape or `num_warps` may give a better \
                 one",
            );
            continue;
        }
        if is_in_prelude(kernel, &access.place) {
            finding.at_most(Severity::Hint).help(
                "the library chose this layout: another algorithm or number of items may give a \
                 better one",
            );
            continue;
        }
        if cute::makes(kernel, access) {
            finding.help(cute::swizzle_advice(kernel, access, sample));
            continue;
        }
        let Some(id) = access.object else { continue };
        let object = kernel.code.program.object(id);
        if let [_, .., columns] = object.dimensions.as_slice() {
            finding
                .related(kernel.code.map.span(columns.site), rows(kernel, object, columns.length));
        }
        if let Some(remedy) = remedies.entry(id).or_insert_with(|| remedy(kernel, id)) {
            finding.help(&remedy.advice).fixes(remedy.fixes.iter().cloned());
        }
    }
}

/// Whether the user's source leads to the place, but a library's function makes the access.
fn is_in_prelude(kernel: &KernelContext<'_>, place: &[SiteId]) -> bool {
    let [outermost, .., innermost] = *place else { return false };
    kernel.code.is_source(&[outermost])
        && kernel.code.map.site(innermost).is_none_or(|site| site.span.is_none())
}

fn label(costly: &Costly<'_>, rivals: u64) -> String {
    let lanes = phrase::lanes(rivals);
    match costly.distance() {
        Some(distance) => {
            format!("neighbouring threads are {distance} apart, so {lanes} meet in one bank")
        }
        None => format!("{lanes} use different words of one bank"),
    }
}

fn rows(kernel: &KernelContext<'_>, object: &Object, columns: u64) -> String {
    let bytes = columns.saturating_mul(object.element_size);
    let length = if bytes.is_multiple_of(4) {
        phrase::count(bytes / 4, "word")
    } else {
        phrase::count(bytes, "byte")
    };
    if bytes.is_multiple_of(u64::from(kernel.target.banks()) * 4) {
        format!("rows are {length} long, so a whole column lies in one bank")
    } else {
        format!("rows are {length} long")
    }
}
