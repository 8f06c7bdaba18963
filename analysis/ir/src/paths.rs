//! The one spelling of a path that spans use.

use std::path::{Component, Path, PathBuf};

/// Removes `.` and `..` from a path without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut result = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match (component, result.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                result.pop();
            }
            _ => result.push(component),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_removed() {
        for (path, expected) in [("/a/./b/../c", "/a/c"), ("/../a", "/a"), ("../../a/..", "../..")]
        {
            assert_eq!(normalize(Path::new(path)), Path::new(expected));
        }
    }
}
