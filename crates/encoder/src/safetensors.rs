//! Tensors in a memory-mapped safetensors file.

use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memmap2::{Mmap, MmapMut};
use safetensors::tensor::{Dtype, Metadata, SafeTensors};

use crate::Error;
use crate::model::WEIGHTS;

const FLOAT: usize = size_of::<f32>();
/// The file opens with its header's length, as a little-endian `u64`.
const PREAMBLE: usize = size_of::<u64>();

/// Where a tensor's bytes lie in its [`Tensors`].
#[derive(Clone)]
pub struct Tensor(Range<usize>);

/// The contents of a model's weights file.
pub struct Tensors {
    folder: PathBuf,
    header: Metadata,
    bytes: Mmap,
    /// Where the tensors begin in `bytes`.
    start: usize,
}

impl Tensors {
    /// Maps the file. If its tensors are misaligned, they are copied instead.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let mut tensors = Self::map(folder)?;
        if !tensors.start.is_multiple_of(FLOAT) {
            let data = &tensors.bytes[tensors.start..];
            let copy = MmapMut::map_anon(data.len()).and_then(|mut copy| {
                copy.copy_from_slice(data);
                copy.make_read_only()
            });
            (tensors.bytes, tensors.start) = (copy.map_err(Error::io(&folder.join(WEIGHTS)))?, 0);
        }
        Ok(tensors)
    }

    #[allow(unsafe_code)]
    fn map(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(WEIGHTS);
        // SAFETY: the file must not change while it is mapped. The store only replaces files by
        // renaming; that a user leaves a running model's file alone has to be taken on trust.
        let bytes = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
        let bytes = bytes.map_err(Error::io(&path))?;
        let (length, header) = SafeTensors::read_metadata(&bytes)
            .map_err(|error| Error::corrupt(folder, WEIGHTS, error))?;
        Ok(Self { folder: folder.to_owned(), header, bytes, start: PREAMBLE + length })
    }

    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.header.info(name).map(|entry| entry.shape.as_slice())
    }

    /// Looks up a tensor, which must hold 32-bit floats in the given shape.
    pub fn find(&self, name: &str, shape: &[usize]) -> Result<Tensor, Error> {
        let unsupported = |reason| Err(Error::unsupported(&self.folder, reason));
        let Some(entry) = self.header.info(name) else {
            return unsupported(format!("it has no tensor {name}"));
        };
        if entry.dtype != Dtype::F32 {
            return unsupported(format!("tensor {name} is {:?}, not F32", entry.dtype));
        }
        if entry.shape != shape {
            let reason = format!("tensor {name} has shape {:?}, not {shape:?}", entry.shape);
            return Err(Error::corrupt(&self.folder, WEIGHTS, reason));
        }
        let (start, end) = entry.data_offsets;
        if !start.is_multiple_of(FLOAT) {
            return unsupported(format!("tensor {name} is not aligned with the others"));
        }
        Ok(Tensor(self.start + start..self.start + end))
    }

    pub fn get(&self, tensor: &Tensor) -> &[f32] {
        bytemuck::cast_slice(&self.bytes[tensor.0.clone()])
    }
}

/// Pads the header of a downloaded file if its data is misaligned, so that it can be mapped.
pub fn align(folder: &Path) -> Result<(), Error> {
    let Tensors { bytes, start, .. } = Tensors::map(folder)?;
    if start.is_multiple_of(FLOAT) {
        return Ok(());
    }
    let mut header = bytes[PREAMBLE..start].to_vec();
    header.resize(header.len().next_multiple_of(8), b' ');
    let path = folder.join(WEIGHTS);
    let padded_path = path.with_extension("padded");
    let rewrite = move || {
        let mut padded = File::create(&padded_path)?;
        padded.write_all(&(header.len() as u64).to_le_bytes())?;
        padded.write_all(&header)?;
        padded.write_all(&bytes[start..])?;
        padded.sync_all()?;
        drop((bytes, padded));
        fs::rename(&padded_path, folder.join(WEIGHTS))
    };
    rewrite().map_err(Error::io(&path))
}
