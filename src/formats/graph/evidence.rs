//! Files that give states to a model's variables. Evidence is `k variable state ...`, alone or behind a sample
//! count of 1, and a result is `MPE n state ...`.

use std::path::Path;
use std::vec;
use std::vec::Vec;

use super::lexer::words::Words;
use super::model::GraphFile;
use super::scopes::{no_such_state, no_such_variable};
use crate::formats::FileError;
use crate::numeric::real::Real;

const NUMBER: &str = "a count, a variable or a state";

impl<T: Real> GraphFile<T> {
    /// Reads the variables to clamp, in place of any earlier evidence.
    ///
    /// # Errors
    /// The file cannot be read, holds other than one sample, or does not suit the model.
    pub fn read_evidence(&mut self, path: &Path) -> Result<(), FileError> {
        let mut words = Words::open(path)?;
        let mut numbers = vec![(words.count(NUMBER)?, words.line())];
        while words.advance()? {
            // Room for every variable twice over.
            if numbers.len() > 4 * self.sizes.len() + 2 {
                return Err(words.fault("there is more evidence than one sample of this model can have"));
            }
            numbers.push((words.count(NUMBER)?, words.line()));
        }
        let fault = |line, cause: &dyn core::fmt::Display| FileError::new(path, cause).at(line);
        let is_whole = |count: usize, pairs: &[_]| count.checked_mul(2) == Some(pairs.len());
        let pairs = match numbers.as_slice() {
            [(count, _), pairs @ ..] if is_whole(*count, pairs) => pairs,
            [(1, _), (count, _), pairs @ ..] if is_whole(*count, pairs) => pairs,
            _ => {
                let ((count, line), rest) = (numbers[0], numbers.len() - 1);
                let remedy = "expected that many pairs of a variable and a state, or a single sample";
                return Err(fault(
                    line,
                    &format_args!("the count is {count}, and {rest} numbers follow; {remedy}"),
                ));
            }
        };

        let (mut evidence, mut seen) = (Vec::new(), vec![None; self.sizes.len()]);
        for &[(variable, variable_line), (state, line)] in pairs.as_chunks().0 {
            let Some(&states) = self.sizes.get(variable) else {
                return Err(fault(variable_line, &no_such_variable(variable, self.sizes.len())));
            };
            if state >= states.into() {
                return Err(fault(line, &no_such_state(variable, state, states.into())));
            }
            if let Some(earlier) = seen[variable].replace(state).filter(|&earlier| earlier != state) {
                return Err(fault(
                    line,
                    &format_args!("variable {variable} is given states {earlier} and {state}"),
                ));
            }
            evidence.push([variable as u32, state as u32]);
        }
        self.evidence = evidence;
        Ok(())
    }

    /// Reads a labelling of this model, as [`write_result`](super::write_result) writes it.
    ///
    /// # Errors
    /// The file cannot be read, is no result, or does not suit the model.
    pub fn read_result(&self, path: &Path) -> Result<Vec<u16>, FileError> {
        let (mut words, variables) = (Words::open(path)?, self.sizes.len());
        if !words.is("MPE") {
            return Err(words.unexpected("MPE"));
        } else if words.next_count("the number of variables")? != variables {
            let given = words.quoted();
            return Err(words
                .fault(format_args!("the number of variables is {given}, and the model has {variables}")));
        }
        let mut labels = Vec::with_capacity(variables);
        for (variable, &states) in self.sizes.iter().enumerate() {
            let state = words.next_count("a state")?;
            if state >= states.into() {
                return Err(words.fault(no_such_state(variable, state, states.into())));
            }
            labels.push(state as u16);
        }
        if words.advance()? { Err(words.unexpected("the end of the file")) } else { Ok(labels) }
    }
}
