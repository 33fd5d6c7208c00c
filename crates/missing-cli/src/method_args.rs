//! The choice of a filling method or a plan, and the options that the methods declare.

use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches, value_parser};
use missing_core::Bounds;
use missing_core::settings::{OptionInfo, OptionKind};
use missing_pipeline::{Method, MethodInfo, MethodOptions, Plan, parse_bounds};
use serde_json::Value;

use crate::shared::Names;
use crate::text::size_text;

/// A plan has a few lines for each column.
const LARGEST_PLAN: u64 = 10_000_000;

/// Whose options a command takes.
pub trait Offer {
    const HEADING: &str = "Options of single methods";

    /// Each option, with the name of a method that has it.
    fn options() -> Vec<(&'static str, OptionInfo)>;
}

/// The methods of `impute`, or only those that draw at random.
pub struct Methods<const DRAWING: bool>;

impl<const DRAWING: bool> Methods<DRAWING> {
    fn all() -> impl Iterator<Item = &'static MethodInfo> {
        MethodInfo::all().iter().filter(|info| !DRAWING || info.traits().draws_at_random)
    }

    /// Takes their names, and lists them in the help. Naming another leads to its own refusal.
    pub fn names() -> PossibleValuesParser {
        let is_offered = |info: &MethodInfo| Self::all().any(|own| own.name == info.name);
        let value = |info: &MethodInfo| PossibleValue::new(info.name).help(info.about).hide(!is_offered(info));
        PossibleValuesParser::new(MethodInfo::all().iter().map(value))
    }
}

impl<const DRAWING: bool> Offer for Methods<DRAWING> {
    fn options() -> Vec<(&'static str, OptionInfo)> {
        Self::all().flat_map(|info| info.options.iter().map(|option| (info.name, option.clone()))).collect()
    }
}

/// The options of an [`Offer`] that were given.
pub struct OptionArgs<O>(pub MethodOptions, PhantomData<O>);

impl<O: Offer> clap::Args for OptionArgs<O> {
    fn augment_args(command: Command) -> Command {
        let all = O::options();
        let is_first = |&(at, (_, option)): &(usize, &(&str, OptionInfo))| {
            all[..at].iter().all(|earlier| earlier.1.name != option.name)
        };
        let firsts = all.iter().enumerate().filter(is_first).map(|(_, (_, option))| option);
        command.args(firsts.map(|option| arg_of(option).help(help_of(option.name, &all)).help_heading(O::HEADING)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<O: Offer> FromArgMatches for OptionArgs<O> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |options: MethodOptions, (_, OptionInfo { name, kind, .. })| {
            let mut values = matches.get_many::<Value>(name).into_iter().flatten().cloned().peekable();
            let is_list = kind == OptionKind::Pairs && values.peek().is_some();
            options.with(name, if is_list { Some(values.collect()) } else { values.next() })
        };
        Ok(Self(O::options().into_iter().fold(MethodOptions::default(), given), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

fn arg_of(option: &OptionInfo) -> Arg {
    let alias = (option.name == "neighbors").then_some("neighbours");
    let arg = Arg::new(option.name).long(option.name).alias(alias).action(ArgAction::Set);
    let text = || clap::builder::StringValueParser::new().map(Value::from);
    // JSON has no NaN or infinity, and would take them for an absent option.
    let number = |number: f64| if number.is_finite() { Value::from(number) } else { number.to_string().into() };
    match option.kind {
        OptionKind::Count => arg.value_name("N").value_parser(value_parser!(u64).map(Value::from)),
        OptionKind::Number => arg.value_name("X").value_parser(move |text: &str| text.parse().map(number)),
        OptionKind::Flag => {
            arg.num_args(0).default_missing_value("true").value_parser(|text: &str| text.parse::<Value>())
        }
        OptionKind::Text => arg.value_name("VALUE").allow_hyphen_values(true).value_parser(text()),
        OptionKind::Word(words) => arg.value_name(words).value_parser(text()),
        OptionKind::Pairs => arg.value_name("COL=X").action(ArgAction::Append).value_parser(text()),
    }
}

/// What an option does for each method that has it. Methods for which it does the same share a part.
fn help_of(name: &str, all: &[(&str, OptionInfo)]) -> String {
    let own: Vec<_> = all.iter().filter(|(_, option)| option.name == name).collect();
    let part = |alike: &[&(&str, OptionInfo)]| {
        let (methods, option) = (Vec::from_iter(alike.iter().map(|it| it.0)).join(", "), &alike[0].1);
        let default = option.default.as_ref().map(|default| format!(" [default: {default}]")).unwrap_or_default();
        format!("{methods}{}{}{default}", if methods.is_empty() { "" } else { ": " }, option.help)
    };
    own.chunk_by(|a, b| a.1 == b.1).map(part).collect::<Vec<_>>().join("; ")
}

/// How the gaps are to be filled: what `impute` and `pool` share.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct PlanArgs {
    /// A TOML file that gives columns their own method and settings
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,
    /// Work within the groups of these columns, the coarsest first
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    pub by: Vec<Names>,
    /// Limits on a column's fills, in place of its observed range; a side may be left open
    #[arg(long, value_name = "COL=LO..HI", value_parser = column_bounds)]
    pub bounds: Vec<Bounds>,
}

impl PlanArgs {
    /// The plan of the file if there is one, with the named method or `default` for the other columns.
    pub fn plan(&self, method: Option<&str>, default: &str, options: &MethodOptions) -> Result<Plan> {
        let is_chosen = method.is_some() || options.names().next().is_some();
        let method = Method::named(method.unwrap_or(default), options)?;
        let Some(path) = &self.plan else { return Ok(method.into()) };
        let plan = read_plan(path).and_then(|text| Ok(Plan::from_toml(&text, is_chosen.then_some(method))?));
        plan.with_context(|| path.display().to_string())
    }
}

fn read_plan(path: &Path) -> Result<String> {
    let (file, mut bytes) = (File::open(path).context("cannot open the plan")?, Vec::new());
    if file.take(LARGEST_PLAN + 1).read_to_end(&mut bytes).context("cannot read the plan")? as u64 > LARGEST_PLAN {
        bail!("a plan is a TOML file of at most {}; check the name", size_text(LARGEST_PLAN));
    }
    String::from_utf8(bytes).context("cannot read the plan")
}

fn column_bounds(written: &str) -> Result<Bounds> {
    let (column, range) = written.rsplit_once('=').context("write it as COL=LO..HI, such as age=0..120")?;
    Ok(parse_bounds(column, range)?)
}
