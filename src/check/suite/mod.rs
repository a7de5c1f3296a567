//! `admitd test`: suites of requests, each with what admission is expected to make of it.

mod coverage;
mod expect;
mod fields;
mod format;
mod observe;
mod report;
mod rewrite;
mod setup;

use std::path::{Path, PathBuf};

use self::coverage::Coverage;
use self::expect::Mismatch;
use self::format::{Case, Expect, SuiteFile};
use self::observe::Observed;
pub(crate) use self::report::TestFormat;
use self::setup::Setup;
use super::Conclusion;
use super::input::Source;
use crate::engine::{Builder, StartError};
use crate::manifest::{FileError, scan};

pub(crate) struct TestOptions {
    pub(crate) paths: Vec<PathBuf>,
    /// Only the cases whose names hold this.
    pub(crate) filter: Option<String>,
    pub(crate) update: bool,
    pub(crate) coverage: bool,
}

pub(crate) struct TestRun {
    results: Vec<CaseResult>,
    coverage: Option<Coverage>,
}

struct CaseResult {
    name: String,
    source: Source,
    outcome: CaseOutcome,
}

enum CaseOutcome {
    Passed,
    /// It failed, and its expectations have been written anew.
    Updated,
    Failed(Vec<Mismatch>),
    Undecided(String),
}

impl TestRun {
    pub(crate) fn conclusion(&self) -> Conclusion {
        let each = self.results.iter().map(|result| match result.outcome {
            CaseOutcome::Passed | CaseOutcome::Updated => Conclusion::Passed,
            CaseOutcome::Failed(_) => Conclusion::Failed,
            CaseOutcome::Undecided(_) => Conclusion::Undecided,
        });
        each.fold(Conclusion::Passed, Conclusion::max)
    }
}

/// Each suite runs with the builder's plugins, and with its state under the suite's own.
pub(crate) async fn test(builder: Builder, options: &TestOptions) -> Result<TestRun, StartError> {
    let mut run = TestRun { results: Vec::new(), coverage: options.coverage.then(Coverage::default) };
    for suite in read_suites(&options.paths).map_err(StartError::several)? {
        run_suite(&builder, &suite, options, &mut run).await.map_err(StartError::new)?;
    }
    if run.results.is_empty() {
        return Err(StartError::new(match &options.filter {
            Some(filter) => format!("no test has {filter:?} in its name"),
            None => "no test found; in a folder, a suite is a file such as NAME.test.yaml".into(),
        }));
    }
    Ok(run)
}

fn read_suites(paths: &[PathBuf]) -> Result<Vec<SuiteFile>, Vec<FileError>> {
    let is_named_as_suite =
        |path: &Path| path.file_stem().is_some_and(|it| it.as_encoded_bytes().ends_with(b".test"));
    let mut suites = Vec::new();
    let mut errors = Vec::new();
    for root in paths {
        let files = scan::scan(root).map_err(|error| vec![error])?;
        for file in files.iter().filter(|file| file.path == *root || is_named_as_suite(&file.path)) {
            match SuiteFile::read(&file.path) {
                Ok(suite) => suites.push(suite),
                Err(error) => errors.push(error),
            }
        }
    }
    if errors.is_empty() { Ok(suites) } else { Err(errors) }
}

async fn run_suite(
    builder: &Builder,
    file: &SuiteFile,
    options: &TestOptions,
    run: &mut TestRun,
) -> Result<(), FileError> {
    let setup = Setup::new(builder, file).await?;
    if let Some(coverage) = &mut run.coverage {
        coverage.enlist(&setup.store);
    }
    let mut updates: Vec<(usize, Expect)> = Vec::new();
    let is_wanted = |case: &Case| options.filter.as_ref().is_none_or(|filter| case.name.contains(filter));
    for (index, case) in file.suite.cases.iter().enumerate().filter(|(_, case)| is_wanted(case)) {
        let outcome = match (setup.decide(index, case).await, &case.expect) {
            (Err(cause), _) => CaseOutcome::Undecided(cause),
            (Ok(_), None) if !options.update => {
                CaseOutcome::Undecided("it expects nothing; --update writes that".into())
            }
            (Ok((decision, store)), expect) => {
                if let Some(coverage) = &mut run.coverage {
                    coverage.record(&store, &decision);
                }
                let observed = Observed::of(decision);
                match expect.as_ref().map(|expect| expect.mismatches(&observed)) {
                    Some(mismatches) if mismatches.is_empty() => CaseOutcome::Passed,
                    Some(mismatches) if !options.update => CaseOutcome::Failed(mismatches),
                    _ => {
                        updates.push((index, observed.as_expectation(expect.as_ref())));
                        CaseOutcome::Updated
                    }
                }
            }
        };
        let source = Source {
            file: Some(file.path.to_string_lossy().into()),
            line: Some(file.line_of(index, "")),
            template: None,
        };
        run.results.push(CaseResult { name: case.name.clone(), source, outcome });
    }
    rewrite::expectations(file, &updates)
}
