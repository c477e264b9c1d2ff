//! The rows of a file, each built when it is asked for: as a value, a row takes ten times its text.

use serde_json::Value;

pub struct Rows {
    count: usize,
    build: Box<dyn Fn(usize) -> Value>,
}

impl Rows {
    pub(super) fn new(count: usize, build: impl Fn(usize) -> Value + 'static) -> Self {
        Self {
            count,
            build: Box::new(build),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The row that the pointer `/INDEX` finds in the file.
    pub fn get(&self, index: usize) -> Value {
        (self.build)(index)
    }
}

impl From<Vec<Value>> for Rows {
    fn from(values: Vec<Value>) -> Self {
        Self::new(values.len(), move |index| values[index].clone())
    }
}
