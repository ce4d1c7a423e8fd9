//! Columns of text for the terminal.

/// Column widths, for rows that are printed as they become known.
pub(crate) struct Table<const N: usize>(pub [usize; N]);

impl<const N: usize> Table<N> {
    /// A whole table, with columns as wide as they need to be.
    pub fn of(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
        let rows: Vec<_> = [header.map(String::from)].into_iter().chain(rows).collect();
        let table = Self(std::array::from_fn(|column| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        }));
        rows.iter()
            .map(|row| table.row(row))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn row(&self, cells: &[impl AsRef<str>; N]) -> String {
        // A very long cell overflows its column rather than widening every row.
        let padded = cells
            .iter()
            .zip(self.0)
            .map(|(cell, width)| format!("{:1$}  ", cell.as_ref(), width.min(120)));
        padded.collect::<String>().trim_end().into()
    }
}
