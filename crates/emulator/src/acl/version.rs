//! The versions that the played release reports.

use std::ffi::{CStr, c_char};

use crate::pointer::{Out, Text, null};
use crate::release::Release;
use crate::state::State;
use crate::status::{INVALID_PARAM, Outcome, Refusal};

const DRIVER_PACKAGE: i32 = 7;
const DRIVER_VERSION: &CStr = c"25.0.RC1";
const DRIVER_NUMBERS: [u32; 2] = [25, 0];

/// `aclCANNPackageVersion`.
#[repr(C)]
pub(crate) struct CannVersion {
    whole: [u8; 128],
    /// Major, minor, release and patch.
    parts: [[u8; 64]; 4],
    reserved: [u8; 128],
}

impl State {
    pub fn interface_version(&self, major: Out<i32>, minor: Out<i32>, patch: Out<i32>) -> Outcome {
        major.set(1)?;
        minor.set(match self.settings.release {
            Release::V8_1 => 13,
            Release::V8_5 => 16,
            Release::V9_0 | Release::V9_1 | Release::V9_2 => 17,
        })?;
        patch.set(0)
    }

    pub fn package_version(&self, package: i32, version: Out<CannVersion>) -> Outcome {
        let text = match package {
            0..DRIVER_PACKAGE => self.settings.release.version().to_bytes(),
            DRIVER_PACKAGE => DRIVER_VERSION.to_bytes(),
            _ => {
                return Err(Refusal::new(
                    INVALID_PARAM,
                    format!("there is no package {package}"),
                ));
            }
        };
        let mut filled = CannVersion {
            whole: [0; 128],
            parts: [[0; 64]; 4],
            reserved: [0; 128],
        };
        filled.whole[..text.len()].copy_from_slice(text);
        let parts = text
            .split(|byte| *byte == b'.')
            .chain(std::iter::repeat(&b"0"[..]));
        for (field, part) in filled.parts.iter_mut().zip(parts) {
            field[..part.len()].copy_from_slice(part);
        }
        version.set(filled)
    }

    pub fn package_version_text(&self, package: Text, version: Out<c_char>) -> Outcome {
        version.set_text(if comes_with_driver(package)? {
            DRIVER_VERSION
        } else {
            self.settings.release.version()
        })
    }

    pub fn package_version_number(&self, package: Text, version: Out<i32>) -> Outcome {
        let [major, minor] = if comes_with_driver(package)? {
            DRIVER_NUMBERS
        } else {
            self.settings.release.numbers()
        };
        version.set((major * 10_000_000 + minor * 100_000) as i32)
    }
}

fn comes_with_driver(package: Text) -> Outcome<bool> {
    let name = package.get().ok_or_else(|| null("the package name"))?;
    Ok(matches!(&*name, "driver" | "firmware"))
}
