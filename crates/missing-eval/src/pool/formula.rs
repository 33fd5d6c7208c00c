//! Model formulas in R's notation: `y ~ a + b * c`.

use std::ops::Range;

use missing_core::{Result, Role, Table};

use super::tokens::{Text, Token, Word};

pub(super) const MOST_TERMS: usize = 500;
const MOST_ORDER: usize = 4;
const MOST_NESTING: usize = 20;
const LONGEST: usize = 50_000;
const NAME_HINT: &str = "put a name that has spaces or signs between backticks";

/// The columns whose product a term is, each once.
type Term = Vec<usize>;

/// A regression's outcome and terms, by column index. It always has an intercept.
///
/// `+` adds a term and `-` removes one; `a:b` is an interaction, `a*b` is `a + b + a:b`, and
/// `(a + b + c)^2` has all pairs; `.` is every other usable column. Odd names go between backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// The outcome.
    pub outcome: usize,
    /// The terms, each a list of columns: main effects first, then interactions by their order.
    pub terms: Vec<Vec<usize>>,
}

impl Formula {
    /// Reads a formula over the columns of a table. An error points at the term.
    pub fn parse(formula: &str, table: &Table) -> Result<Self> {
        let text = Text::new(formula);
        if formula.chars().count() > LONGEST {
            return Err(text.fault(LONGEST..LONGEST + 1, &format!("a formula has {LONGEST} characters at most")));
        }
        let mut parser = Parser { tokens: text.tokens()?, at: 0, text, table, outcome: None };
        let outcome = parser.column("the outcome, as in y ~ a + b")?;
        parser.outcome = Some(outcome);
        parser.expect(Word::Sign('~'), "~ after the outcome, as in y ~ a + b")?;
        let mut terms = parser.sum(0)?;
        parser.expect(Word::End, "+, -, *, : or the end")?;
        terms.sort_by_key(Vec::len);
        Ok(Self { outcome, terms })
    }

    /// The outcome and then each column of the terms, once.
    pub fn columns(&self) -> Vec<usize> {
        joined(&[self.outcome], &self.terms.concat())
    }
}

struct Parser<'a> {
    text: Text,
    tokens: Vec<Token>,
    at: usize,
    table: &'a Table,
    outcome: Option<usize>,
}

