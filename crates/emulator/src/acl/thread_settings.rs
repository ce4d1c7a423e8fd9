//! What a framework sets on its thread before an operator's first phase.

use std::hash::{DefaultHasher, Hasher};

use crate::handle::Handle;
use crate::pointer::Array;
use crate::state::State;
use crate::status::Outcome;
use crate::thread;

#[derive(Clone, Copy, Default)]
pub(crate) struct ThreadSettings {
    /// The stream whose core limits apply.
    pub limiting_stream: Handle,
    /// Whether the framework's key replaces the one that CANN makes from a call's arguments.
    framework_keys: bool,
    /// Zero turns the cache off.
    key: u64,
}

impl ThreadSettings {
    /// The framework's key, under which CANN would cache the next launch, whoever makes it.
    pub fn cache_key(self) -> Option<u64> {
        (self.framework_keys && self.key != 0).then_some(self.key)
    }
}

impl State {
    pub fn thread_settings(&self) -> ThreadSettings {
        self.threads.get(&thread::id()).copied().unwrap_or_default()
    }

    pub fn thread_settings_mut(&mut self) -> &mut ThreadSettings {
        self.threads.entry(thread::id()).or_default()
    }

    pub fn use_framework_keys(&mut self, used: bool) -> Outcome {
        let settings = self.thread_settings_mut();
        settings.framework_keys = used;
        settings.key = 0;
        Ok(())
    }

    pub fn set_cache_key(&mut self, key: u64) -> Outcome {
        self.thread_settings_mut().key = key;
        Ok(())
    }

    pub fn set_cache_key_bytes(&mut self, key: Array<u8>, len: usize) -> Outcome {
        let digest = key.get(len as u64).map_or(0, |bytes| {
            let mut hasher = DefaultHasher::new();
            hasher.write(bytes);
            hasher.finish()
        });
        self.set_cache_key(digest)
    }
}
