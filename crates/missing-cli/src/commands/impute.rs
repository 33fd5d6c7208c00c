//! `missing impute`

use std::path::PathBuf;

use anyhow::{Result, bail};
use missing_core::{Imputer, Insertion, Note, NoteKind, Run, TableOptions};
use missing_io::{Document, Selection, Source};
use missing_pipeline::{BatchFiller, DEFAULT_DRAW_METHOD, DEFAULT_METHOD, Plan, SavedImputer, SavedModel};

use crate::Status;
use crate::context::Context;
use crate::copies::CopiesArgs;
use crate::files::naming;
use crate::filling::{DEFAULT_MEMORY, FillOutput, Written};
use crate::method_args::{Methods, OptionArgs, PlanArgs};
use crate::shared::{AngleArgs, Names, StructureArgs};
use crate::text::{parse_size, size_text};

const COLUMNS: &str = "Roles of columns";
const FILLS: &str = "The fills";
/// The sample takes one part in this many of the budget, since fitting needs the rest.
const ROOM_FOR_FITTING: u64 = 4;

/// Fill the gaps of a table
///
/// Examples:
///   missing impute penguins.csv -o filled.csv
///   missing impute penguins.csv -o filled.csv --cells cells.csv --save penguins.model
///   missing impute penguins.csv -o filled.csv --method median --by species
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The table, or a folder of its parts; - is standard input
    file: PathBuf,
    #[command(flatten)]
    output: FillOutput,
    /// Also save the model, for `missing apply`
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// How to fill the gaps [default: auto]
    #[arg(long, short, value_name = "M", value_parser = Methods::<false>::names())]
    method: Option<String>,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    angles: AngleArgs,
    /// A table that needs more than this is fitted on a sample and filled in batches
    #[arg(long, value_name = "SIZE", default_value = DEFAULT_MEMORY, value_parser = parse_size)]
    memory: u64,
    #[command(flatten)]
    options: OptionArgs<Methods<false>>,

    /// Fill only these columns, even if they look like identifiers; the others still predict
    #[arg(long, value_name = "A,B", value_parser = Names::parse, help_heading = COLUMNS)]
    columns: Vec<Names>,
    /// Fill training rows within their class; new rows do not use it
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    class: Option<String>,
    /// A column that will be predicted later: neither filled nor used
    #[arg(long, value_name = "COL", help_heading = COLUMNS)]
    target: Option<String>,

    /// Add a row for each absent step of a regular series, and fill it
    #[arg(long, conflicts_with = "copies", help_heading = FILLS)]
    insert_rows: bool,
    /// Add a 0/1 column NAME_missing for each column with gaps
    #[arg(long, help_heading = FILLS)]
    indicator: bool,
    /// The share of true values that the corridors of --cells hold
    #[arg(long, value_name = "SHARE", default_value_t = Run::default().confidence(), help_heading = FILLS)]
    confidence: f64,
    /// Let columns of whole numbers take fractions
    #[arg(long, help_heading = FILLS)]
    no_round: bool,
    #[command(flatten)]
    copies: CopiesArgs,
    #[command(flatten)]
    structure: StructureArgs,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    args.check_files(cx)?;
    let default = if args.copies.copies.is_some() { DEFAULT_DRAW_METHOD } else { DEFAULT_METHOD };
    let plan = args.plan.plan(args.method.as_deref(), default, &args.options.0)?;
    let options = plan.table_options(args.table_options(cx))?;
    let run = cx.run().with_confidence(args.confidence)?;
    if let Some(count) = args.copies.copies {
        return args.copies.write(count, &plan, &cx.read(&args.file, &options)?, &args.output, &run, cx);
    }

    if let Some(written) = args.fill_selection(&plan, &options, &run, cx)? {
        return args.output.finish(written, cx);
    }
    let needed = missing_io::memory_needed(&Source::new(&args.file), &cx.read_options())?;
    let (mut written, model) = match needed.filter(|&needed| needed > args.memory) {
        Some(needed) => {
            args.check_streamable(&plan, needed)?;
            args.fill_from_sample(&plan, &options, &run, cx)?
        }
        None => args.fill_whole(&plan, &cx.read(&args.file, &options)?, &run)?,
    };
    if let Some((path, model)) = args.save.as_deref().zip(model) {
        written.summary.notes.extend(model.saving_note());
        written.files.insert(0, missing_io::stage_bytes(path, &SavedModel::Imputer(model).to_bytes()?)?);
    }
    args.output.finish(written, cx)
}

