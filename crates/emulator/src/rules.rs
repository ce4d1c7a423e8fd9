//! Decides what becomes of a call that breaks a rule, and keeps the record.

use std::cell::RefCell;

use crate::misuse::{Misuse, Rule, Severity};
use crate::notices::Notices;
use crate::status::{Blame, Outcome, Refusal};
use crate::task_queue;

/// A bound on what a program that fails in a loop can pile up.
const MAX_MISUSES: usize = 10_000;

/// The rules as one emulator applies them.
pub(crate) struct Rules {
    allowed: Vec<Rule>,
    strict: bool,
    /// The C function that is being served, or whose queued work is running.
    pub call: &'static str,
    pub misuses: Vec<Misuse>,
    /// The first of each rule. In a cell, since checks only read the rest of the emulator.
    warnings: RefCell<Vec<Misuse>>,
    pub notices: Option<Notices>,
}

impl Rules {
    pub fn new(allowed: Vec<Rule>, strict: bool) -> Self {
        Self {
            allowed,
            strict,
            call: "",
            misuses: Vec::new(),
            warnings: RefCell::default(),
            notices: None,
        }
    }

    /// Reports a broken rule where the call could go ahead, and is `Ok` if it should: the rule is
    /// waived, or only warns. Where the call could not, return [`Refusal::misuse`] instead.
    #[cold]
    pub fn report(&self, rule: Rule, status: i32, message: impl Into<Box<str>>) -> Outcome {
        if self.waives(rule) {
            return Ok(());
        }
        if self.strict || rule.severity() == Severity::Error {
            return Err(Refusal::misuse(rule, status, message));
        }
        self.warn(rule, &message.into());
        Ok(())
    }

    pub fn waives(&self, rule: Rule) -> bool {
        self.allowed.contains(&rule)
    }

    /// Records why the current call has failed, unless nobody is to blame.
    #[cold]
    pub fn record(&mut self, refusal: &Refusal) {
        let message = &refusal.message;
        match (refusal.blame, &self.notices) {
            (Blame::Caller(rule), _) if self.waives(rule) => self.warn(
                rule,
                &format!("{message}; the rule is waived, but this call cannot go ahead"),
            ),
            (Blame::Caller(rule), notices) if self.misuses.len() < MAX_MISUSES => {
                let misuse = self.misuse(rule, message);
                if let Some(notices) = notices {
                    notices.misuse(&misuse);
                }
                self.misuses.push(misuse);
            }
            (Blame::Emulator, Some(notices)) => notices.not_emulated(self.call, message),
            (Blame::Reference, Some(notices)) => notices.reference_failed(self.call, message),
            _ => {}
        }
        if let Some(notices) = &self.notices
            && task_queue::dies_of(self.call)
        {
            notices.dead_queue(self.call, message);
        }
    }

    /// As `record`, for queued work whose failure the host may not live to hear of.
    #[cold]
    pub fn record_unasked(&mut self, call: &'static str, refusal: &Refusal) {
        let served = std::mem::replace(&mut self.call, call);
        self.record(refusal);
        self.call = served;
        if let (Blame::Nobody, Some(notices)) = (refusal.blame, &self.notices) {
            notices.error(call, &refusal.message);
        }
    }

    pub fn warnings(&self) -> Vec<Misuse> {
        self.warnings.borrow().clone()
    }

    fn warn(&self, rule: Rule, detail: &str) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.iter().any(|earlier| earlier.rule == rule) {
            return;
        }
        let warning = self.misuse(rule, detail);
        if let Some(notices) = &self.notices {
            notices.warning(&warning);
        }
        warnings.push(warning);
    }

    fn misuse(&self, rule: Rule, detail: &str) -> Misuse {
        Misuse {
            call: self.call,
            rule,
            detail: detail.into(),
        }
    }
}
