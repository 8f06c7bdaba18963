//! The bytes that a sum of progressions covers.

use gpulint_warp::Progression;

/// Progressions in order of stride.
#[derive(Clone, Default)]
pub(crate) struct Footprint {
    width: f64,
    progressions: Vec<Progression>,
    /// The most bytes that there are to cover.
    limit: Option<f64>,
}

impl Footprint {
    pub fn new(width: u32, limit: Option<f64>) -> Self {
        Self { width: width.into(), progressions: Vec::with_capacity(8), limit }
    }

    pub fn add(&mut self, new: Progression) {
        if new.stride == 0 || new.count <= 1.0 {
            return;
        }
        let continued = self
            .progressions
            .iter_mut()
            .find(|old| old.stride as f64 * old.count == new.stride as f64);
        match continued {
            Some(old) => old.count *= new.count,
            None => {
                let at = self.progressions.partition_point(|old| old.stride <= new.stride);
                self.progressions.insert(at, new);
            }
        }
    }

    pub fn with<'a>(mut self, progressions: impl IntoIterator<Item = &'a Progression>) -> Self {
        progressions.into_iter().for_each(|&each| self.add(each));
        self
    }

    /// In whole units of `granule` bytes.
    pub fn bytes(&self, granule: f64) -> f64 {
        // The set is `runs` pieces of `run` bytes, which lie within `extent` and about `pitch` apart.
        let (mut run, mut runs, mut extent, mut pitch) = (self.width, 1.0, self.width, 0.0);
        for &Progression { stride, count } in &self.progressions {
            let stride = stride as f64;
            let reach = stride * (count - 1.0);
            if runs == 1.0 && stride < run + granule {
                run += reach;
                extent = run;
            } else if stride >= extent {
                (runs, extent, pitch) = (runs * count, stride * count, stride);
            } else {
                // Copies that overlap either fall on the pieces that are there, or into the gaps.
                let piece = run.max(granule);
                let apart = (stride + pitch / 2.0) % pitch - pitch / 2.0;
                let most = if apart.abs() < piece {
                    runs * (1.0 + reach / extent)
                } else {
                    (extent + reach) / piece
                };
                (runs, extent) = ((runs * count).min(most.max(runs)), extent + reach);
            }
        }
        let bytes = runs * (run / granule).ceil() * granule;
        self.limit.map_or(bytes, |limit| bytes.min(limit.max(granule)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The estimate, over the bytes that enumerating the addresses gives.
    fn ratio(progressions: &[(u64, u32)], granule: u64) -> f64 {
        let mut points = vec![0];
        let mut footprint = Footprint::new(4, None);
        for &(stride, count) in progressions {
            points = points
                .iter()
                .flat_map(|point| (0..count.into()).map(move |k: u64| point + k * stride))
                .collect();
            footprint.add(Progression { stride, count: count.into() });
        }
        let units: std::collections::BTreeSet<u64> =
            points.iter().map(|point| point / granule).collect();
        footprint.bytes(granule as f64) / (units.len() as u64 * granule) as f64
    }

    #[test]
    fn rows_columns_stencils_and_windows_cover_what_their_addresses_do() {
        let shapes: [&[(u64, u32)]; 6] = [
            &[(4, 256), (1024, 100)],
            &[(4096, 256), (4, 3)],
            &[(36, 256), (4, 9)],
            &[(4, 32), (8192, 8), (4, 9), (8192, 9)],
            &[(32, 2048), (244, 256)],
            &[(4, 16), (4096, 16), (64, 64), (65536, 8), (0, 50)],
        ];
        for shape in shapes {
            for granule in [4, 32, 64] {
                let ratio = ratio(shape, granule);
                assert!((0.9..1.1).contains(&ratio), "{shape:?} in units of {granule}: {ratio}");
            }
        }
    }
}
