//! A spec that is embedded as text, and parsed when one of its functions is first called.

use std::sync::OnceLock;

use ascend_ops::op::load::{self, Operators};

pub(crate) struct SpecFile {
    path: &'static str,
    text: &'static str,
    python: Option<&'static str>,
    operators: OnceLock<Operators>,
}

impl SpecFile {
    pub const fn new(path: &'static str, text: &'static str, python: Option<&'static str>) -> Self {
        Self {
            path,
            text,
            python,
            operators: OnceLock::new(),
        }
    }

    pub fn operators(&self) -> Operators {
        self.operators.get_or_init(|| {
            load::from_text(self.path.as_ref(), self.text, self.python)
                .expect("the build has checked it")
        })
    }
}
