//! A tensor that is converted element by element: the oracle for the engine's blocks.

#[derive(Clone, Debug)]
pub struct Dense {
    pub shape: Vec<u64>,
    pub values: Vec<f32>,
}

/// Every index of a shape, in row-major order.
pub fn indices(shape: &[u64]) -> Vec<Vec<u64>> {
    shape.iter().fold(vec![vec![]], |prefixes, &length| {
        let extend = |prefix: &Vec<u64>| {
            (0..length)
                .map(|at| [prefix, &[at][..]].concat())
                .collect::<Vec<_>>()
        };
        prefixes.iter().flat_map(extend).collect()
    })
}

pub fn sum(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn with(numbers: &[u64], dim: usize, number: u64) -> Vec<u64> {
    let mut changed = numbers.to_vec();
    changed[dim] = number;
    changed
}

impl Dense {
    /// Holds `first`, `first + 1`, and so on.
    pub fn counting(shape: &[u64], first: u32) -> Self {
        let values = (first..).take(shape.iter().product::<u64>() as usize);
        Self {
            shape: shape.to_vec(),
            values: values.map(|value| value as f32).collect(),
        }
    }

    fn from_fn(shape: Vec<u64>, value: impl Fn(&[u64]) -> f32) -> Self {
        Self {
            values: indices(&shape).iter().map(|index| value(index)).collect(),
            shape,
        }
    }

    pub fn flat(&self, index: &[u64]) -> usize {
        index
            .iter()
            .zip(&self.shape)
            .fold(0, |flat, (at, length)| flat * length + at) as usize
    }

    pub fn at(&self, index: &[u64]) -> f32 {
        self.values[self.flat(index)]
    }

    pub fn crop(&self, offsets: &[u64], lengths: &[u64]) -> Self {
        Self::from_fn(lengths.to_vec(), |index| self.at(&sum(index, offsets)))
    }

    pub fn reshape(&self, shape: &[u64]) -> Self {
        Self {
            shape: shape.to_vec(),
            values: self.values.clone(),
        }
    }

    pub fn permute(&self, order: &[usize]) -> Self {
        Self::from_fn(
            order.iter().map(|&dim| self.shape[dim]).collect(),
            |index| {
                let mut old = index.to_vec();
                for (&dim, &at) in order.iter().zip(index) {
                    old[dim] = at;
                }
                self.at(&old)
            },
        )
    }

    pub fn slice(&self, dim: usize, start: u64, stop: u64, step: u64) -> Self {
        let shape = with(&self.shape, dim, (stop - start).div_ceil(step));
        Self::from_fn(shape, |index| {
            self.at(&with(index, dim, start + index[dim] * step))
        })
    }

    pub fn concat(&self, other: &Self, dim: usize) -> Self {
        let seam = self.shape[dim];
        Self::from_fn(
            with(&self.shape, dim, seam + other.shape[dim]),
            |index| match index[dim].checked_sub(seam) {
                Some(at) => other.at(&with(index, dim, at)),
                None => self.at(index),
            },
        )
    }

    pub fn pad(&self, dim: usize, before: u64, after: u64) -> Self {
        let zeros = |length| Self::from_fn(with(&self.shape, dim, length), |_| 0.0);
        zeros(before).concat(self, dim).concat(&zeros(after), dim)
    }
}
