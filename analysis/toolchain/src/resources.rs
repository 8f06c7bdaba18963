//! What the compiler allotted to each kernel.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelResources {
    pub symbol: String,
    /// For each thread. On AMD the VGPRs, without the AGPRs.
    pub registers: u32,
    pub accumulator_registers: u32,
    pub scalar_registers: u32,
    /// Bytes of local memory (scratch) for each thread, with spills and called functions.
    pub stack: u32,
    /// Bytes that the code's spill instructions store and load. A finished cubin does not say, so
    /// there they are 4 for each instruction in `spill_offsets`, half of them each way.
    pub spill_stores: u32,
    pub spill_loads: u32,
    /// The offsets of the SASS instructions that spill or refill.
    pub spill_offsets: Vec<u32>,
    /// Without the kilobyte that the driver reserves.
    pub static_shared: u64,
    /// From `__launch_bounds__`.
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
    pub remarks: Vec<crate::PtxasRemark>,
}

/// Adds the spill sizes that only `ptxas -v` gives.
pub(crate) fn add_ptxas_report(kernels: &mut [KernelResources], log: &str) {
    let (mut kernel, mut entry) = (None, "");
    for line in log.lines() {
        if let Some((_, rest)) = line.split_once("Compiling entry function '") {
            entry = rest.split('\'').next().unwrap_or(rest);
            kernel = kernels.iter().position(|kernel| kernel.symbol == entry);
        } else if let Some((_, function)) = line.split_once("Function properties for ") {
            // A function that is not inlined is compiled for, and listed after, each kernel that calls it.
            if let Some(index) = kernel.filter(|_| function.trim() == entry) {
                (kernels[index].spill_stores, kernels[index].spill_loads) = (0, 0);
            }
        } else if let Some(index) = kernel {
            kernels[index].spill_stores += amount(line, "bytes spill stores");
            kernels[index].spill_loads += amount(line, "bytes spill loads");
        }
    }
}

fn amount(line: &str, unit: &str) -> u32 {
    let before =
        line.split_once(unit).and_then(|(before, _)| before.split_whitespace().next_back());
    before.and_then(|number| number.parse().ok()).unwrap_or(0)
}

/// The kernels of AMD assembly, from its metadata.
pub(crate) fn from_amd_assembly(assembly: &str) -> Vec<KernelResources> {
    let (_, metadata) = assembly.split_once("amdhsa.kernels:").unwrap_or_default();
    // The fields of a kernel stand at this depth of the YAML; those of its arguments are deeper.
    let kernels = metadata.split("\n  - .").skip(1).map(|entry| {
        let field = |name: &str| {
            entry.split("\n    .").find_map(|field| {
                Some(field.strip_prefix(name)?.strip_prefix(':')?.lines().next()?.trim())
            })
        };
        let symbol = field("name").unwrap_or_default().trim_matches('\'');
        from_amd_metadata(symbol, |name| field(name)?.parse().ok())
    });
    kernels.collect()
}

/// One kernel of the metadata that AMD's assembly and code objects share.
pub(crate) fn from_amd_metadata(
    symbol: &str,
    field: impl Fn(&str) -> Option<u32>,
) -> KernelResources {
    /// What a kernel without `__launch_bounds__` is compiled for.
    const DEFAULT_WORKGROUP: u32 = 1024;
    let number = |name| field(name).unwrap_or(0);
    let stack = number("private_segment_fixed_size");
    // Spilled SGPRs live in lanes of VGPRs, and VGPRs may be spilled to AGPRs: neither is memory.
    let spilled = number("vgpr_spill_count").saturating_mul(4).min(stack);
    KernelResources {
        symbol: symbol.to_owned(),
        registers: number("vgpr_count").saturating_sub(number("agpr_count")),
        accumulator_registers: number("agpr_count"),
        scalar_registers: number("sgpr_count"),
        stack,
        spill_stores: spilled,
        spill_loads: spilled,
        static_shared: number("group_segment_fixed_size").into(),
        max_threads: field("max_flat_workgroup_size").filter(|&size| size != DEFAULT_WORKGROUP),
        ..KernelResources::default()
    }
}
