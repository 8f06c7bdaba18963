use gpulint_hardware::{LARGEST_CLUSTER, PORTABLE_CLUSTER, Target, cluster_blocks};
use gpulint_ir::Span;
use gpulint_warp::{LaunchFacts, LimitTests, OptIn};

use super::AXES;
use crate::{Analysis, Evidence, Findings, HostContext, phrase, rule};

rule! {
    /// ## What it finds
    /// Launches that must fail on a target.
    ///
    /// The limits are those on the block, the grid and the cluster, the kernel's `__launch_bounds__`,
    /// the registers of a block (with a compiler), and shared memory: 48 KB, or what
    /// `cudaFuncSetAttribute` asks for. A request above the GPU's limit fails, and leaves the 48 KB.
    ///
    /// A launch behind a test of the compute capability or of the GPU's shared memory is flagged on the targets that
    /// pass the test. A test of the number of multiprocessors changes nothing.
    ///
    /// Triton kernels, PTX and binaries have no host code to read. They are flagged where their shared
    /// memory, or their registers in the block that they require or that `--block` gives, do not fit.
    ///
    /// ## Why it is wrong
    /// The kernel never runs. Nothing says so unless the code calls `cudaGetLastError`.
    ///
    /// ## Example
    /// ```cuda,flagged
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x) { step<<<16, 2048>>>(x); }
    /// ```
    /// ```cuda,clean
    /// __global__ void step(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
    /// void run(float* x) { step<<<32, 1024>>>(x); }
    /// ```
    ///
    /// ## When to ignore it
    /// The code never reaches this launch on that target, or another file raises the kernel's limit
    /// on shared memory.
    name: "invalid-launch",
    severity: Error,
    is_default: true,
    checks: [Host(check), Kernel(super::oversized_kernel::check)],
}

/// The parts of `<<<grid, block, bytes>>>`.
#[derive(Clone, Copy)]
enum Part {
    Grid,
    Block,
    Shared,
}

struct Violation {
    part: Part,
    fact: String,
    help: String,
}

fn check(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    let violation = |(launch, analysis): (&LaunchFacts, Option<&Analysis>)| {
        // Launch bounds differ between GPUs, and a condition that is not understood may choose the block for another.
        let is_block_sure = launch.is_definite || !launch.is_conditional;
        shape(host, launch)
            .or_else(|| cluster(launch, analysis))
            .or_else(|| resources(launch, analysis.filter(|_| is_block_sure)?))
            .or_else(|| shared_memory(host, launch, analysis))
    };
    // A launch behind a test of the GPU's limits may be for another GPU, and so may one of several choices, unless
    // they all fail.
    let is_for_target = |launch: &LaunchFacts| {
        let passes = |tests: &LimitTests| {
            host.target.compute_capability().is_some_and(|it| tests.passed_by.contains(&it))
        };
        let is_alternative =
            |other: &LaunchFacts| other.place == launch.place && other.is_one_of_several;
        launch.limit_tests.as_ref().is_none_or(passes)
            && (!launch.is_one_of_several
                || !launch.has_unlisted_alternative
                    && !host.facts.cut_short.contains(&launch.kernel)
                    && host
                        .launches()
                        .filter(|other| is_alternative(other.0))
                        .all(|other| violation(other).is_some()))
    };
    for (launch, analysis) in host.launches() {
        let violation = violation((launch, analysis)).filter(|_| is_for_target(launch));
        let Some(Violation { part, fact, help }) = violation else { continue };
        let at_fault: Option<&Span> = launch
            .configuration_sites
            .get(part as usize)
            .and_then(|&site| host.code.map.span(site));
        host.at_launch(findings, launch, |name| format!("this launch of `{name}` fails: {fact}"))
            .label("the kernel never runs")
            .related(at_fault, "set here")
            .related(
                launch.limit_tests.as_ref().and_then(|tests| host.code.span(&tests.last)),
                format!("{} passes this test", host.target),
            )
            .help(help);
    }
}