impl Parser<'_> {
    fn sum(&mut self, depth: usize) -> Result<Vec<Term>> {
        let (mut terms, start) = (Vec::new(), self.at);
        let mut removes = self.eat('-');
        loop {
            let own_start = self.at;
            let more = self.product(depth)?;
            if !removes {
                terms = self.united(terms, more, start)?;
            } else if more.is_empty() {
                return self.fault_since(own_start, "the model always has an intercept");
            } else {
                terms.retain(|term| !more.iter().any(|removed| same(term, removed)));
            }
            removes = self.eat('-');
            if !removes && !self.eat('+') {
                return Ok(terms);
            }
        }
    }

    fn product(&mut self, depth: usize) -> Result<Vec<Term>> {
        let start = self.at;
        let mut terms = self.interaction(depth)?;
        while self.eat('*') {
            let more = self.interaction(depth)?;
            let crossed = self.crossed(&terms, &more, start)?;
            terms = self.united(terms, more.into_iter().chain(crossed), start)?;
        }
        Ok(terms)
    }

    fn interaction(&mut self, depth: usize) -> Result<Vec<Term>> {
        let start = self.at;
        let mut terms = self.power(depth)?;
        while self.eat(':') {
            let more = self.power(depth)?;
            if terms.is_empty() || more.is_empty() {
                return self.fault_since(start, "an interaction needs a column on each side");
            }
            terms = self.crossed(&terms, &more, start)?;
        }
        Ok(terms)
    }

    fn power(&mut self, depth: usize) -> Result<Vec<Term>> {
        let start = self.at;
        let base = self.atom(depth)?;
        if !self.eat('^') {
            return Ok(base);
        }
        let order = if let Word::Bare(digits) = &self.tokens[self.at].word { digits.parse().ok() } else { None };
        let Some(order @ 1..=MOST_ORDER) = order else {
            return self.expected(&format!("an order from 1 to {MOST_ORDER}"));
        };
        self.at += 1;
        if base.len() < 2 {
            return self
                .fault_since(start, "^ crosses terms and takes no power; add the power to the table as a column");
        }
        (1..order)
            .try_fold(base.clone(), |terms, _| self.united(terms.clone(), self.crossed(&terms, &base, start)?, start))
    }

    fn atom(&mut self, depth: usize) -> Result<Vec<Term>> {
        let start = self.at;
        if self.eat('(') {
            if depth == MOST_NESTING {
                return self.fault_since(start, &format!("brackets nest {MOST_NESTING} deep at most"));
            }
            let terms = self.sum(depth + 1)?;
            return self.expect(Word::Sign(')'), "a closing bracket").map(|()| terms);
        }
        let special = match &self.tokens[start].word {
            Word::Bare(word) if word == "." => Some(Ok(self.other_columns())),
            Word::Bare(word) if word == "1" => Some(Ok(Vec::new())),
            Word::Bare(word) if word == "0" => Some(Err("the model always has an intercept")),
            _ => None,
        };
        let Some(special) = special else { return Ok(vec![vec![self.column("a column")?]]) };
        self.at += 1;
        special.map_or_else(|problem| self.fault_since(start, problem), |terms| self.united(Vec::new(), terms, start))
    }

    fn other_columns(&self) -> Vec<Term> {
        let is_usable =
            |&column: &usize| Some(column) != self.outcome && self.table.column(column).known().next().is_some();
        let columns = self
            .table
            .indices_where(|role| matches!(role, Role::Feature | Role::Predictor | Role::Order))
            .into_iter()
            .chain(self.table.declared_as(Role::Group));
        columns.filter(is_usable).map(|column| vec![column]).collect()
    }

    fn column(&mut self, wanted: &str) -> Result<usize> {
        let start = self.at;
        let (Word::Bare(name) | Word::Quoted(name)) = self.tokens[start].word.clone() else {
            return self.expected(wanted);
        };
        self.at += 1;
        let next = &self.tokens[self.at].word;
        if *next == Word::Sign('(') {
            let step = if ["factor", "as.factor", "C"].contains(&name.as_str()) {
                "declare the column categorical"
            } else {
                "add the result to the table as a column"
            };
            return self.fault_since(start, &format!("functions are not supported; {step}, or {NAME_HINT}"));
        }
        let index = match self.table.index_of(&name) {
            Ok(index) => index,
            Err(error) if matches!(next, Word::Bare(_) | Word::Sign('-')) => {
                return self.fault_since(start, &format!("{error} ({NAME_HINT})"));
            }
            Err(error) => return self.fault_since(start, &error.to_string()),
        };
        let column = self.table.column(index);
        if Some(index) == self.outcome {
            self.fault_since(start, "the outcome cannot also be a term")
        } else if !column.role().predicts() && !matches!(column.role(), Role::Identifier | Role::Group) {
            self.fault_since(start, &format!("the column is {}", column.role().description()))
        } else if column.known().next().is_none() {
            self.fault_since(start, "the column has no known value")
        } else {
            Ok(index)
        }
    }

    fn united(&self, mut terms: Vec<Term>, more: impl IntoIterator<Item = Term>, start: usize) -> Result<Vec<Term>> {
        for term in more {
            if term.len() > MOST_ORDER {
                return self.fault_since(start, &format!("an interaction has {MOST_ORDER} columns at most"));
            } else if !terms.iter().any(|known| same(known, &term)) {
                terms.push(term);
            }
            if terms.len() > MOST_TERMS {
                return self.fault_since(start, &format!("a formula has {MOST_TERMS} terms at most"));
            }
        }
        Ok(terms)
    }

    fn crossed(&self, left: &[Term], right: &[Term], start: usize) -> Result<Vec<Term>> {
        self.united(Vec::new(), left.iter().flat_map(|left| right.iter().map(|right| joined(left, right))), start)
    }

    fn eat(&mut self, sign: char) -> bool {
        let is_next = self.tokens[self.at].word == Word::Sign(sign);
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, word: Word, wanted: &str) -> Result<()> {
        if self.tokens[self.at].word != word {
            return self.expected(wanted);
        }
        self.at += usize::from(word != Word::End);
        Ok(())
    }

    fn expected<T>(&self, wanted: &str) -> Result<T> {
        Err(self.text.fault(self.tokens[self.at].span.clone(), &format!("expected {wanted}")))
    }

    /// An error that points at the tokens read since `start`.
    fn fault_since<T>(&self, start: usize, problem: &str) -> Result<T> {
        let span: Range<usize> = self.tokens[start].span.start..self.tokens[self.at - 1].span.end;
        Err(self.text.fault(span, problem))
    }
}

pub(super) fn same(a: &[usize], b: &[usize]) -> bool {
    a.len() == b.len() && a.iter().all(|column| b.contains(column))
}

fn joined(first: &[usize], more: &[usize]) -> Term {
    more.iter().fold(first.to_vec(), |mut columns, &column| {
        columns.extend((!columns.contains(&column)).then_some(column));
        columns
    })
}
