//! The error map and the histogram, as SVG.

use ascend_ops::golden::{Difference, ErrorMap};

/// Shades of an error, by the share of the tolerance that it reaches. Each has a class in the CSS.
const SHADES: [(f64, &str); 6] = [
    (0.01, "to 1%"),
    (0.1, "to 10%"),
    (1.0, "to 100%"),
    (10.0, "to 10×"),
    (f32::MAX as f64, "more"),
    (f64::INFINITY, "NaN, Inf or unequal"),
];

/// Room for the labels to the left of a plot and below it, and the margin on its other sides.
const LEFT: f64 = 64.0;
const BELOW: f64 = 40.0;
const MARGIN: f64 = 14.0;

fn shade(share: f64) -> usize {
    SHADES.partition_point(|(edge, _)| *edge < share)
}

pub(super) fn map(map: &ErrorMap) -> String {
    let cells: Vec<_> = map.rows().collect();
    let down = cells.len();
    let across = cells.first().map_or(1, |row| row.len());
    let width = 512.0;
    let height = (down as f64 * 24.0).min(384.0);
    let cell_width = width / across as f64;
    let cell_height = height / down as f64;
    let mut plot = format!(
        r#"<rect class="ground" width="{width}" height="{height}"/><g transform="scale({cell_width} {cell_height})" shape-rendering="crispEdges">"#
    );
    for (y, row) in cells.iter().enumerate() {
        let shades: Vec<_> = row
            .iter()
            .map(|&share| (share > 0.0).then(|| shade(share.into())))
            .collect();
        let mut x = 0;
        for run in shades.chunk_by(|left, right| left == right) {
            if let Some(shade) = run[0] {
                plot += &format!(
                    r#"<rect class="s{shade}" x="{x}" y="{y}" width="{}" height="1"/>"#,
                    run.len()
                );
            }
            x += run.len();
        }
    }
    plot += "</g>";
    // Ticks stand at powers of two, where tiles start.
    for cell in (0..across).step_by(across.div_ceil(8).next_power_of_two()) {
        plot += &tick_below(
            cell as f64 * cell_width,
            height,
            &(cell * map.cell[1]).to_string(),
        );
    }
    for cell in (0..down).step_by(down.div_ceil(8).next_power_of_two()) {
        plot += &tick_left(cell as f64 * cell_height, &(cell * map.cell[0]).to_string());
    }

    let [rows, columns] = map.extent;
    let axes = if map.wrapped {
        format!("a vector, wrapped into rows of {columns}")
    } else {
        format!("{columns} columns (the last axis) by {rows} rows (all others)")
    };
    let legend: String = SHADES
        .iter()
        .enumerate()
        .map(|(shade, (_, label))| format!(r#"<span><i class="s{shade}"></i>{label}</span> "#))
        .collect();
    let caption = format!(
        "The worst error in each cell of {} × {} elements, as a share of the tolerance:<br>{legend}",
        map.cell[0], map.cell[1]
    );
    figure(
        "Where the errors lie",
        [width, height],
        &plot,
        &axes,
        &caption,
    )
}

pub(super) fn histogram(difference: &Difference) -> String {
    let bins: Vec<_> = difference.histogram.bins().collect();
    let width = 384.0;
    let height = 150.0;
    let bar_width = width / bins.len() as f64;
    // A logarithmic axis that starts below 1, so that a single element shows.
    let decades = bins
        .iter()
        .map(|(_, count)| (*count).max(1).ilog10() + 1)
        .max()
        .unwrap_or(1);
    let top_of = |count: f64| height * (1.0 - (count.log10() + 0.5) / (f64::from(decades) + 0.5));
    let mut plot = format!(r#"<rect class="ground" width="{width}" height="{height}"/>"#);
    for (index, &(edge, count)) in bins.iter().enumerate() {
        let x = index as f64 * bar_width;
        let y = top_of(count as f64);
        if count > 0 {
            plot += &format!(
                r#"<rect class="s{}" x="{}" y="{y:.1}" width="{}" height="{:.1}"><title>{count} elements</title></rect>"#,
                shade(edge),
                x + 1.0,
                bar_width - 2.0,
                height - y
            );
        }
        let right = x + bar_width;
        if edge == 1.0 {
            plot += &format!(r#"<path class="limit" d="M{right} 0V{height}"/>"#);
        }
        if (index + 1) % 4 == 0 && index + 2 < bins.len() {
            let label = if edge < 1.0 {
                format!("1/{}", 1.0 / edge)
            } else {
                format!("{edge}×")
            };
            plot += &tick_below(right, height, &label);
        }
    }
    for decade in (0..=decades).step_by(decades.div_ceil(5) as usize) {
        let count = 10u64.pow(decade);
        let label = if decade > 4 {
            format!("1e{decade}")
        } else {
            count.to_string()
        };
        plot += &tick_left(top_of(count as f64), &label);
    }
    let exact = difference.count - bins.iter().map(|(_, count)| count).sum::<usize>();
    let caption = format!(
        "Elements by their error. The dashed line is the tolerance ({}). Another {exact} have no error.",
        difference.tolerance
    );
    figure(
        "How large they are",
        [width, height],
        &plot,
        "error as a share of the tolerance",
        &caption,
    )
}

fn tick_below(x: f64, height: f64, label: &str) -> String {
    format!(
        r#"<path d="M{x:.1} {height}v4"/><text x="{x:.1}" y="{}" text-anchor="middle">{label}</text>"#,
        height + 16.0
    )
}

fn tick_left(y: f64, label: &str) -> String {
    format!(
        r#"<path d="M0 {y:.1}h-4"/><text x="-7" y="{:.1}" text-anchor="end">{label}</text>"#,
        y + 4.0
    )
}

fn figure(title: &str, [width, height]: [f64; 2], plot: &str, axis: &str, caption: &str) -> String {
    let outer_width = LEFT + width + MARGIN;
    let outer_height = MARGIN + height + BELOW;
    format!(
        r#"<figure style="max-width:{outer_width}px"><h3>{title}</h3>
<svg role="img" aria-label="{title}" width="{outer_width}" viewBox="-{LEFT} -{MARGIN} {outer_width} {outer_height}">{plot}<text x="{}" y="{}" text-anchor="middle">{axis}</text></svg>
<figcaption>{caption}</figcaption></figure>
"#,
        width / 2.0,
        height + 34.0,
    )
}
