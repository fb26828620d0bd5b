//! What the formats spell alike: label counts and scopes.

use core::ops::Range;
use std::vec;
use std::vec::Vec;

use super::lexer::words::Words;
use super::limits::{MAX_COSTS, MAX_PARTS};
use super::model::GraphFile;
use crate::formats::error::Outcome;
use crate::graph::MAX_LABELS;
use crate::numeric::real::Real;

/// The most variables in one scope.
pub(super) const MAX_ARITY: usize = u16::MAX as usize;

/// Reads scopes, and keeps their total within the limit.
pub(super) struct Scopes {
    /// For each variable, how many members there were once it was last named.
    named_at: Vec<u32>,
    labels: usize,
}

impl Scopes {
    /// Reads the label count of each of `variables`.
    pub fn read_sizes<T: Real>(
        words: &mut Words,
        model: &mut GraphFile<T>,
        variables: usize,
    ) -> Outcome<Self> {
        let mut labels = 0;
        for variable in 0..variables {
            let size = words.next_count_up_to(MAX_LABELS, "a variable's number of states")?;
            labels += size;
            if size == 0 {
                return Err(words.fault(format_args!("variable {variable} has no states")));
            } else if labels > MAX_PARTS {
                return Err(
                    words.fault(format_args!("the variables have more than {MAX_PARTS} states together"))
                );
            }
            model.sizes.push(size as u16);
        }
        Ok(Self { named_at: vec![0; variables], labels: 0 })
    }

    /// Reads `arity` variables, and returns where they are among the model's members.
    pub fn read<T: Real>(
        &mut self,
        words: &mut Words,
        model: &mut GraphFile<T>,
        arity: usize,
    ) -> Outcome<Range<usize>> {
        let start = model.members.len();
        for _ in 0..arity {
            let variable = words.next_count("a variable of a scope")?;
            let Some(named_at) = self.named_at.get_mut(variable) else {
                return Err(words.fault(no_such_variable(variable, model.sizes.len())));
            };
            if *named_at as usize > start {
                return Err(words.fault(format_args!("variable {variable} is in the scope twice")));
            }
            self.labels += usize::from(model.sizes[variable]);
            if self.labels > MAX_COSTS {
                return Err(
                    words.fault(format_args!("the scopes have more than {MAX_COSTS} states together"))
                );
            }
            model.members.push(variable as u32);
            *named_at = model.members.len() as u32;
        }
        Ok(start..start + arity)
    }
}

pub(super) fn no_such_variable(variable: usize, variables: usize) -> std::string::String {
    std::format!("there is no variable {variable}: the model has {variables}, counted from 0")
}

pub(super) fn no_such_state(variable: usize, state: usize, states: usize) -> std::string::String {
    std::format!("variable {variable} has no state {state}: it has {states}, counted from 0")
}
