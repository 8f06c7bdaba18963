//! The paths in `.file` directives. Nothing here reads the disk.

/// Pieces of the paths of a toolkit's, a compiler's or Triton's own files.
const TOOLKIT_PATHS: [&str; 12] = [
    "/bin/../include/",
    "/bin/..//include/",
    "/bin/../targets/",
    "-linux/include/",
    "/usr/include/",
    "/usr/local/cuda",
    "/site-packages/nvidia/",
    "/NVIDIA GPU Computing Toolkit/",
    "/include/c++/",
    "/lib/clang/",
    "/include/hip/",
    "/triton/language/",
];

/// Resolves the escapes of a string literal, where bytes beyond ASCII are octal.
pub fn unescape(spelled: &str) -> String {
    let mut bytes = Vec::with_capacity(spelled.len());
    let mut rest = spelled.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
            }
            [b'\\', escaped @ (b'\\' | b'"'), ..] => (escaped, 2),
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// Judges the path as the compiler spelled it, since `bin/..` is what gives a toolkit away.
pub fn is_toolkit_file(path: &str) -> bool {
    let path = path.replace('\\', "/");
    // A project may be kept anywhere, so only headers and Triton's library count.
    let is_library = path.contains("/include/") || path.ends_with(".py");
    is_library && TOOLKIT_PATHS.iter().any(|piece| path.contains(piece))
}
