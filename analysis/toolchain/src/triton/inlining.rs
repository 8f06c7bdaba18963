//! Triton's PTX tells only in comments which line of a kernel called an inlined function.

/// Gives each `.loc` that ends in `// ... @[ kernels.py:21:34 ]` the `inlined_at` that says the same.
/// Lines keep their numbers.
pub(super) fn with_callers(ptx: &str) -> String {
    let files: Vec<(&str, &str)> = ptx
        .lines()
        .filter_map(|line| {
            let (number, path) = line.trim_start().strip_prefix(".file")?.split_once('"')?;
            Some((path.split('"').next()?.rsplit(['/', '\\']).next()?, number.trim()))
        })
        .collect();
    let completed = |line: &str| {
        let (directive, comment) = line.split_once("//")?;
        let outermost = comment.rsplit_once("@[")?.1.trim_matches([' ', ']', '\r']);
        let (name, position) = outermost.split_once(':')?;
        let (_, file) = files.iter().find(|(known, _)| *known == name)?;
        let (directive, position) = (directive.trim_end(), position.replace(':', " "));
        let lacks_caller =
            directive.trim_start().starts_with(".loc") && !directive.contains("inlined_at");
        lacks_caller.then(|| format!("{directive}, inlined_at {file} {position}"))
    };
    ptx.lines().map(|line| completed(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}
