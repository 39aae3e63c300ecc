//! Keeps the text of a folder's PDFs beside its index. Each version of a PDF is read once, and the
//! text of any other is removed, so that no hit quotes it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rutter_context::{Context, Unit};
use rutter_core::hash;
use rutter_core::secrets::redact;
use rutter_index::{Extract, File, Index};
use rutter_vault::disk::{self, Lock};
use rutter_vault::pdf::{self, Fault};
use rutter_vault::walk::{LeftOut, NoteFile};

/// Raise it with any change to how text is made of a PDF.
const VERSION: u32 = 1;
/// A search starts on no further PDF after the first, and gives each the second.
const SEARCH_TIMES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(4)];
const LOCK: &str = "reading.lock";
const PAGES_NAMED: usize = 10;

/// The texts of one folder's PDFs.
pub struct PdfTexts {
    folder: PathBuf,
}

/// What came of reading the PDFs that had no text yet.
#[derive(Default)]
pub(super) struct Reading {
    /// Those that cannot be read, wholly or in part.
    pub faults: Vec<LeftOut>,
    /// Those for which there was no time.
    pub waiting: Vec<String>,
}

impl PdfTexts {
    pub fn of(index: &Index) -> Self {
        Self { folder: index.folder().join("pdf") }
    }

    fn file(&self, pdf: &NoteFile) -> PathBuf {
        let version = format!("{VERSION} {:?} {} {:?}", pdf.location, pdf.size, pdf.changed);
        self.folder.join(hash::short(version.as_bytes(), 24))
    }

    /// The text of `pdf`, which is read now if it is not kept.
    pub fn text(kept: Option<&Self>, pdf: &NoteFile) -> Result<String, String> {
        let kept = kept.and_then(|kept| Extract::load(&kept.file(pdf)));
        let kept = kept.filter(|extract| !extract.was_hurried);
        kept.map_or_else(|| extract(pdf, pdf::PATIENCE), Ok)?.into_text()
    }

    /// Those of `pdfs` that have been read, as the index takes them.
    pub(super) fn files(&self, pdfs: &[NoteFile]) -> Vec<File> {
        let file = |pdf: &NoteFile| {
            let extract = Some(self.file(pdf)).filter(|file| file.exists())?;
            let NoteFile { path, location, size, changed } = pdf.clone();
            Some(File { path, location, size, changed, extract: Some(extract) })
        };
        pdfs.iter().filter_map(file).collect()
    }

    /// Removes the text of whatever is not among `pdfs` as it now is.
    pub(super) fn keep_only(&self, pdfs: &[NoteFile]) -> Result<(), rutter_vault::Error> {
        let live: HashSet<PathBuf> = pdfs.iter().map(|pdf| self.file(pdf)).collect();
        let is_stale = |file: &PathBuf| !live.contains(file) && !file.ends_with(LOCK);
        disk::list(&self.folder).into_iter().filter(is_stale).try_for_each(|it| disk::remove(&it))
    }

    /// Reads those of `pdfs` that are new. Unless it `is_thorough`, it leaves what takes long to a
    /// background process.
    pub(super) fn read(&self, cx: &Context<'_>, pdfs: &[NoteFile], is_thorough: bool) -> Reading {
        let (mut reading, mut new) = (Reading::default(), Vec::new());
        for pdf in pdfs.iter().filter(|pdf| is_thorough || !self.file(pdf).exists()) {
            match Extract::load(&self.file(pdf)).filter(|extract| !extract.was_hurried) {
                Some(extract) => reading.faults.extend(named(pdf, extract.fault)),
                None => new.push(pdf),
            }
        }
        if new.is_empty() {
            return reading;
        }
        let [start_within, time] =
            if is_thorough { [Duration::MAX, pdf::PATIENCE] } else { SEARCH_TIMES };
        let started = Instant::now();
        let Ok(Some(lock)) = Lock::acquire(&self.folder.join(LOCK), start_within) else {
            reading.waiting.extend(new.iter().map(|pdf| pdf.path.clone()));
            return reading;
        };
        new.sort_by_key(|pdf| pdf.size);
        let (mut is_unfinished, mut done) = (false, 0);
        for batch in new.chunks(rayon::current_num_threads()) {
            if done > 0 && started.elapsed() > start_within {
                reading.waiting.extend(batch.iter().map(|pdf| pdf.path.clone()));
                is_unfinished = true;
                continue;
            }
            let read = batch.par_iter().map(|pdf| (pdf, keep(pdf, &self.file(pdf), time)));
            for (pdf, extract) in read.collect::<Vec<_>>() {
                is_unfinished |= extract.as_ref().is_ok_and(|extract| extract.was_hurried);
                reading.faults.extend(named(pdf, extract.map_or_else(Some, |it| it.fault)));
            }
            done += batch.len();
            cx.environment.report("Reading PDFs", Unit::Items, done, new.len());
        }
        cx.environment.report("Reading PDFs", Unit::Items, done, done);
        drop(lock);
        if is_unfinished {
            let vault = cx.environment.named_vault();
            cx.environment.detach(vault.as_deref(), &["index", "--keyword", "--background=all"]);
        }
        reading
    }
}

fn named(pdf: &NoteFile, fault: Option<String>) -> Option<LeftOut> {
    fault.map(|reason| LeftOut { path: pdf.path.clone(), reason })
}

/// The extract in `file`, which is made unless another process has just done so.
fn keep(pdf: &NoteFile, file: &Path, time: Duration) -> Result<Extract, String> {
    if let Some(kept) = Extract::load(file).filter(|extract| !extract.was_hurried) {
        return Ok(kept);
    }
    let extract = extract(pdf, time)?;
    // It may have been forgotten meanwhile.
    if pdf.location.exists() {
        extract.save(file).map_err(|error| format!("its text cannot be kept: {error}"))?;
    }
    Ok(extract)
}

/// An error is no fault of the PDF's, and is not worth keeping.
fn extract(pdf: &NoteFile, time: Duration) -> Result<Extract, String> {
    Ok(match pdf::read_file(&pdf.location, time) {
        Ok(pages) => {
            let some: Vec<_> = pages.damaged.iter().take(PAGES_NAMED).map(u32::to_string).collect();
            let more = if pages.damaged.len() > PAGES_NAMED { ", …" } else { "" };
            let fault = format!("some of its pages cannot be read: {}{more}", some.join(", "));
            let cut =
                pages.cut_at.map(|page| format!("there was no time for its pages from {page} on"));
            let fault = cut.or(Some(fault).filter(|_| !some.is_empty()));
            Extract { text: redact(&pages.text).to_string(), fault, was_hurried: false }
        }
        Err(Fault::NotRead(reason)) => return Err(reason),
        Err(fault @ Fault::Late(_)) if time < pdf::PATIENCE => {
            let fault = Some(format!("{fault}; `rutter index` gives it longer"));
            Extract { fault, was_hurried: true, ..Extract::default() }
        }
        Err(fault) => Extract { fault: Some(fault.to_string()), ..Extract::default() },
    })
}
