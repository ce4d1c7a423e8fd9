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
    pub fn applied_to(&self, mut standard: Standard) -> Standard {
        if let Some(error) = self.tolerance {
            standard = standard.with_relative_error(error);
        }
        if let Some(error) = self.scale_tolerance {
            standard = standard.with_scale_error(error);
        }
        if let Some(share) = self.step_share {
            standard = standard.with_step_share(share);
        }
        standard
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

fn fraction(text: &str) -> Result<f64, &'static str> {
    let parsed = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse::<f64>().map(|percent| percent / 100.0),
        None => text.trim().parse(),
    };
    match parsed {
        Ok(fraction @ 0.0..=1.0) => Ok(fraction),
        _ => Err("expected a number from 0 to 1, or a percentage"),
    }
}