fn threads(launch: &LaunchFacts) -> Option<u64> {
    launch.block.iter().try_fold(1u64, |threads, &size| Some(threads.saturating_mul(size?.into())))
}

fn shape(host: &HostContext<'_>, launch: &LaunchFacts) -> Option<Violation> {
    let (target, limits, words) = (host.target, host.target.limits(), host.words());
    let over = |sizes: [Option<u32>; 3], most: [u32; 3]| {
        (0..3).find_map(|axis| {
            Some((AXES[axis], sizes[axis].filter(|&size| size > most[axis])?, most[axis]))
        })
    };
    let most = limits.threads_per_block;
    if let Some(threads) = threads(launch).filter(|&threads| threads > most.into()) {
        let blocks = launch.grid.iter().try_fold(1u32, |blocks, &size| blocks.checked_mul(size?));
        let looks_swapped =
            blocks.is_some_and(|blocks| (2..=most).contains(&blocks) && blocks.is_multiple_of(32));
        let help = match looks_swapped {
            true => format!("the grid and the {} look swapped: the grid comes first", words.block),
            false => format!("use smaller {}s, and more of them", words.block),
        };
        let fact = format!("its {} has {threads} threads, and {target} allows {most}", words.block);
        return Some(Violation { part: Part::Block, fact, help });
    }
    if let Some((axis, size, most)) = over(launch.block, limits.block) {
        let fact = format!("`blockDim.{axis}` is {size}, and {target} allows {most}");
        return Some(Violation {
            part: Part::Block,
            fact,
            help: "put the long side on x".to_owned(),
        });
    }
    if let Some((axis, size, most)) = over(launch.grid, limits.grid) {
        let fact = format!("`gridDim.{axis}` is {size}, and {target} allows {most}");
        return Some(Violation {
            part: Part::Grid,
            fact,
            help: "put the long side on x, or clamp it and loop in the kernel".to_owned(),
        });
    }
    let empty = |sizes: [Option<u32>; 3]| {
        Some(AXES[sizes.iter().position(|&size| size == Some(0) && !launch.is_conditional)?])
    };
    let (part, fact) = match (empty(launch.grid), empty(launch.block)) {
        (Some(axis), _) => (Part::Grid, format!("`gridDim.{axis}` is 0")),
        (_, axis) => (Part::Block, format!("`blockDim.{}` is 0", axis?)),
    };
    let help = "round the size up, or skip the launch when there is no work".to_owned();
    Some(Violation { part, fact, help })
}

fn cluster(launch: &LaunchFacts, analysis: Option<&Analysis>) -> Option<Violation> {
    let declared = analysis.and_then(|analysis| analysis.instance.program.attributes.cluster);
    let [x, y, z] = launch.cluster;
    let cluster = declared.or_else(|| Some([x?, y?, z?]))?.map(|size| size.max(1));
    let blocks = cluster_blocks(cluster);
    let too_large = |limit: &str, help: &str| {
        let fact = format!("its clusters have {blocks} blocks, and {limit}");
        Some(Violation { part: Part::Grid, fact, help: help.to_owned() })
    };
    if blocks > LARGEST_CLUSTER {
        let limit = format!("no GPU allows more than {LARGEST_CLUSTER}");
        return too_large(&limit, "use smaller clusters");
    }
    let is_portable_only =
        matches!(launch.cluster_opt_in, OptIn::None | OptIn::Between { most: 0, .. });
    if blocks > PORTABLE_CLUSTER && is_portable_only {
        return too_large(
            &format!("{PORTABLE_CLUSTER} are allowed unless the kernel opts in"),
            "call `cudaFuncSetAttribute` with `cudaFuncAttributeNonPortableClusterSizeAllowed` and \
             1 first",
        );
    }
    (0..3).find_map(|axis| {
        let (name, each) = (AXES[axis], cluster[axis]);
        let size = launch.grid[axis].filter(|size| !size.is_multiple_of(each))?;
        let source = if declared.is_some() { "`__cluster_dims__`" } else { "clusters" };
        Some(Violation {
            part: Part::Grid,
            fact: format!("`gridDim.{name}` is {size}, and its {source} need a multiple of {each}"),
            help: "round the grid up to whole clusters".to_owned(),
        })
    })
}

