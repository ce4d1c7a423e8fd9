//! NumPy's `.npz` format: a zip archive of `.npy` files, stored or deflated.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ascend_ops_io::input::printable;
use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::stored::Undecodable;
use super::{Located, npy};

/// A compressed member of an archive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deflated {
    start: u64,
    compressed_size: u64,
    size: u64,
    checksum: u32,
}

impl Deflated {
    fn reader(&self, mut archive: &File) -> io::Result<impl Read> {
        archive.seek(SeekFrom::Start(self.start))?;
        Ok(DeflateDecoder::new(archive.take(self.compressed_size)).take(self.size))
    }

    /// A temporary file with the member's contents.
    pub fn inflate(&self, archive: &File) -> io::Result<File> {
        let mut contents = CrcReader::new(self.reader(archive)?);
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

pub(super) fn read(path: &Path) -> Result<Vec<(String, Located)>> {
    const DAMAGED: &str = "it is truncated, or is not a zip archive as .npz files are";
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?)).context(DAMAGED)?;
    let mut file = &File::open(path)?;
    let file_size = file.metadata()?.len();
    let mut tensors = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).context(DAMAGED)?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        let start = member.data_start().context(DAMAGED)?;
        let mut locate = || {
            ensure!(!member.encrypted(), "it is encrypted");
            match member.compression() {
                CompressionMethod::Stored => {
                    ensure!(
                        start.saturating_add(member.size()) <= file_size,
                        "it is truncated"
                    );
                    file.seek(SeekFrom::Start(start))?;
                    let mut tensor = array(path, file, member.size())?;
                    tensor.offset += start;
                    Ok(tensor)
                }
                CompressionMethod::DEFLATE => {
                    let deflated = Deflated {
                        start,
                        compressed_size: member.compressed_size(),
                        size: member.size(),
                        checksum: member.crc32(),
                    };
                    let tensor = array(path, deflated.reader(file)?, member.size())?;
                    Ok(Located {
                        deflated: Some(deflated),
                        ..tensor
                    })
                }
                _ => bail!("it is neither stored nor deflated, as NumPy's members are"),
            }
        };
        let tensor = locate().with_context(|| printable(&name))?;
        tensors.push((name.strip_suffix(".npy").unwrap_or(&name).into(), tensor));
    }
    Ok(tensors)
}

/// Where the elements lie within a member of `size` bytes.
fn array(path: &Path, member: impl Read, size: u64) -> Result<Located> {
    let (text, offset) = npy::read_header(member.take(size))?;
    match npy::Array::parse(&text) {
        Ok(array) => array.locate(path, offset, size - offset),
        // One array of text or of objects must not cost the others.
        Err(_) => Ok(Located {
            undecodable: Some(Undecodable {
                what: npy::describe(&text),
                has_bytes: true,
            }),
            ..Located::at(path, 0, size)
        }),
    }
}
