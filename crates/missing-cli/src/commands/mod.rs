//! The commands, one file each. The doc comment of a file's `Args` is its help.

use anyhow::Result;

use crate::Status;
use crate::context::Context;

mod apply;
mod check;
mod compare;
mod completions;
mod drop;
mod expand;
mod hide;
mod impute;
mod laws;
mod learn;
mod pool;
mod profile;

/// Each entry is `Variant: module`, in the order of the help.
macro_rules! commands {
    ($($variant:ident: $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        #[allow(clippy::large_enum_variant, reason = "a call has only one")]
        pub enum Command {
            $($variant($module::Args),)*
        }

        impl Command {
            pub fn run(self, cx: &Context) -> Result<Status> {
                match self { $(Self::$variant(args) => $module::run(args, cx),)* }
            }
        }
    };
}

commands! {
    Profile: profile,
    Impute: impute,
    Apply: apply,
    Drop: drop,
    Expand: expand,
    Hide: hide,
    Compare: compare,
    Learn: learn,
    Laws: laws,
    Check: check,
    Pool: pool,
    Completions: completions,
}
