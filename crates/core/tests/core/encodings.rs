//! Files as editors save them: read without loss or refused, and edited in their own encoding.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, KOI8_U, SHIFT_JIS};
use encoding_rs::{WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253};
use rutter_core::decode::{NotEncodable, NotText, decode, encode_like};
use rutter_core::plan::Change;

const JAPANESE: &str = "本番環境へのデプロイは金曜日には行わない。";
const RUSSIAN: &str = "Не выкладывать новую версию в пятницу вечером.";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// Checks reading and an edit, with each kind of line end.
fn check(sentence: &str, save: impl Fn(&str) -> Vec<u8>) {
    let text = format!("---\nstatus: draft\n---\n{sentence}\n");
    let edited = text.replace("draft", "done\ntags: [a]");
    for end in ["\n", "\r\n", "\r"] {
        let saved = save(&text.replace('\n', end));
        assert_eq!(decode(&saved).as_ref(), Ok(&text));
        assert_eq!(encode_like(&saved, &edited), Ok(save(&edited.replace('\n', end))), "{text}");
    }
}

#[test]
fn unicode_is_read_and_edited_as_it_was_saved() {
    for sentence in ["plain", "Café 🧭", JAPANESE, "one \0 in a line of some length"] {
        check(sentence, |text| text.into());
        check(sentence, |text| format!("\u{feff}{text}").into());
        check(sentence, |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes));
        check(sentence, |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes));
    }
}

#[test]
fn legacy_encodings_are_read_and_edited_as_they_were_saved() {
    for (encoding, sentence) in [
        (WINDOWS_1252, "Café crème"),
        (WINDOWS_1252, "It’s “done” – for 5 €."),
        (WINDOWS_1252, "Größere Änderungen müssen geprüft werden."),
        (
            WINDOWS_1250,
            "Nie wdrażamy się w piątek, bo każdy błąd coś kosztuje i trzeba śledzić wyniki.",
        ),
        (WINDOWS_1251, RUSSIAN),
        (KOI8_U, RUSSIAN),
        (WINDOWS_1253, "Δεν κάνουμε αλλαγές την Παρασκευή."),
        (SHIFT_JIS, JAPANESE),
        (EUC_JP, JAPANESE),
        (GBK, "星期五不要把新版本部署到生产环境。"),
        (BIG5, "星期五不要把新版本部署到正式環境。"),
        (EUC_KR, "금요일에는 새 버전을 배포하지 않는다."),
    ] {
        check(sentence, |text| encoding.encode(text).0.into());
    }
}

#[test]
fn what_cannot_be_read_without_loss_is_refused_and_never_rewritten() {
    let stray = |before: &str, after: &str| [before.as_bytes(), b"\x92", after.as_bytes()].concat();
    for (bytes, cause) in [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01".to_vec(), NotText::Binary),
        (utf16("# Plain\n", u16::to_le_bytes), NotText::Binary),
        (utf16("# Café\n", u16::to_be_bytes), NotText::Binary),
        (utf16(RUSSIAN, u16::to_le_bytes), NotText::Binary),
        (utf16(&format!("{JAPANESE}\n"), u16::to_le_bytes), NotText::Binary),
        (b"\xff\xfe\0\0a\0\0\0b\0\0\0".to_vec(), NotText::Binary),
        (stray("Café\nIt", "s open."), NotText::StrayByte(2)),
        (stray("", JAPANESE), NotText::StrayByte(1)),
        (JAPANESE.as_bytes()[..10].to_vec(), NotText::StrayByte(1)),
        (stray("\u{feff}It", "s"), NotText::Malformed("UTF-8")),
        (b"\xff\xfea\0b".to_vec(), NotText::Malformed("UTF-16LE")),
        (b"\xfe\xff\xd8\x00\0a".to_vec(), NotText::Malformed("UTF-16BE")),
    ] {
        assert!(cause.to_string().contains("as UTF-8"), "{cause}");
        assert_eq!(decode(&bytes).as_ref(), Err(&cause), "{bytes:x?}");
        assert_eq!(encode_like(&bytes, "new"), Err(NotEncodable::Unreadable(cause)));
    }
}

#[test]
fn an_edit_that_would_change_other_text_or_bytes_is_refused() {
    let japanese = SHIFT_JIS.encode(JAPANESE).0;
    for (old, added, encoding) in [
        (WINDOWS_1251.encode(RUSSIAN).0.to_vec(), "🧭", "windows-1251"),
        // The yen sign would be saved as a backslash.
        (japanese.to_vec(), "¥", "Shift_JIS"),
        // This spelling of ≒ would be saved as the other one.
        ([&japanese[..], b"\x87\x90"].concat(), "a", "Shift_JIS"),
    ] {
        let edited = decode(&old).unwrap() + added;
        assert_eq!(encode_like(&old, &edited), Err(NotEncodable::Lossy(encoding)));
    }
}

#[test]
fn a_line_is_added_to_a_log_in_the_logs_encoding() {
    let append = Change::Append { heading: String::new(), line: "- Готово".into() };
    let saved = |text: String| WINDOWS_1251.encode(&text).0.to_vec();
    let new = append.apply(Some(&saved(format!("{RUSSIAN}\r\n"))));
    assert_eq!(new, Ok(Some(saved(format!("{RUSSIAN}\r\n- Готово\r\n")))));
}
