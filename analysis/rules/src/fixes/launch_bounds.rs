//! Asks the compiler, through `__launch_bounds__`, for registers that leave room for more blocks.

use gpulint_hardware::Vendor;

use super::scan::{self, Region};
use crate::{Condition, Edit, Fix, KernelContext, Safety};

const ATTRIBUTE: &str = "__launch_bounds__";

/// Sets the least number of blocks on each multiprocessor, keeping a thread bound that is there.
pub(crate) fn fix(context: &KernelContext<'_>, blocks: u32) -> Option<Fix> {
    let (kernel, attributes) = (context.kernel(), &context.code.program.attributes);
    // On AMD the second argument counts wavefronts, and `__maxnreg__` excludes the attribute.
    if context.target.vendor() != Vendor::Nvidia || attributes.max_registers.is_some() {
        return None;
    }
    let region = Region::new(context.code.sources, &kernel.definition)?;
    let name =
        region.range(&kernel.span).filter(|name| region.code[name.clone()] == *kernel.name)?;
    let (threads, edit) = match scan::occurrences(&region.code[..name.start], ATTRIBUTE).next() {
        Some(attribute) => {
            let inside = scan::bracketed(&region.code, attribute.end, '(')?;
            let arguments = scan::split(&region.code, inside, b',');
            let edit = match arguments.get(1) {
                Some(least) => Edit::replace(&region.span(least.clone()), blocks.to_string()),
                None => Edit::after(&region.span(arguments[0].clone()), format!(", {blocks}")),
            };
            (region.code[arguments[0].clone()].to_owned(), edit)
        }
        // A macro spells it.
        None if attributes.max_threads.is_some() => return None,
        None => {
            let threads = most_threads(context)?;
            let text = format!("{ATTRIBUTE}({threads}, {blocks}) ");
            (threads.to_string(), Edit::before(&kernel.span, text))
        }
    };
    let title = format!("Declare `{ATTRIBUTE}({threads}, {blocks})`");
    let fix = Fix::new("launch-bounds", Safety::Unsafe, title, vec![edit]);
    let fix = fix.claiming(kernel.definition.clone()).only_if(Condition::Compiled);
    Some(match attributes.max_threads {
        Some(_) => fix,
        None => fix.only_if(Condition::AllLaunchesSeen).only_if(Condition::SameLaunchesInAllBuilds),
    })
}

/// The block size, if no launch of the kernel may have a larger one.
fn most_threads(context: &KernelContext<'_>) -> Option<u32> {
    let (kernel, threads) = (context.kernel(), context.threads());
    let fits = |block: [Option<u32>; 3]| {
        let size = block.into_iter().try_fold(1u32, |size, side| size.checked_mul(side?));
        size.is_some_and(|size| size <= threads)
    };
    let all_fit = kernel.launches.iter().all(|launch| fits(launch.block));
    (context.block_from.is_stated() && !kernel.is_launched_elsewhere && all_fit).then_some(threads)
}
