//! NumPy's `.npz` format: a zip archive of `.npy` files, stored or deflated.

use std::fs::File;
use std::io::{self, BufReader, Read};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::read::ZipFile;
use zip::{CompressionMethod, ZipArchive};

use super::{Contents, Problem, Section, StoredTensor, npy, require};

const DAMAGED: &str = "it is truncated, or is not a zip archive as .npz files are";

/// A compressed member of an archive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Deflated {
    start: u64,
    compressed_size: u64,
    size: u64,
    checksum: u32,
}

impl Deflated {
    fn reader(&self, archive: &File) -> impl Read {
        let compressed = Section {
            file: archive,
            start: self.start,
            length: self.compressed_size,
        };
        DeflateDecoder::new(compressed).take(self.size)
    }

    /// A temporary file with the member's contents.
    pub fn inflate(&self, archive: &File) -> io::Result<File> {
        let mut contents = CrcReader::new(self.reader(archive));
        let mut temporary = tempfile::tempfile()?;
        let size = io::copy(
            &mut BufReader::with_capacity(1 << 18, &mut contents),
            &mut temporary,
        )?;
        if size != self.size || contents.crc().sum() != self.checksum {
            return Err(io::Error::other("a member of the archive is corrupt"));
        }
        Ok(temporary)
    }
}

pub(super) fn read(file: &Section) -> Result<Contents, Problem> {
    let damaged = |error| format!("{DAMAGED}: {error}");
    let mut archive = ZipArchive::new(BufReader::new(file.file)).map_err(damaged)?;
    let mut contents = Contents::default();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(damaged)?;
        let name = String::from_utf8_lossy(member.name_raw());
        let array = array(file, &member).map_err(|problem| format!("{name}: {problem}"))?;
        contents.tensors.push(StoredTensor {
            name: name.strip_suffix(".npy").unwrap_or(&name).into(),
            ..array
        });
    }
    Ok(contents)
}

fn array(file: &Section, member: &ZipFile<impl Read>) -> Result<StoredTensor, Problem> {
    require!(!member.encrypted(), "it is encrypted");
    let start = member.data_start().ok_or(DAMAGED)?;
    let size = member.size();
    match member.compression() {
        CompressionMethod::Stored => {
            let array = npy::read_member(file.part(start, size)?, size)?;
            Ok(StoredTensor {
                bytes: start + array.bytes.start..start + array.bytes.end,
                ..array
            })
        }
        CompressionMethod::DEFLATE => {
            let deflated = Deflated {
                start,
                compressed_size: member.compressed_size(),
                size,
                checksum: member.crc32(),
            };
            Ok(StoredTensor {
                deflated: Some(deflated),
                ..npy::read_member(deflated.reader(file.file), size)?
            })
        }
        _ => Err("it is neither stored nor deflated, as NumPy's members are".into()),
    }
}
