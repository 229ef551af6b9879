//! Choosing among several rules that one wrong result breaks.

/// The tags of a scenario, which say what it is there to test.
#[derive(Clone)]
pub(crate) struct Focus(Vec<String>);

impl Focus {
    pub(super) fn new(tags: &[String]) -> Self {
        Self(tags.to_vec())
    }

    /// The first of these rules that the scenario tests, or else the first. The result must break each of them.
    pub(crate) fn choose(&self, broken: &[&'static str]) -> &'static str {
        broken.iter().find(|rule| self.0.iter().any(|tag| tag == *rule)).unwrap_or(&broken[0])
    }
}
