//! A small perceptron with two hidden layers, trained by Adam (Kingma and Ba 2015). Each variable has its own
//! biases in the first layer. A column of a matrix is one example.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use missing_core::{Stream, packed};
use missing_simd::vectorised;
use rand::RngExt;
use serde::{Deserialize, Serialize};

const LAYERS: usize = 3;
const MOMENTUM: f32 = 0.9;
const MEMORY: f32 = 0.99;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    /// The inputs, the two hidden layers and the outputs.
    widths: [usize; LAYERS + 1],
    /// For each layer its weights and its biases, and then the biases of each variable.
    #[serde(with = "packed")]
    parameters: Vec<f32>,
}

/// The activations of a batch.
#[derive(Default)]
pub struct Pass {
    pub layers: [Vec<f32>; LAYERS + 1],
    pub variables: Vec<usize>,
}

fn columns(entries: &[f32], height: usize) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(entries, height, entries.len() / height)
}

fn columns_mut(entries: &mut [f32], height: usize) -> MatMut<'_, f32> {
    MatMut::from_column_major_slice_mut(entries, height, entries.len() / height)
}

fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

impl Network {
    /// A network whose outputs are all 0.
    pub fn new(widths: [usize; LAYERS + 1], variables: usize, stream: &mut Stream) -> Self {
        let mut network = Self { widths, parameters: Vec::new() };
        network.parameters.resize(network.start(LAYERS) + variables * widths[1], 0.0);
        for layer in 0..LAYERS - 1 {
            let (start, size) = (network.start(layer), (12.0 / widths[layer] as f32).sqrt());
            network.parameters[start..][..widths[layer] * widths[layer + 1]]
                .fill_with(|| size * (stream.random::<f32>() - 0.5));
        }
        network
    }

    fn start(&self, layer: usize) -> usize {
        self.widths.windows(2).take(layer).map(|pair| (pair[0] + 1) * pair[1]).sum()
    }

    fn layer(&self, layer: usize) -> (MatRef<'_, f32>, &[f32]) {
        let [from, to] = [self.widths[layer], self.widths[layer + 1]];
        let (weights, biases) = self.parameters[self.start(layer)..self.start(layer + 1)].split_at(from * to);
        (columns(weights, to), biases)
    }

    /// From the first layer of a pass to its last.
    pub fn forward(&self, pass: &mut Pass) {
        for layer in 0..LAYERS {
            let ((weights, biases), (earlier, later)) = (self.layer(layer), pass.layers.split_at_mut(layer + 1));
            let outputs = &mut later[0];
            outputs.clear();
            pass.variables.iter().for_each(|_| outputs.extend(biases));
            for (outputs, variable) in
                outputs.chunks_exact_mut(biases.len()).zip(&pass.variables).filter(|_| layer == 0)
            {
                add(outputs, &self.parameters[self.start(LAYERS) + variable * biases.len()..]);
            }
            matmul(
                columns_mut(outputs, biases.len()),
                Accum::Add,
                weights,
                columns(&earlier[layer], self.widths[layer]),
                1.0,
                Par::Seq,
            );
            if layer + 1 < LAYERS {
                outputs.iter_mut().for_each(|output| *output = if *output > 0.0 { *output } else { 0.0 });
            }
        }
    }

    pub fn is_sound(&self, inputs: usize, outputs: usize, variables: usize) -> bool {
        self.widths.iter().all(|width| (1..=4096).contains(width))
            && [self.widths[0], self.widths[LAYERS]] == [inputs, outputs]
            && self.parameters.len() == self.start(LAYERS) + variables * self.widths[1]
    }
}

pub struct Adam {
    gradients: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
    spare: Vec<f32>,
}

impl Adam {
    pub fn new(network: &Network) -> Self {
        let zeros = vec![0.0; network.parameters.len()];
        Self { gradients: zeros.clone(), means: zeros.clone(), squares: zeros, steps: 0, spare: Vec::new() }
    }

    /// One step, from a pass whose last layer has been replaced by the gradient of the loss.
    pub fn step(&mut self, network: &mut Network, pass: &mut Pass, rate: f32, decay: f32) {
        self.gradients.fill(0.0);
        for layer in (0..LAYERS).rev() {
            let ([from, to], (earlier, later)) =
                ([0, 1].map(|next| network.widths[layer + next]), pass.layers.split_at_mut(layer + 1));
            let (inputs, slopes) = (&mut earlier[layer], &later[0]);
            let (weights, biases) = self.gradients[network.start(layer)..].split_at_mut(from * to);
            matmul(
                columns_mut(weights, to),
                Accum::Replace,
                columns(slopes, to),
                columns(inputs, from).transpose(),
                1.0,
                Par::Seq,
            );
            slopes.chunks_exact(to).for_each(|slopes| add(biases, slopes));
            if layer == 0 {
                let own = &mut self.gradients[network.start(LAYERS)..];
                slopes
                    .chunks_exact(to)
                    .zip(&pass.variables)
                    .for_each(|(slopes, variable)| add(&mut own[variable * to..], slopes));
                break;
            }
            self.spare.resize(inputs.len(), 0.0);
            matmul(
                columns_mut(&mut self.spare, from),
                Accum::Replace,
                network.layer(layer).0.transpose(),
                columns(slopes, to),
                1.0,
                Par::Seq,
            );
            inputs
                .iter_mut()
                .zip(&self.spare)
                .for_each(|(input, &slope)| *input = if *input > 0.0 { slope } else { 0.0 });
        }
        self.steps += 1;
        let size = rate * (1.0 - MEMORY.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));
        let moments = self.means.iter_mut().zip(&mut self.squares);
        vectorised(
            #[inline(always)]
            || {
                for ((parameter, gradient), (mean, square)) in
                    network.parameters.iter_mut().zip(&self.gradients).zip(moments)
                {
                    // The small terms keep idle moments from becoming subnormal, which is slow.
                    *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * gradient + 1e-20;
                    *square = MEMORY * *square + (1.0 - MEMORY) * gradient * gradient + 1e-12;
                    *parameter = *parameter * (1.0 - rate * decay) - size * *mean / square.sqrt();
                }
            },
        );
    }
}
