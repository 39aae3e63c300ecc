//! Makes text of a PDF. A damaged one can send the parser into a loop, overflow its stack or fill the
//! memory, none of which can be caught, so the parser runs in a process of its own.

use std::io::{Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use pdf_extract::{Document, PlainTextOutput};
use rutter_core::pages;
use rutter_core::text::one_line;
use serde::{Deserialize, Serialize};

use crate::process::{self, Isolation, Process};

/// The argument on which this program must call [`serve`].
pub const COMMAND: &str = "--read-pdf";
/// The longest that anything waits for one PDF.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// After this, the parser gives the pages that it has.
const PARSING_TIME: Duration = Duration::from_secs(50);
const MAX_BYTES: u64 = 128 << 20;
const MAX_TEXT_BYTES: usize = 16 << 20;
const MAX_MEMORY_BYTES: u64 = 2 << 30;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// What a PDF says.
#[derive(Serialize, Deserialize)]
pub struct Pages {
    /// As [`pages`] lays it out.
    pub text: String,
    /// The numbers of the pages that cannot be read.
    pub damaged: Vec<u32>,
    /// The first page for which there was no time.
    pub cut_at: Option<u32>,
}

/// Why a PDF gave no text.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub enum Fault {
    #[error("it is a PDF that cannot be read: {0}")]
    Damaged(String),
    #[error("it is a PDF that needs a password")]
    Encrypted,
    #[error("it is a PDF without text; a scan needs OCR first")]
    Blank,
    #[error("it is a PDF of over {} MiB, or with over {} MiB of text", MAX_BYTES >> 20, MAX_TEXT_BYTES >> 20)]
    Huge,
    #[error("it is a PDF that was not read within {0} seconds")]
    Late(u64),
    /// No fault of the PDF's, so another try may succeed.
    #[error("{0}")]
    NotRead(String),
}

/// From here on, PDFs are read by running `program`. Until then they are read in this process.
pub fn read_with(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}

pub fn read_file(location: &Path, time: Duration) -> Result<Pages, Fault> {
    let not_read = |error: std::io::Error| Fault::NotRead(error.to_string());
    match location.metadata().map_err(not_read)? {
        file if !file.is_file() => Err(Fault::NotRead("it is not a regular file".into())),
        file if file.len() > MAX_BYTES => Err(Fault::Huge),
        _ => read(std::fs::read(location).map_err(not_read)?, time),
    }
}

pub fn read(bytes: Vec<u8>, time: Duration) -> Result<Pages, Fault> {
    let Some(program) = PROGRAM.get() else { return parse(&bytes) };
    let mut reader = Process::new(program, Isolation::Worker { bytes: 2 * MAX_TEXT_BYTES as u64 });
    reader.command.arg(COMMAND);
    reader.input = Some(bytes);
    match reader.run(Instant::now() + time) {
        Ok(output) => postcard::from_bytes(&output.stdout).unwrap_or_else(|_| {
            Err(Fault::Damaged("the parser ran out of memory or stack".into()))
        }),
        Err(process::Error::Late) => Err(Fault::Late(time.as_secs())),
        Err(error) => Err(Fault::NotRead(format!("the reader of PDFs did not start: {error}"))),
    }
}

/// The other end of [`read`]: a PDF on standard input, and what it says on standard output.
pub fn serve() -> std::io::Result<()> {
    process::limit_own_memory(MAX_MEMORY_BYTES);
    std::panic::set_hook(Box::new(|_| {}));
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let answer = postcard::to_stdvec(&parse(&bytes)).map_err(std::io::Error::other)?;
    std::io::stdout().write_all(&answer).and_then(|()| std::io::stdout().flush())
}

fn parse(bytes: &[u8]) -> Result<Pages, Fault> {
    let started = Instant::now();
    let mut document = catch_unwind(|| Document::load_mem(bytes))
        .map_err(|_| Fault::Damaged("the parser failed on it".into()))?
        .map_err(|error| Fault::Damaged(one_line(&error.to_string())))?;
    // Many are encrypted only to forbid printing, and open with no password.
    if document.is_encrypted() && document.decrypt("").is_err() {
        return Err(Fault::Encrypted);
    }
    let (numbers, mut texts, mut damaged) = (document.get_pages(), Vec::new(), Vec::new());
    let (mut length, mut cut_at) = (0, None);
    for &number in numbers.keys() {
        if started.elapsed() > PARSING_TIME {
            cut_at = Some(number);
            break;
        }
        let mut text = String::new();
        let read = || {
            pdf_extract::output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number)
        };
        if !matches!(catch_unwind(AssertUnwindSafe(read)), Ok(Ok(()))) {
            damaged.push(number);
        }
        length += text.len();
        if length > MAX_TEXT_BYTES {
            return Err(Fault::Huge);
        }
        texts.extend(pages::page(number, &text));
    }
    match texts.is_empty() {
        false => Ok(Pages { text: texts.join("\n"), damaged, cut_at }),
        true if cut_at.is_some() => Err(Fault::Late(PARSING_TIME.as_secs())),
        true if damaged.is_empty() && !numbers.is_empty() => Err(Fault::Blank),
        true => Err(Fault::Damaged("no page of it is whole".into())),
    }
}
