//! How good a figure is, which outputs show as a colour.

use gpulint_engine::MeanCost;

/// How a cost compares with its ideal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Unknown,
    Good,
    Fair,
    /// Twice the ideal or more, where the memory rules fire by default.
    Poor,
}

impl Grade {
    pub fn of_cost(cost: Option<MeanCost>) -> Self {
        match cost.map(MeanCost::ratio) {
            None => Self::Unknown,
            Some(2.0..) => Self::Poor,
            Some(1.2..) => Self::Fair,
            Some(_) => Self::Good,
        }
    }

    /// Splitting is never poor in itself: that depends on the arms' work, which a rule judges.
    pub fn of_divergence(share: Option<f64>) -> Self {
        match share {
            None => Self::Unknown,
            Some(0.25..) => Self::Fair,
            Some(_) => Self::Good,
        }
    }
}
