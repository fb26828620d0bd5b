//! The weights of rows and classes, and the signs of features, for `cutplane train linear`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use cutplane::formats::libsvm::Dataset;
use cutplane::learn::linear::Sign;

use crate::options::misuse;

#[derive(Clone, Copy)]
pub enum ClassWeight {
    Balanced,
    Given(f64, f64),
}

fn class_weight(text: &str) -> Result<ClassWeight, &'static str> {
    let number = |word: &str| word.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    match text.split_once([':', '=']).map(|(label, weight)| (number(label), number(weight))) {
        None if text == "balanced" => Ok(ClassWeight::Balanced),
        Some((Some(label), Some(weight))) if weight > 0.0 => Ok(ClassWeight::Given(label, weight)),
        _ => Err("expected balanced, or a label and a positive weight such as -1:2.5"),
    }
}

/// `None` is all of them.
#[derive(Clone)]
struct Indices(Option<RangeInclusive<usize>>);

fn indices(text: &str) -> Result<Indices, &'static str> {
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    match (low.trim().parse(), high.trim().parse()) {
        _ if text == "all" => Ok(Indices(None)),
        (Ok(low), Ok(high)) if low <= high => Ok(Indices(Some(low..=high))),
        _ => Err("expected all, or indices and ranges such as 1,4-9"),
    }
}

#[derive(clap::Args)]
pub struct Weighting {
    /// Factors on the weights of each class's rows, such as 1:5,-1:0.5; balanced makes all classes weigh the same
    #[arg(long, value_name = "LABEL:W,...", value_parser = class_weight, value_delimiter = ',', allow_hyphen_values = true)]
    pub class_weights: Vec<ClassWeight>,
    /// A line for each row, with how many rows it counts as
    #[arg(long, value_name = "FILE")]
    pub row_weights: Option<PathBuf>,
    /// Features whose weights stay at 0 or above: all, or indices as in DATA such as 1,4-9
    #[arg(long, value_name = "INDICES", value_parser = indices, value_delimiter = ',')]
    non_negative: Vec<Indices>,
    /// Features whose weights stay at 0 or below
    #[arg(long, value_name = "INDICES", value_parser = indices, value_delimiter = ',')]
    non_positive: Vec<Indices>,
}

impl Weighting {
    pub fn class_weights(&self, data: &Dataset, row_weights: &[f64]) -> Result<Vec<(f64, f64)>, String> {
        let classes: Vec<f64> = data.legend.label_names.iter().map(|(class, _)| *class).collect();
        if let [ClassWeight::Balanced] = self.class_weights[..] {
            let mut totals = vec![0.0; classes.len()];
            for (row, target) in data.targets.values.iter().enumerate() {
                totals[classes.partition_point(|class| class < target)] +=
                    row_weights.get(row).unwrap_or(&1.0);
            }
            let factors = classes.into_iter().zip(totals).filter(|(_, total)| *total > 0.0);
            return Ok(factors.map(|(class, total)| (class, 1.0 / total)).collect());
        }
        let pair = |weight: &ClassWeight| match *weight {
            ClassWeight::Given(label, weight) if classes.contains(&label) => Ok((label, weight)),
            ClassWeight::Given(label, _) => Err(format!("no row has the label {label} of --class-weights")),
            ClassWeight::Balanced => misuse("--class-weights balanced stands alone"),
        };
        self.class_weights.iter().map(pair).collect()
    }

    pub fn signs(&self, data: &Dataset) -> Result<Vec<Sign>, String> {
        let first = data.legend.first_index as usize;
        let (last, mut signs) = (first + data.table.rows().features() - 1, Vec::new());
        for (list, sign) in [(&self.non_negative, Sign::NonNegative), (&self.non_positive, Sign::NonPositive)]
        {
            for index in list.iter().flat_map(|indices| indices.0.clone().unwrap_or(first..=last)) {
                signs.resize(last + 1 - first, Sign::Free);
                match index.checked_sub(first).and_then(|feature| signs.get_mut(feature)) {
                    Some(slot) if *slot == Sign::Free || *slot == sign => *slot = sign,
                    Some(_) => misuse(&format!("{index} is in both --non-negative and --non-positive")),
                    None => {
                        return Err(format!(
                            "the index {index} has a sign, but indices run from {first} to {last}"
                        ));
                    }
                }
            }
        }
        Ok(signs)
    }
}
