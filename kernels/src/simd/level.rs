//! Choosing an instruction set at run time.

use std::fmt;
use std::sync::LazyLock;

use fearless_simd::Fallback;

use crate::error::{Result, invalid};

const VARIABLE: &str = "ASCEND_OPS_SIMD";

/// An instruction set that this processor has. It displays as `scalar`, `avx2`, `avx512`, `neon`
/// or `neon-dot`.
#[derive(Clone, Copy, Debug)]
pub struct Level(pub(super) Token);

#[derive(Clone, Copy, Debug)]
pub(super) enum Token {
    Scalar(Fallback),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon, Option<super::neon::DotProduct>),
}

impl Level {
    /// Every level that runs here, slowest first.
    pub fn available() -> Vec<Self> {
        let mut tokens = vec![Token::Scalar(Fallback::new())];
        #[cfg(target_arch = "x86_64")]
        {
            let detected = fearless_simd::Level::new();
            tokens.extend(detected.as_avx2().map(Token::Avx2));
            tokens.extend(detected.as_avx512().map(Token::Avx512));
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(neon) = fearless_simd::Level::new().as_neon() {
            tokens.push(Token::Neon(neon, None));
            tokens.extend(
                super::neon::DotProduct::detect(neon).map(|dot| Token::Neon(neon, Some(dot))),
            );
        }
        tokens.into_iter().map(Self).collect()
    }

    /// The fastest level, or the one that the environment variable `ASCEND_OPS_SIMD` names.
    /// The variable is read once.
    ///
    /// # Errors
    ///
    /// If it names a level that this processor does not have.
    pub fn selected() -> Result<Self> {
        static SELECTED: LazyLock<Result<Level>> = LazyLock::new(|| {
            Level::named(
                &std::env::var_os(VARIABLE)
                    .unwrap_or_default()
                    .to_string_lossy(),
            )
        });
        SELECTED.clone()
    }

    fn named(name: &str) -> Result<Self> {
        let name = name.trim();
        let levels = Self::available();
        let is_wanted =
            |level: &&Self| name.is_empty() || name.eq_ignore_ascii_case(&level.to_string());
        if let Some(level) = levels.iter().rfind(is_wanted) {
            return Ok(*level);
        }
        let names: Vec<_> = levels.iter().map(Self::to_string).collect();
        invalid(
            VARIABLE,
            format!("is {name:?}, but this processor has {}", names.join(", ")),
        )
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.0 {
            Token::Scalar(_) => "scalar",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_, None) => "neon",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_, Some(_)) => "neon-dot",
        })
    }
}

/// Compiles `$body` for each level and runs one. All that it calls must be `#[inline(always)]`,
/// or the callee is compiled without the level's instructions.
macro_rules! dispatch {
    ($level:expr, |$simd:ident| $body:expr) => {{
        use $crate::simd::level::Token;
        match $level.0 {
            Token::Scalar($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            Token::Avx2($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Token::Avx512($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            Token::Neon($simd, _) => $body,
        }
    }};
}
pub(super) use dispatch;

/// Runs plain code that the compiler vectorises for `level`. `body` and all that it calls must be
/// `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<R>(level: Level, body: impl FnOnce() -> R) -> R {
    dispatch!(level, |_simd| body())
}

#[cfg(test)]
mod tests {
    use super::Level;

    #[test]
    fn a_level_is_found_by_name_and_an_unknown_name_lists_the_choices() {
        assert_eq!(Level::named(" Scalar ").unwrap().to_string(), "scalar");
        let fastest = Level::available().pop().unwrap();
        assert_eq!(Level::named("").unwrap().to_string(), fastest.to_string());
        let message = Level::named("mmx").unwrap_err().to_string();
        assert!(
            message.contains("ASCEND_OPS_SIMD") && message.contains("has scalar"),
            "{message}"
        );
    }
}
