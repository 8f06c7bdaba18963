//! The device code inside cubins, code objects, fatbins, objects, archives, libraries and programs.
//!
//! No vendor tool is needed. Only the sections that hold device code are read from a large file, and
//! an image is decompressed when it is asked for.

mod bundle;
mod code_object;
mod cubin;
mod fatbin;
pub(crate) mod line_table;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use object::read::archive::ArchiveFile;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ReadCache, ReadRef};

use crate::KernelResources;

const ELF_MAGIC: &[u8] = b"\x7fELF";
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";
const MACHINE_CUDA: u16 = 190;
const MACHINE_AMDGPU: u16 = 224;

/// A compressed image can claim any size.
const LARGEST_IMAGE: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BinaryError {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("not an object, library, executable, cubin or fatbin for Linux")]
    UnknownFormat,
    #[error("damaged: {0}")]
    Damaged(String),
}

impl From<object::Error> for BinaryError {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string().to_lowercase())
    }
}

fn damaged(cause: &str) -> BinaryError {
    BinaryError::Damaged(cause.to_owned())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ImageKind {
    /// A cubin or an AMD code object.
    MachineCode,
    Ptx,
    /// NVVM IR for link-time optimisation, which only the linker can turn into code.
    Intermediate,
}

/// The device code of one translation unit for one architecture.
#[derive(Clone, Debug)]
pub struct Image {
    /// Images with one number are alternatives, of which the driver loads one.
    pub module: usize,
    /// The member of the archive that holds it.
    pub member: Option<String>,
    pub kind: ImageKind,
    /// `sm_90a` or `gfx942`.
    pub arch: String,
    payload: Vec<u8>,
    compression: Compression,
}

#[derive(Clone, Copy, Debug)]
enum Compression {
    None,
    Zstd,
    Lz4 { size: u64 },
}

impl Image {
    fn new(kind: ImageKind, arch: String, payload: &[u8], compression: Compression) -> Self {
        Self { module: 0, member: None, kind, arch, payload: payload.to_vec(), compression }
    }

    pub fn contents(&self) -> Result<Cow<'_, [u8]>, BinaryError> {
        match self.compression {
            Compression::None => Ok(Cow::Borrowed(&self.payload)),
            Compression::Zstd => unzstd(&mut &self.payload[..]).map(Cow::Owned),
            Compression::Lz4 { size } => {
                // LZ4 expands by 255 at most.
                let size = size.min(LARGEST_IMAGE).min(self.payload.len() as u64 * 255) as usize;
                let bytes = lz4_flex::block::decompress(&self.payload, size);
                bytes.map(Cow::Owned).map_err(|_| damaged("an image does not decompress"))
            }
        }
    }
}

/// Decompresses one frame, and leaves `input` after it.
fn unzstd(input: &mut &[u8]) -> Result<Vec<u8>, BinaryError> {
    let mut bytes = Vec::new();
    let decoder = ruzstd::decoding::StreamingDecoder::new(input).ok();
    let read = decoder.and_then(|decoder| decoder.take(LARGEST_IMAGE).read_to_end(&mut bytes).ok());
    read.map(|_| bytes).ok_or(damaged("an image does not decompress"))
}

/// Whether a file starts like one that [`read_images`] reads.
pub fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = crate::files::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
    [ELF_MAGIC, ARCHIVE_MAGIC, fatbin::MAGIC].iter().any(|magic| start.starts_with(magic))
        || bundle::is_bundle(&start)
}

/// Every image in a file; none if it is a host binary without device code.
pub fn read_images(path: &Path) -> Result<Vec<Image>, BinaryError> {
    let file =
        crate::files::open(path).map_err(|error| BinaryError::Unreadable(error.to_string()))?;
    let data = &ReadCache::new(file);
    let mut modules = Vec::new();
    if data.read_bytes_at(0, ARCHIVE_MAGIC.len() as u64) == Ok(ARCHIVE_MAGIC) {
        for member in ArchiveFile::parse(data)?.members() {
            let member = member?;
            let (offset, size) = member.file_range();
            let mut found = match read_modules(data.range(offset, size)) {
                Err(BinaryError::UnknownFormat) => continue,
                result => result?,
            };
            let name = String::from_utf8_lossy(member.name());
            found.iter_mut().flatten().for_each(|image| image.member = Some(name.to_string()));
            modules.extend(found);
        }
    } else {
        modules = read_modules(data)?;
    }
    let numbered = modules.into_iter().enumerate();
    Ok(numbered
        .flat_map(|(module, images)| images.into_iter().map(move |image| Image { module, ..image }))
        .collect())
}

fn read_modules<'a>(data: impl ReadRef<'a>) -> Result<Vec<Vec<Image>>, BinaryError> {
    let read = |most: u64| {
        let bytes = data.len().and_then(|length| data.read_bytes_at(0, length.min(most)));
        bytes.map_err(|()| damaged("it is cut short"))
    };
    let start = read(32)?;
    if start.starts_with(fatbin::MAGIC) {
        return fatbin::read(read(u64::MAX)?);
    } else if bundle::is_bundle(start) {
        return bundle::read(read(u64::MAX)?);
    }
    let arch = match machine(start).ok_or(BinaryError::UnknownFormat)? {
        MACHINE_CUDA => cubin::arch(read(u64::MAX)?)?,
        MACHINE_AMDGPU => code_object::arch(read(u64::MAX)?)?,
        _ => return read_host_sections(data),
    };
    Ok(vec![vec![Image::new(ImageKind::MachineCode, arch, read(u64::MAX)?, Compression::None)]])
}

fn read_host_sections<'a>(data: impl ReadRef<'a>) -> Result<Vec<Vec<Image>>, BinaryError> {
    let file = ElfFile64::<Endianness, _>::parse(data)?;
    let mut modules = Vec::new();
    // Relocatable code stays in a linked file, beside the finished code that was made from it.
    let cuda =
        file.section_by_name(".nv_fatbin").or_else(|| file.section_by_name("__nv_relfatbin"));
    if let Some(section) = cuda {
        modules.extend(fatbin::read(section.data()?)?);
    }
    if let Some(section) = file.section_by_name(".hip_fatbin") {
        modules.extend(bundle::read(section.data()?)?);
    }
    Ok(modules)
}

/// The kernels of a cubin or an AMD code object.
pub fn read_resources(code: &[u8]) -> Result<Vec<KernelResources>, BinaryError> {
    match machine(code) {
        Some(MACHINE_CUDA) => cubin::kernels(code),
        Some(MACHINE_AMDGPU) => code_object::kernels(code),
        _ => Err(damaged("an image is not device code")),
    }
}

pub(crate) fn is_amd_code_object(code: &[u8]) -> bool {
    machine(code) == Some(MACHINE_AMDGPU)
}

fn machine(elf: &[u8]) -> Option<u16> {
    number::<2>(elf, 18).filter(|_| elf.starts_with(ELF_MAGIC)).map(|machine| machine as u16)
}

/// A little-endian number of `BYTES` bytes.
fn number<const BYTES: usize>(data: &[u8], offset: u64) -> Option<u64> {
    let bytes = slice(data, offset, BYTES as u64)?;
    Some(bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

fn slice(data: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    data.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)
}

/// Skips the zeros that align the containers of a section.
fn after_padding(data: &[u8]) -> &[u8] {
    &data[data.iter().take_while(|&&byte| byte == 0).count()..]
}