impl Args {
    fn table_options(&self, cx: &Context) -> TableOptions {
        TableOptions {
            columns: Names::all(&self.columns),
            target: self.target.clone(),
            class: self.class.clone(),
            by: Names::all(&self.plan.by),
            bounds: self.plan.bounds.clone(),
            circular: self.angles.circular.clone(),
            no_round: self.no_round,
            indicator: self.indicator,
            ..self.structure.onto(cx.table_options())
        }
    }

    fn fill_whole(&self, plan: &Plan, document: &Document, run: &Run) -> Result<(Written, Option<SavedImputer>)> {
        let insertion = self.insert_rows.then(|| Insertion::of(document.table())).transpose()?;
        let table = insertion.as_ref().map_or(document.table(), Insertion::table);
        let (model, filled) = match self.save {
            Some(_) => plan.learn_and_impute(table, run).map(|(model, filled)| (Some(model), filled))?,
            None => (None, plan.impute(table, run)?),
        };
        let Some(insertion) = insertion else { return Ok((self.output.write_whole(document, &filled)?, model)) };
        let (filled, revision) = insertion.finish(filled);
        Ok((self.output.write_revised(document, &filled, &revision)?, model))
    }

    /// Fills the few columns of a Parquet file that are enough for the plan, if they are. A model needs all.
    fn fill_selection(&self, plan: &Plan, options: &TableOptions, run: &Run, cx: &Context) -> Result<Option<Written>> {
        let has_cells_in_pipe = self.output.cells.as_deref().is_some_and(|path| path.exists() && !path.is_file());
        let seeks_units = plan.follows_order() && !options.independent && options.unit.is_empty();
        if self.save.is_some() || self.insert_rows || plan.uses_other_columns() || seeks_units || has_cells_in_pipe {
            return Ok(None);
        }
        let (source, named) = (Source::new(&self.file), Vec::from_iter(plan.named_columns()));
        let selection = Selection::new(&source, &cx.read_options(), options, &named, &self.output.table.destination());
        let Some(mut selection) = selection.map_err(naming(&source))? else { return Ok(None) };
        while selection.memory_needed() <= self.memory {
            if let Some(mut written) =
                selection.stage(|it| self.output.write_whole(it, &plan.impute(it.table(), run)?))?
            {
                selection.complete(&mut written.summary);
                return Ok(Some(written));
            }
        }
        Ok(None)
    }

    fn check_files(&self, cx: &Context) -> Result<()> {
        self.output.writer()?;
        let files = cx.files(&self.file).data(&self.output.table);
        let files = self.plan.plan.iter().fold(files, |files, plan| files.reads("the plan", plan));
        files.writes("--cells", &self.output.cells).writes("--save", &self.save).check()
    }

    fn check_streamable(&self, plan: &Plan, needed: u64) -> Result<()> {
        let obstacle = if self.class.is_some() {
            "--class"
        } else if self.insert_rows {
            "--insert-rows"
        } else if !plan.traits().independent_of_batch {
            "this method"
        } else {
            return Ok(());
        };
        let (file, needed, budget) = (self.file.display(), size_text(needed), size_text(self.memory));
        bail!(
            "{file} needs about {needed} of memory, past the budget of {budget}, and {obstacle} needs all rows at once; raise --memory or split the file"
        )
    }

    fn fill_from_sample(
        &self,
        plan: &Plan,
        options: &TableOptions,
        run: &Run,
        cx: &Context,
    ) -> Result<(Written, Option<SavedImputer>)> {
        let source = Source::new(&self.file);
        let can_follow_time = plan.can_fill_along_time();
        let is_declared = !options.order.is_empty() || !options.unit.is_empty();
        let read = if can_follow_time && is_declared { missing_io::read_stretches } else { missing_io::read_sample };
        let sample =
            read(&source, &cx.read_options(), options, self.memory / ROOM_FOR_FITTING, run).map_err(naming(&source))?;
        let model = plan.learn(&sample, run)?;
        let filler = BatchFiller::after_sample(&model, sample);
        let mut written = self.output.write_applied(filler, &self.file, self.memory, cx)?;
        if can_follow_time && model.is_independent_of_batch() && (!options.independent || !options.order.is_empty()) {
            let text = if options.order.is_empty() {
                "each row is filled from its own cells; if the rows have a time, --order would fill along it"
            } else {
                "each row is filled from its own cells, since no column of the sample follows the time; if the file is not sorted by unit and time, sort it"
            };
            written.summary.notes.push(Note::table(NoteKind::Suggestion, text));
        }
        Ok((written, Some(model)))
    }
}
