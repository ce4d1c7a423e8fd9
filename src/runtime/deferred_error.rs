//! Errors that arise in a destructor.

use std::sync::Mutex;

use super::lock;
use crate::{Error, Result};

/// The first failure that had no caller to go to. The next synchronisation reports it.
#[derive(Default)]
pub(super) struct DeferredError(Mutex<Option<Error>>);

impl DeferredError {
    /// Keeps an error, and passes a success on.
    #[inline]
    pub(super) fn keep<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                lock(&self.0).get_or_insert(error);
                None
            }
        }
    }

    pub(super) fn report(&self) -> Result<()> {
        lock(&self.0).take().map_or(Ok(()), Err)
    }
}
