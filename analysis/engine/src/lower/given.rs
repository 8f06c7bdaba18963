//! Fills what a launch leaves open with the values of flags, comments and settings.

use gpulint_ir::{Parameter, Program, Type};
use gpulint_warp::{Argument, ArgumentPart, Known, Launch};

use crate::inputs::settings::LaunchValues;

/// The parameter, the offset in it and the type of what `name` stands for.
fn find(parameters: &[Parameter], name: &str) -> Option<(usize, u64, Type)> {
    parameters.iter().enumerate().find_map(|(index, parameter)| {
        let path = name.strip_prefix(&*parameter.name)?;
        let mut fields = parameter.aggregate.iter().flat_map(|aggregate| &aggregate.fields);
        match path {
            "" => Some((index, 0, parameter.ty)),
            _ => fields
                .find(|field| &*field.path == path)
                .map(|field| (index, field.offset, field.ty)),
        }
    })
}

pub(crate) fn has_parameter(program: &Program, name: &str) -> bool {
    program
        .entries
        .first()
        .is_some_and(|&entry| find(&program.function(entry).parameters, name).is_some())
}

/// The error says what the parameter takes.
fn parse(text: &str, ty: Type) -> Result<Known, String> {
    let bits = 8 * ty.bytes();
    let integer = match text {
        "true" => Some(1),
        "false" => Some(0),
        _ => text.parse::<i64>().ok(),
    };
    match ty {
        Type::Pointer => {
            Err("is a pointer or a struct; name a number, or a field such as `params.rows`"
                .to_owned())
        }
        Type::Bool => integer
            .filter(|number| (0..=1).contains(number))
            .map(Known::Int)
            .ok_or_else(|| "takes `true` or `false`".to_owned()),
        _ if ty.is_float() => text
            .parse::<f64>()
            .map(|number| Known::Float(number.to_bits()))
            .map_err(|_| "takes a number".to_owned()),
        _ => {
            let fits = |&number: &i64| (-(1i128 << (bits - 1))..1 << bits).contains(&number.into());
            integer
                .filter(fits)
                .map(Known::Int)
                .ok_or_else(|| format!("takes an integer of {bits} bits"))
        }
    }
}

/// A name that the kernel lacks is an error if the values are `for_this_kernel` alone.
pub(super) fn apply(
    values: &LaunchValues,
    for_this_kernel: bool,
    program: &Program,
    launch: &mut Launch,
) -> Result<(), String> {
    for (own, given) in launch.grid.iter_mut().zip(values.grid.into_iter().flatten()) {
        own.get_or_insert(given);
    }
    if values.grid.is_some() || !values.arguments.is_empty() {
        launch.sizing.example = None;
    }
    let Some(parameters) = program.entry_parameters() else { return Ok(()) };
    for (name, text) in &values.arguments {
        let Some((index, offset, ty)) = find(parameters, name) else {
            if for_this_kernel {
                return Err(format!("has no parameter `{name}`, for which a value is given"));
            }
            continue;
        };
        let value = parse(text, ty)
            .map_err(|takes| format!("cannot be given `{name}={text}`: `{name}` {takes}"))?;
        launch.arguments.resize(parameters.len(), Argument::default());
        match launch.arguments[index]
            .parts
            .iter()
            .find(|part| part.offset == offset)
            .map(|part| part.value)
        {
            None => launch.arguments[index].parts.push(ArgumentPart { offset, ty, value }),
            // The host passes one unknown for all these.
            Some(Known::Same(number, _)) => {
                let parts = launch.arguments.iter_mut().flat_map(|argument| &mut argument.parts);
                parts
                    .filter(|part| matches!(part.value, Known::Same(other, _) if other == number))
                    .for_each(|part| part.value = value);
            }
            Some(_) => {}
        }
    }
    Ok(())
}
