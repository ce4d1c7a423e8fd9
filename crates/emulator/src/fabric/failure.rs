//! What ends a communicator, for all of its ranks.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Ranks have made calls that do not match.
    Mismatch,
    Deadlock,
    /// A rank will never do its part.
    Lost,
    /// A rank has not joined, or come to a call, in time.
    Late,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub cause: Cause,
    pub text: String,
}

impl Failure {
    pub fn new(cause: Cause, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { cause, text }
    }

    /// In a form that can still be read when its end is cut off.
    pub(super) fn encode(&self) -> String {
        format!("{:?} {}", self.cause, self.text)
    }

    pub(super) fn decode(encoded: &str) -> Option<Self> {
        let (name, text) = encoded.split_once(' ')?;
        let mut causes = [Cause::Mismatch, Cause::Deadlock, Cause::Lost, Cause::Late].into_iter();
        let cause = causes.find(|cause| format!("{cause:?}") == name)?;
        Some(Self::new(cause, text))
    }
}
