//! The list of methods. A new method is one entry here, and the conformance suite tests it at once.
//!
//! Never rename an entry: its name is its tag in model files.

use missing_core::{Error, Fills, Imputer, Model, Result, Run, Schema, Table, Traits};
use missing_sequential::{Constant, Ordered, Simple, Way};

use crate::method::methods;
use crate::{MethodInfo, MethodOptions};

methods! {
    Mean(Simple): "mean", "The column's mean, or its commonest label", [], |_| Ok(Simple::Mean);
    Median(Simple): "median", "The column's median, or its commonest label", [], |_| Ok(Simple::Median);
    Mode(Simple): "mode", "The column's commonest value", [], |_| Ok(Simple::Mode);
    Constant(Constant): "constant", "One value that you give", ["value"], constant;
    Forward(Ordered): "forward", "The last known value before the gap", ["max-gap"], |o| ordered(Way::Forward, o);
    Backward(Ordered): "backward", "The next known value after the gap", ["max-gap"], |o| ordered(Way::Backward, o);
    Interpolate(Ordered): "interpolate", "A line between the values around the gap", ["max-gap"], |o| ordered(Way::Interpolate, o);
}

impl Method {
    /// Whether it reads the rows in the order of the table's [`Role::Order`](missing_core::Role::Order) column.
    pub(crate) fn follows_order(&self) -> bool {
        matches!(self, Self::Forward(_) | Self::Backward(_) | Self::Interpolate(_))
    }
}

fn constant(options: &MethodOptions) -> Result<Constant> {
    let needed = || Error::Unsuitable("the method constant needs the option \"value\", such as 0 or unknown".into());
    Ok(Constant { value: options.text("value")?.ok_or_else(needed)? })
}

fn ordered(way: Way, options: &MethodOptions) -> Result<Ordered> {
    Ok(Ordered { way, max_gap: options.count("max-gap")? })
}
