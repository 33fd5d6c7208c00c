//! The list of methods. A new method is one entry here, and the conformance suite tests it at once.
//!
//! Never rename an entry: its name is its tag in model files.

use missing_core::{Error, Fills, Imputer, Model, Result, Run, Schema, Table, Traits};
use missing_reduction::{Analogy, Reduction};
use missing_sequential::{Auto, Chained, ClosestFit, Constant, Draw, Forest, Knn, Linear, Ordered, Simple, Way};

use crate::copies::chained;
use crate::method::methods;
use crate::{MethodInfo, MethodOptions};

methods! {
    Auto(Auto): "auto", "For each column, the blend of models that does best on its known cells", [],
        |_| Ok(crate::formulas::auto());
    Mean(Simple): "mean", "The column's mean, or its commonest label", [], |_| Ok(Simple::Mean);
    Median(Simple): "median", "The column's median, or its commonest label", [], |_| Ok(Simple::Median);
    Mode(Simple): "mode", "The column's commonest value", [], |_| Ok(Simple::Mode);
    Constant(Constant): "constant", "One value that you give", ["value"], constant;
    ClosestFit(ClosestFit): "closest-fit", "A copy from the nearest row", [], |_| Ok(ClosestFit);
    Knn(Knn): "knn", "The mean or commonest label of the nearest rows", ["neighbors"],
        |o| Ok(Knn { neighbors: o.count("neighbors")?.unwrap_or(Knn::default().neighbors) });
    Linear(Linear): "linear", "Linear regression on the cells that the row has", [], |_| Ok(Linear);
    Forest(Forest): "forest", "Iterated random forests, as in missForest", ["iterations"],
        |o| Ok(Forest { iterations: o.count("iterations")?.unwrap_or(Forest::default().iterations) });
    Forward(Ordered): "forward", "The last known value before the gap", ["max-gap"], |o| ordered(Way::Forward, o);
    Backward(Ordered): "backward", "The next known value after the gap", ["max-gap"], |o| ordered(Way::Backward, o);
    Interpolate(Ordered): "interpolate", "A line between the values around the gap", ["max-gap"], |o| ordered(Way::Interpolate, o);
    Reduction(Reduction): "reduction", "A formula, where one holds within a corridor",
        ["corridor", "quality", "reliability", "classic", "split", "anyway"], crate::formulas::reduction;
    Analogy(Analogy): "analogy", "The most similar rows and columns", ["analogy", "full", "neighbors"], crate::formulas::analogy;
    Pmm(Chained): "pmm", "A random draw from the rows with the nearest prediction", ["iterations", "donors"],
        |o| chained(Draw::Pmm, o);
    Norm(Chained): "norm", "A random draw around a linear prediction", ["iterations"], |o| chained(Draw::Norm, o);
    Cart(Chained): "cart", "A random draw from the same leaf of a tree", ["iterations", "donors"],
        |o| chained(Draw::Cart, o);
    HotDeck(Chained): "hot-deck", "A random draw from the column's known values", [], |o| chained(Draw::HotDeck, o);
}

impl Method {
    /// Whether it reads the rows in the order of the table's [`Role::Order`](missing_core::Role::Order) column.
    pub(crate) fn follows_order(&self) -> bool {
        matches!(self, Self::Forward(_) | Self::Backward(_) | Self::Interpolate(_))
    }

    pub(crate) fn uses_other_columns(&self) -> bool {
        !(self.follows_order() || matches!(self, Self::Mean(_) | Self::Median(_) | Self::Mode(_) | Self::Constant(_)))
    }
}

fn constant(options: &MethodOptions) -> Result<Constant> {
    let needed = || Error::Unsuitable("the method constant needs the option \"value\", such as 0 or unknown".into());
    Ok(Constant { value: options.text("value")?.ok_or_else(needed)? })
}

fn ordered(way: Way, options: &MethodOptions) -> Result<Ordered> {
    Ok(Ordered { way, max_gap: options.count("max-gap")? })
}
