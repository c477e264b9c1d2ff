//! Notices when another model begins to answer for a target.

use super::outcome::{Cause, NotMeasured};

/// Ids past these are not remembered: they are no names of models.
const MOST_MODELS: usize = 16;

/// The ids that one target has reported, oldest first.
#[derive(Default)]
pub struct ModelHistory(Vec<String>);

impl ModelHistory {
    /// Takes note of a reply from `model` to a case whose replies so far came from `own`. If that
    /// is a change, for the case or for the target, `own` becomes the newest model.
    pub fn note(&mut self, own: &mut Option<String>, model: &str) -> Option<NotMeasured> {
        if own.as_deref() == Some(model) {
            return None;
        }
        let is_new = !self.0.iter().any(|known| known == model);
        let before = own.clone().or(self.0.last().filter(|_| is_new).cloned());
        if is_new && self.0.len() < MOST_MODELS {
            self.0.push(model.to_owned());
        }
        let Some(before) = before else {
            *own = Some(model.to_owned());
            return None;
        };
        *own = self.0.last().cloned();
        let message = format!(
            "the model changed from {before} to {model} during the run, so what may be the older \
             one's is not recorded; pin the model, or measure the rest with --resume"
        );
        Some(NotMeasured::new(Cause::ModelChanged, message))
    }
}

impl<'a> FromIterator<&'a str> for ModelHistory {
    fn from_iter<T: IntoIterator<Item = &'a str>>(models: T) -> Self {
        let mut history = Self::default();
        models
            .into_iter()
            .for_each(|model| _ = history.note(&mut None, model));
        history
    }
}
