//! The messages in which ptxas says that it gave up some speed.

use crate::resources::KernelResources;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PtxasRemark {
    /// With its reason.
    SerializedProducts(String),
    /// It put this instruction before a line of the PTX.
    Injected {
        instruction: String,
        line: u32,
    },
    IgnoredReallocation(String),
}

/// The reason that it gives for a kernel with no bound on its registers.
const NO_BOUND: &str = "register count at entry";

/// Gives each kernel the messages about it.
pub(crate) fn add(kernels: &mut [KernelResources], log: &str, ptx: &str) {
    let mut ignored = Vec::new();
    for message in
        log.lines().filter_map(|line| Some(line.split_once("(C75")?.1.split_once(") ")?.1))
    {
        if let Some((_, reason)) = message.split_once("'setmaxnreg' ignored") {
            ignored.push(reason.trim_matches([';', ' ', '.']));
        } else if let Some((symbol, remark)) = about_products(message)
            && let Some(kernel) = kernels.iter_mut().find(|kernel| kernel.symbol == symbol)
        {
            kernel.remarks.push(remark);
        }
    }
    // These name no function, so they are handed out only if there is one for each kernel that they can be about.
    for &reason in &ignored {
        let may_be_meant = |kernel: &&mut KernelResources| {
            let entry =
                ptx.split(".entry ").find(|entry| entry.split('(').next() == Some(&kernel.symbol));
            let is_bounded = |entry: &str| {
                [".maxntid", ".reqntid", ".maxnreg"].iter().any(|it| entry.contains(it))
            };
            entry.is_some_and(|entry| {
                entry.contains("setmaxnreg") && !(reason.contains(NO_BOUND) && is_bounded(entry))
            })
        };
        let meant: Vec<_> = kernels.iter_mut().filter(may_be_meant).collect();
        let remark = PtxasRemark::IgnoredReallocation(reason.to_owned());
        if meant.len() <= ignored.iter().filter(|&&other| other == reason).count() {
            meant
                .into_iter()
                .filter(|it| !it.remarks.contains(&remark))
                .for_each(|it| it.remarks.push(remark.clone()));
        }
    }
}

fn about_products(message: &str) -> Option<(&str, PtxasRemark)> {
    let (text, symbol) = message.trim_end().strip_suffix('\'')?.rsplit_once(" '")?;
    if let Some((_, reason)) = text.split_once("are serialized due to ") {
        let words: Vec<&str> =
            reason.trim_end_matches(" in the function").split_whitespace().collect();
        return Some((symbol, PtxasRemark::SerializedProducts(words.join(" "))));
    }
    let (instruction, rest) = text.split_once(" is injected in around line ")?;
    let line = rest.split(' ').next()?.parse().ok()?;
    Some((symbol, PtxasRemark::Injected { instruction: instruction.to_owned(), line }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_without_a_name_goes_only_where_it_must_belong() {
        let ptx = ".entry free() { setmaxnreg } .entry a() .maxntid 384 { setmaxnreg } .entry b() .maxntid 384 { setmaxnreg }";
        let log = "ptxas info : (C7508) Potential Performance Loss: 'setmaxnreg' ignored; unable to determine register count at entry.\n\
                   ptxas info : (C7507) Potential Performance Loss: 'setmaxnreg' ignored to maintain minimum register requirements.\n\
                   ptxas info : (C7517) warpgroup.wait is injected in around line 80 by compiler to allow use of registers in function 'b'";
        let mut kernels = ["free", "a", "b"]
            .map(|name| KernelResources { symbol: name.into(), ..KernelResources::default() });
        add(&mut kernels, log, ptx);
        let ignored =
            PtxasRemark::IgnoredReallocation("unable to determine register count at entry".into());
        let injected = PtxasRemark::Injected { instruction: "warpgroup.wait".into(), line: 80 };
        assert_eq!(kernels.map(|kernel| kernel.remarks), [vec![ignored], vec![], vec![injected]]);
    }
}
