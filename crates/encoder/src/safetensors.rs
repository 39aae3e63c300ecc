//! Tensors in a memory-mapped safetensors file, checked against the file's bounds.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use memmap2::{Mmap, MmapMut, MmapOptions};
use serde::Deserialize;

use crate::Error;
use crate::model::WEIGHTS;

const FLOAT: usize = size_of::<f32>();
/// The file opens with its header's length, as a little-endian `u64`.
const PREAMBLE: u64 = 8;
/// The format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;

/// Where a tensor's bytes lie in its [`Tensors`].
#[derive(Clone)]
pub struct Tensor(Range<usize>);

/// The fields have defaults because the `__metadata__` entry has none of them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [usize; 2],
}

/// The contents of a model's weights file.
pub struct Tensors {
    folder: PathBuf,
    entries: HashMap<String, Entry>,
    data: Mmap,
}

impl Tensors {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(WEIGHTS);
        let (mut file, header) = read_header(folder)?;
        let entries: HashMap<String, Entry> = serde_json::from_slice(&header)
            .map_err(|error| Error::corrupt(folder, WEIGHTS, error))?;
        let data = map_data(&mut file, PREAMBLE + header.len() as u64).map_err(Error::io(&path))?;
        if entries.values().any(|entry| entry.data_offsets[1] > data.len()) {
            return Err(Error::corrupt(folder, WEIGHTS, "it is cut short"));
        }
        Ok(Self { folder: folder.to_owned(), entries, data })
    }

    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.entries.get(name).map(|entry| entry.shape.as_slice())
    }

    /// Looks up a tensor, which must hold 32-bit floats in the given shape.
    pub fn find(&self, name: &str, shape: &[usize]) -> Result<Tensor, Error> {
        let unsupported = |reason| Error::unsupported(&self.folder, reason);
        let corrupt = |reason| Error::corrupt(&self.folder, WEIGHTS, reason);
        let Some(entry) = self.entries.get(name) else {
            return Err(unsupported(format!("it has no tensor {name}")));
        };
        if entry.dtype != "F32" {
            return Err(unsupported(format!("tensor {name} is {:?}, not F32", entry.dtype)));
        }
        if entry.shape != shape {
            let found = &entry.shape;
            return Err(corrupt(format!("tensor {name} has shape {found:?}, not {shape:?}")));
        }
        let [start, end] = entry.data_offsets;
        let bytes = shape.iter().try_fold(FLOAT, |bytes, &size| bytes.checked_mul(size));
        if bytes.and_then(|bytes| start.checked_add(bytes)) != Some(end) {
            return Err(corrupt(format!("tensor {name} has the wrong length")));
        }
        if !start.is_multiple_of(FLOAT) {
            return Err(unsupported(format!("tensor {name} is not aligned with the others")));
        }
        Ok(Tensor(start..end))
    }

    pub fn get(&self, tensor: &Tensor) -> &[f32] {
        bytemuck::cast_slice(&self.data[tensor.0.clone()])
    }
}

/// Pads the header of a downloaded file if its data is misaligned, so that it can be mapped.
pub fn align(folder: &Path) -> Result<(), Error> {
    let (mut file, mut header) = read_header(folder)?;
    if header.len().is_multiple_of(FLOAT) {
        return Ok(());
    }
    header.resize(header.len().next_multiple_of(8), b' ');
    let path = folder.join(WEIGHTS);
    let padded_path = path.with_extension("padded");
    let rewrite = move || {
        let mut padded = File::create(&padded_path)?;
        padded.write_all(&(header.len() as u64).to_le_bytes())?;
        padded.write_all(&header)?;
        io::copy(&mut file, &mut padded)?;
        padded.sync_all()?;
        drop((file, padded));
        fs::rename(&padded_path, folder.join(WEIGHTS))
    };
    rewrite().map_err(Error::io(&path))
}

/// Returns the header, and the file positioned at the data after it.
fn read_header(folder: &Path) -> Result<(File, Vec<u8>), Error> {
    let path = folder.join(WEIGHTS);
    let failed = |cause: io::Error| match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::corrupt(folder, WEIGHTS, "it is cut short"),
        _ => Error::io(&path)(cause),
    };
    let mut file = File::open(&path).map_err(failed)?;
    let mut length = [0; PREAMBLE as usize];
    file.read_exact(&mut length).map_err(failed)?;
    let length = u64::from_le_bytes(length);
    if length > LONGEST_HEADER {
        return Err(Error::corrupt(folder, WEIGHTS, "it is not a safetensors file"));
    }
    let mut header = vec![0; length as usize];
    file.read_exact(&mut header).map_err(failed)?;
    Ok((file, header))
}

/// Maps the file from `start`, its current position. Misaligned data is copied instead.
#[allow(unsafe_code)]
fn map_data(file: &mut File, start: u64) -> io::Result<Mmap> {
    if start.is_multiple_of(FLOAT as u64) {
        // SAFETY: the file must not change while it is mapped. The store only replaces files by
        // renaming; that a user leaves a running model's file alone has to be taken on trust.
        return unsafe { MmapOptions::new().offset(start).map(&*file) };
    }
    let length = file.metadata()?.len().saturating_sub(start);
    let mut copy = MmapMut::map_anon(usize::try_from(length).map_err(io::Error::other)?)?;
    file.read_exact(&mut copy)?;
    copy.make_read_only()
}
