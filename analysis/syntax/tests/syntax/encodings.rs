//! Files as people save them.

use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use gpulint_syntax::{decode, limits};

use crate::{tokens, unit};

const CODE: &str = "#define SIZE \\\n\t4\n\t__global__ void k() { a[SIZE] = 0; }";

/// Saves a comment followed by [`CODE`], and checks that the code is found where it is, and that an
/// edit of it is what saving the edited text gives.
fn check(comment: &str, line_end: &str, save: impl Fn(&str) -> Vec<u8>) {
    let text = format!("// {comment}\n{CODE}").replace('\n', line_end);
    let bytes = save(&text);
    let (decoded, encoding) = decode(&bytes).unwrap();
    assert_eq!(decoded, text);
    let unit = unit(&text);
    assert_eq!(tokens(&unit), "__global__ void k ( ) { a [ 4 ] = 0 ; }");
    let start = unit.items[0].site(unit.items[0].range()).span.unwrap().start;
    assert_eq!((start.line, start.column), (4, 2));

    let zero = text.rfind('0').unwrap();
    let spliced = encoding.splice(&bytes, [(0..0, " "), (zero..zero + 1, "42")]);
    assert_eq!(spliced, save(&format!(" {}", text.replace("= 0", "= 42"))), "{comment}");
}

#[test]
fn every_line_end_and_unicode_form_gives_the_same_code() {
    let marked = |text: &str| format!("\u{feff}{text}");
    for line_end in ["\n", "\r\n", "\r"] {
        check("größe 😀", line_end, |text| text.into());
        check("größe 😀", line_end, |text| marked(text).into());
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            check("größe 😀", line_end, |text| {
                marked(text).encode_utf16().flat_map(unit).collect()
            });
        }
    }
}

#[test]
fn legacy_encodings_are_told_apart() {
    for (encoding, comment) in [
        (WINDOWS_1252, "Übergröße ändern"),
        (WINDOWS_1252, "élève à côté"),
        (WINDOWS_1251, "разделяемая память"),
        (GBK, "每个thread计算一个元素"),
        (EUC_KR, "공유 메모리를 사용한다"),
    ] {
        check(comment, "\n", |text| encoding.encode(text).0.into_owned());
    }
}

#[test]
fn a_character_that_ends_in_a_backslash_does_not_continue_a_comment() {
    for (encoding, comment) in
        [(GBK, "转置矩阵的共享内存誠"), (SHIFT_JIS, "共有メモリの表"), (BIG5, "記憶體配置成功")]
    {
        assert!(encoding.encode(comment).0.ends_with(b"\\"));
        check(comment, "\n", |text| encoding.encode(text).0.into_owned());
    }
}

#[test]
fn an_edit_keeps_bytes_that_do_not_decode() {
    let bytes = b"\xef\xbb\xbf/* \xff\xe9 */ a = 0;";
    let (text, encoding) = decode(bytes).unwrap();
    let zero = text.find('0').unwrap();
    assert_eq!(
        encoding.splice(bytes, [(zero..zero + 1, "1")]),
        b"\xef\xbb\xbf/* \xff\xe9 */ a = 1;"
    );
}

#[test]
fn what_is_not_source_is_refused() {
    for bytes in [&b"\x7fELF\x02\x01\x01\0\0\x01"[..], b"i\0n\0t\0"] {
        let cause = "the file holds binary data, or UTF-16 with no byte-order mark";
        assert_eq!(decode(bytes).unwrap_err(), cause);
    }
    assert_eq!(
        decode(&vec![0; limits::FILE_BYTES + 1]).unwrap_err(),
        "the file is larger than the limit of 64 MiB"
    );
}