fn resources(launch: &LaunchFacts, analysis: &Analysis) -> Option<Violation> {
    let threads = threads(launch)?;
    if let Some(most) =
        analysis.instance.program.attributes.max_threads.filter(|&most| threads > most.into())
    {
        let fact =
            format!("it has {threads} threads, and the kernel's `__launch_bounds__` allows {most}");
        return Some(Violation {
            part: Part::Block,
            fact,
            help: "launch fewer threads, or raise the bound".to_owned(),
        });
    }
    let (target, registers) = (analysis.target, analysis.resources.registers);
    let most = target
        .register_budget(threads as u32, 1)
        .filter(|&most| registers > most && analysis.resources.evidence == Evidence::Compiled)?;
    let fact = format!(
        "the kernel uses {registers} registers, and {threads} threads may have {most} each on \
         {target}"
    );
    Some(Violation {
        part: Part::Block,
        fact,
        help: format!("launch fewer threads, or declare `__launch_bounds__({threads})`"),
    })
}

fn shared_memory(
    host: &HostContext<'_>,
    launch: &LaunchFacts,
    analysis: Option<&Analysis>,
) -> Option<Violation> {
    let (target, limits) = (host.target, host.target.limits());
    let dynamic = u64::from(launch.dynamic_shared.or(launch.least_dynamic_shared)?);
    let fixed = analysis.and_then(|analysis| analysis.resources.static_shared).unwrap_or(0);
    let total = dynamic.saturating_add(fixed);
    let needs = format!("it needs {} of {}", phrase::bytes(total), host.words().shared_memory);
    let ask = format!(
        "call `cudaFuncSetAttribute` with `cudaFuncAttributeMaxDynamicSharedMemorySize` and \
         {dynamic} first"
    );
    // Where nothing names a target, the code is for whichever GPU it fits.
    let is_for_another_gpu = |bytes: u64| {
        let fits = |other: Target| bytes <= other.limits().shared_per_block_opt_in;
        host.launched.iter().flatten().all(|analysis| analysis.is_target_assumed)
            && Target::architectures().any(|other| other.vendor() == target.vendor() && fits(other))
    };
    // A condition that is not understood may be a test of the GPU, unless another one is.
    let may_test_gpu = launch.is_conditional && launch.limit_tests.is_none();
    let (fact, help) = match launch.shared_opt_in {
        _ if total > limits.shared_per_block_opt_in && is_for_another_gpu(total) => return None,
        _ if total > limits.shared_per_block_opt_in && may_test_gpu => return None,
        _ if total > limits.shared_per_block_opt_in => (
            format!(
                "{needs}, and {target} has {} for a {}",
                phrase::bytes(limits.shared_per_block_opt_in),
                host.words().block
            ),
            "use smaller tiles".to_owned(),
        ),
        OptIn::None if total > limits.shared_per_block => (
            format!(
                "{needs}, and {target} allows {} unless the kernel opts in",
                phrase::bytes(limits.shared_per_block)
            ),
            ask,
        ),
        OptIn::Between { least, .. }
            if total > limits.shared_per_block
                && least.saturating_add(fixed) > limits.shared_per_block_opt_in
                && !is_for_another_gpu(least.saturating_add(fixed))
                && !may_test_gpu =>
        {
            let fact = format!(
                "{needs}, and its opt-in to {} fails, as {target} has {} for a {}",
                phrase::bytes(least),
                phrase::bytes(limits.shared_per_block_opt_in),
                host.words().block
            );
            (fact, format!("opt in to {dynamic} bytes"))
        }
        OptIn::Between { most: asked, .. }
            if dynamic > asked && target.compute_capability().is_some() =>
        {
            (
                format!(
                    "it needs {} of dynamic shared memory, and the kernel opts in to {}",
                    phrase::bytes(dynamic),
                    phrase::bytes(asked)
                ),
                ask,
            )
        }
        _ => return None,
    };
    Some(Violation { part: Part::Shared, fact, help })
}
