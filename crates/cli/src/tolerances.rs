//! The flags that override tolerances.

use ascend_ops::golden::Standard;

#[derive(clap::Args)]
#[command(next_help_heading = "Tolerances")]
pub(crate) struct ToleranceFlags {
    /// The largest relative error of a float, in place of the standard's bounds
    #[arg(long, value_name = "ERROR", value_parser = fraction)]
    tolerance: Option<f64>,
    /// The largest relative error of a quantisation scale [on hardware: 1e-3]
    #[arg(long, value_name = "ERROR", value_parser = fraction)]
    scale_tolerance: Option<f64>,
    /// The share of quantised values that may be one step off [on hardware: 1%]
    #[arg(long, value_name = "SHARE", value_parser = fraction)]
    step_share: Option<f64>,
}

impl ToleranceFlags {
    pub fn applied_to(&self, standard: Standard) -> Standard {
        let standard = self
            .tolerance
            .map_or(standard, |error| standard.with_relative_error(error));
        let standard = self
            .scale_tolerance
            .map_or(standard, |error| standard.with_scale_error(error));
        self.step_share
            .map_or(standard, |share| standard.with_step_share(share))
    }

    /// The flags again, each after a space, for a command that repeats the run.
    pub fn as_flags(&self) -> String {
        let flags = [
            ("tolerance", self.tolerance),
            ("scale-tolerance", self.scale_tolerance),
            ("step-share", self.step_share),
        ];
        flags
            .iter()
            .filter_map(|(flag, value)| Some(format!(" --{flag} {:?}", (*value)?)))
            .collect()
    }
}

fn fraction(text: &str) -> Result<f64, String> {
    let (number, whole) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |percent| (percent, 100.0));
    let fraction = number
        .trim()
        .parse::<f64>()
        .ok()
        .map(|number| number / whole);
    fraction
        .filter(|fraction| (0.0..=1.0).contains(fraction))
        .ok_or("expected a number from 0 to 1, or a percentage".into())
}
