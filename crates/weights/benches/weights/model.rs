//! A Llama-shaped checkpoint of pseudo-random weights, and its fused shards on four ranks.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use half::bf16;
use serde_json::{Map, json};
use tempfile::TempDir;

const RANKS: u64 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    Rows,
    Columns,
}

#[derive(Clone, Copy)]
pub struct Model {
    pub layers: u64,
    pub hidden: u64,
    pub vocabulary: u64,
    pub cut: Cut,
    pub transposed: bool,
    /// The reference is f32. The shards are always bf16.
    pub wide_reference: bool,
}

/// A matrix whose element `[row, column]` is `weight(first + row * steps[0] + column * steps[1])`.
#[derive(Clone)]
struct Matrix {
    name: String,
    first: u64,
    steps: [u64; 2],
    ranges: [Range<u64>; 2],
}

fn weight(number: u64) -> f32 {
    (number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as f32 / 2e8 - 0.04
}

impl Model {
    /// The matrices of SmolLM2-135M.
    pub const SMALL: Self = Self {
        layers: 30,
        hidden: 576,
        vocabulary: 49_152,
        cut: Cut::Rows,
        transposed: false,
        wide_reference: false,
    };
    pub const LARGE: Self = Self {
        layers: 44,
        hidden: 1632,
        vocabulary: 65_536,
        ..Self::SMALL
    };
    /// As many tensors as a large mixture of experts has.
    pub const MANY_TENSORS: Self = Self {
        layers: 20_000,
        hidden: 12,
        ..Self::SMALL
    };

    pub fn conversions(&self) -> String {
        let transpose = if self.transposed {
            "{from: '*', steps: [permute: [1, 0]]}"
        } else {
            ""
        };
        let fuse = |from: &[&str], to| {
            format!(
                "{{from: {:?}, to: '{}', steps: [concat: 0]}}",
                from.iter()
                    .map(|part| name("<n>", part))
                    .collect::<Vec<_>>(),
                name("<n>", to)
            )
        };
        format!(
            "rules: [{}, {}, {transpose}]",
            fuse(&["q", "k", "v"], "qkv"),
            fuse(&["gate", "up"], "gate_up")
        )
    }

    /// Writes the folders `reference` and `model`.
    pub fn write(&self) -> TempDir {
        let hidden = self.hidden;
        let inner = self.hidden * 8 / 3;
        let mut reference = Vec::new();
        let mut fused = Vec::new();
        let mut first = 0;
        let mut add = |layer: &str, joined: &str, parts: &[(&str, u64)], columns: u64| {
            let matrix = |part, first, rows| Matrix {
                name: name(layer, part),
                first,
                steps: [columns, 1],
                ranges: [0..rows, 0..columns],
            };
            fused.push(matrix(joined, first, parts.iter().map(|part| part.1).sum()));
            for &(part, rows) in parts {
                reference.push(matrix(part, first, rows));
                first += rows * columns;
            }
        };
        add("0", "embed", &[("embed", self.vocabulary)], hidden);
        for layer in (0..self.layers).map(|layer| layer.to_string()) {
            add(
                &layer,
                "qkv",
                &[("q", hidden), ("k", hidden / 3), ("v", hidden / 3)],
                hidden,
            );
            add(&layer, "o", &[("o", hidden)], hidden);
            add(&layer, "gate_up", &[("gate", inner), ("up", inner)], hidden);
            add(&layer, "down", &[("down", hidden)], inner);
        }

        let folder = TempDir::new().unwrap();
        save(
            &folder.path().join("reference/model.safetensors"),
            &reference,
            self.wide_reference,
        );
        for rank in 0..RANKS {
            let shards: Vec<Matrix> = fused
                .iter()
                .map(|matrix| self.shard(matrix.clone(), rank))
                .collect();
            save(
                &folder.path().join(format!("model/{rank}.safetensors")),
                &shards,
                false,
            );
        }
        folder
    }

    fn shard(&self, mut matrix: Matrix, rank: u64) -> Matrix {
        if self.transposed {
            matrix.steps.reverse();
            matrix.ranges.reverse();
        }
        let range = &mut matrix.ranges[usize::from(self.cut == Cut::Columns)];
        *range = range.end * rank / RANKS..range.end * (rank + 1) / RANKS;
        matrix
    }
}

fn name(layer: &str, part: &str) -> String {
    format!("model.layers.{layer}.block.{part}_proj.weight")
}

fn save(path: &Path, matrices: &[Matrix], wide: bool) {
    let (dtype, size) = if wide { ("F32", 4) } else { ("BF16", 2) };
    let mut header = Map::new();
    let mut offsets = Map::new();
    let mut end = 0;
    for Matrix { name, ranges, .. } in matrices {
        let shape = ranges.clone().map(|range| range.end - range.start);
        let start = end;
        end += shape[0] * shape[1] * size;
        header.insert(
            name.clone(),
            json!({"dtype": dtype, "shape": shape, "data_offsets": [start, end]}),
        );
        offsets.insert(
            name.clone(),
            json!({"saved_offsets": [ranges[0].start, ranges[1].start]}),
        );
    }
    header.insert(
        "__metadata__".into(),
        json!({"DCP_SHARDING_INFO": json!(offsets).to_string()}),
    );
    let header = json!(header).to_string();

    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = BufWriter::with_capacity(1 << 20, File::create(path).unwrap());
    file.write_all(&(header.len() as u64).to_le_bytes())
        .unwrap();
    file.write_all(header.as_bytes()).unwrap();
    for Matrix {
        first,
        steps,
        ranges: [rows, columns],
        ..
    } in matrices
    {
        for row in rows.clone() {
            for value in columns
                .clone()
                .map(|column| weight(first + row * steps[0] + column * steps[1]))
            {
                let written = if wide {
                    file.write_all(&value.to_le_bytes())
                } else {
                    file.write_all(&bf16::from_f32(value).to_le_bytes())
                };
                written.unwrap();
            }
        }
    }
    // Otherwise the write-back would compete with the measurement.
    file.into_inner().unwrap().sync_all().unwrap();
}
