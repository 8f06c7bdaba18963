use gpulint_warp::TensorMap;

use crate::{Edit, Findings, Fix, HostContext, KernelContext, Safety, rule};

rule! {
    /// ## What it finds
    /// Calls of `cuTensorMapEncodeTiled` that must fail by the limits in `cuda.h`, and tensor copies whose map is a kernel parameter
    /// without `__grid_constant__`, or a local variable.
    ///
    /// Only exact arguments are checked. The function may be called directly, or through the pointer that the driver hands out.
    ///
    /// ## Why it is wrong
    /// A call that fails leaves the map unusable. The address of an ordinary parameter is that of a copy in the thread's local memory,
    /// where the copy unit cannot read it, so the kernel faults.
    ///
    /// ## Example
    /// ```cuda,flagged,arch=sm_90
    /// #include <cuda.h>
    /// CUresult describe(CUtensorMap* map, float* data) {
    ///     cuuint64_t sizes[] = {1001, 512}, strides[] = {1001 * sizeof(float)};
    ///     cuuint32_t box[] = {32, 8}, steps[] = {1, 1};
    ///     return cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, data, sizes, strides, box, steps,
    ///         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    /// }
    /// ```
    /// ```cuda,clean,arch=sm_90
    /// #include <cuda.h>
    /// CUresult describe(CUtensorMap* map, float* data) {
    ///     cuuint64_t sizes[] = {1001, 512}, strides[] = {1004 * sizeof(float)};
    ///     cuuint32_t box[] = {32, 8}, steps[] = {1, 1};
    ///     return cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, data, sizes, strides, box, steps,
    ///         CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    /// }
    /// ```
    ///
    /// ## When to ignore it
    /// The code tests the result, and takes another path when the call fails.
    ///
    /// ## Fix safety
    /// The fix adds `__grid_constant__` to a `const` parameter. It is unsafe, since every other declaration of the kernel needs it too.
    name: "invalid-tensor-map",
    severity: Error,
    is_default: true,
    checks: [Host(check_encoding), Kernel(check_place)],
}

const AXES: std::ops::RangeInclusive<u64> = 1..=5;
const ALIGNMENT: u64 = 16;
const LARGEST_SIZE: u64 = 1 << 32;
const STRIDE_LIMIT: u64 = 1 << 40;
const LONGEST_BOX: u64 = 256;
const LONGEST_STEP: u64 = 8;
/// The bytes that each `CUtensorMapSwizzle` spans, from the second.
const SWIZZLE_SPANS: [u64; 6] = [32, 64, 128, 128, 128, 128];

fn check_encoding(host: &HostContext<'_>, findings: &mut Findings<'_>) {
    for map in &host.facts.tensor_maps {
        if let Some((fact, help)) = violation(map) {
            findings
                .at(&map.place, format!("this tensor map is refused: {fact}"))
                .label("returns `CUDA_ERROR_INVALID_VALUE`")
                .help(help);
        }
    }
}

fn violation(map: &TensorMap) -> Option<(String, &'static str)> {
    let find = |values: &[Option<u64>], is_wrong: &dyn Fn(u64) -> bool| {
        values
            .iter()
            .enumerate()
            .find_map(|(axis, value)| Some((axis, value.filter(|&it| is_wrong(it))?)))
    };
    if let Some(rank) = map.rank.filter(|rank| !AXES.contains(rank)) {
        return Some((
            format!("it has {rank} dimensions, and 1 to {} are allowed", AXES.end()),
            "merge dimensions",
        ));
    }
    if let Some(offset) = map.offset.filter(|offset| offset % ALIGNMENT as i64 != 0) {
        let fact = format!(
            "its data starts {offset} bytes into an allocation, which is no multiple of {ALIGNMENT}"
        );
        return Some((fact, "describe the whole allocation, and move the coordinates"));
    }
    if let Some((axis, size)) = find(&map.sizes, &|size| !(1..=LARGEST_SIZE).contains(&size)) {
        return Some((
            format!("dimension {axis} has {size} elements, and 1 to 2^32 are allowed"),
            "give each size in elements",
        ));
    }
    if let Some((axis, stride)) =
        find(&map.strides, &|stride| stride % ALIGNMENT != 0 || stride >= STRIDE_LIMIT)
    {
        let fact = format!(
            "dimension {} has a stride of {stride} bytes, and needs a multiple of {ALIGNMENT} below 2^40",
            axis + 1
        );
        return Some((fact, "give strides in bytes, and pad the rows"));
    }
    if let Some((axis, length)) = find(&map.lengths, &|length| !(1..=LONGEST_BOX).contains(&length))
    {
        let fact = format!(
            "its box is {length} long in dimension {axis}, and 1 to {LONGEST_BOX} are allowed"
        );
        return Some((fact, "move the tile as several smaller boxes"));
    }
    if let Some((axis, step)) = find(&map.steps, &|step| !(1..=LONGEST_STEP).contains(&step)) {
        return Some((
            format!(
                "it steps by {step} elements in dimension {axis}, and 1 to {LONGEST_STEP} are allowed"
            ),
            "use 1 for a dense box",
        ));
    }
    let row = (*map.lengths.first()?)? * map.element_bytes.filter(|_| map.interleave == Some(0))?;
    if row % ALIGNMENT != 0 {
        return Some((
            format!("a row of its box has {row} bytes, and needs a multiple of {ALIGNMENT}"),
            "widen the box",
        ));
    }
    let span =
        SWIZZLE_SPANS.get(map.swizzle?.checked_sub(1)? as usize).filter(|&&span| row > span)?;
    Some((
        format!("a row of its box has {row} bytes, and its swizzle spans {span}"),
        "move the tile as several narrower boxes",
    ))
}

fn check_place(kernel: &KernelContext<'_>, findings: &mut Findings<'_>) {
    let Some(parameters) = kernel.code.program.entry_parameters() else { return };
    for copied in &kernel.facts.hazards.copied_maps {
        let finding = findings.at(&copied.place, "this copy's tensor map lies in local memory");
        finding.label("the copy unit cannot read it there");
        let Some(parameter) = copied.parameter.map(|index| &parameters[index]) else {
            finding
                .help("pass the address of the kernel's parameter on, and not a copy of the map");
            continue;
        };
        finding.related(kernel.code.map.span(parameter.site), "taking its address copies it");
        finding.help(format!("declare `{}` as `const __grid_constant__`", parameter.name));
        let fix = kernel.code.spelling(parameter.site).map(|span| {
            let is_const = kernel
                .code
                .snippet(span)
                .is_some_and(|text| text.split_whitespace().any(|word| word == "const"));
            let edit = Edit::before(
                span,
                if is_const { "__grid_constant__ " } else { "const __grid_constant__ " },
            );
            Fix::new(
                "grid-constant",
                Safety::Unsafe,
                format!("Declare `{}` `__grid_constant__`", parameter.name),
                vec![edit],
            )
        });
        finding.fixes(fix);
    }
}
