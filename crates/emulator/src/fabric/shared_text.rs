//! A short text in shared memory. Nobody waits for its writer, who may die at any moment.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

const WORDS: usize = 511;

#[repr(C)]
pub(crate) struct SharedText {
    /// Odd during a write.
    version: AtomicU32,
    len: AtomicU32,
    words: [AtomicU64; WORDS],
}

impl SharedText {
    /// Does nothing during another's write. A text is cut to 4088 bytes.
    pub fn write(&self, text: &str) {
        self.write_after(self.version.load(SeqCst) & !1, text);
    }

    /// Does nothing if anyone has written before.
    pub fn write_first(&self, text: &str) {
        self.write_after(0, text);
    }

    fn write_after(&self, version: u32, text: &str) {
        let claimed = self
            .version
            .compare_exchange(version, version + 1, SeqCst, SeqCst);
        if claimed.is_err() {
            return;
        }
        for (word, bytes) in self.words.iter().zip(text.as_bytes().chunks(8)) {
            let mut padded = [0; 8];
            padded[..bytes.len()].copy_from_slice(bytes);
            word.store(u64::from_le_bytes(padded), SeqCst);
        }
        self.len.store(text.len().min(8 * WORDS) as u32, SeqCst);
        self.version.store(version.wrapping_add(2), SeqCst);
    }

    /// `None` if it is empty, or being written.
    pub fn read(&self) -> Option<String> {
        let version = self.version.load(SeqCst);
        let len = self.len.load(SeqCst) as usize;
        if len == 0 || version % 2 == 1 {
            return None;
        }
        let mut bytes = Vec::with_capacity(len + 8);
        for word in self.words.iter().take(len.div_ceil(8)) {
            bytes.extend_from_slice(&word.load(SeqCst).to_le_bytes());
        }
        bytes.truncate(len);
        (self.version.load(SeqCst) == version).then(|| String::from_utf8_lossy(&bytes).into())
    }
}
