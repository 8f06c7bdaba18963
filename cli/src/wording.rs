//! Shortens the user's code for a table cell.

/// Code on one line, with each run of white space as one space, cut to at most `most` characters.
pub fn one_line(code: &str, most: usize) -> String {
    let words = code.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    let mut characters: Vec<char> = words.skip(1).take(most + 1).collect();
    if characters.len() > most {
        characters.splice(most - 1.., ['…']);
    }
    characters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_joined_and_cut() {
        assert_eq!(one_line("  a[i +\r\n\t j]", 8), "a[i + j]");
        assert_eq!(one_line("a[i + jj]", 8), "a[i + j…");
    }
}
