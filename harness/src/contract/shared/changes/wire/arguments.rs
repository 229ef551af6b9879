//! The arguments of an `XADD`, read as Redis 8 and Valkey read them: options in any order, the id, and the fields.

use bytes::Bytes;

use crate::tap::Command;

#[derive(Default)]
pub(crate) struct XaddArguments<'a> {
    /// The words of its trim clauses in upper case, without `LIMIT`.
    pub(super) trim: Vec<String>,
    /// The names of its other options, in upper case.
    options: Vec<String>,
    pub(crate) id: &'a [u8],
    fields: &'a [Bytes],
}

impl<'a> XaddArguments<'a> {
    pub(crate) fn of(command: &'a Command) -> Self {
        let mut read = Self::default();
        let mut rest = command.args.get(2..).unwrap_or_default();
        while let [first, after @ ..] = rest {
            let name = upper(first);
            let values = match name.as_str() {
                "MAXLEN" | "MINID" => 1 + usize::from(after.first().is_some_and(|word| word == "~" || word == "=")),
                "NOMKSTREAM" | "KEEPREF" | "DELREF" | "ACKED" => 0,
                "LIMIT" | "IDMPAUTO" => 1,
                "IDMP" => 2,
                _ => return Self { id: first, fields: after, ..read },
            };
            let (option, later) = rest.split_at(rest.len().min(1 + values));
            rest = later;
            match name.as_str() {
                "MAXLEN" | "MINID" => read.trim.extend(option.iter().map(upper)),
                _ => read.options.push(name),
            }
        }
        read
    }

    /// The names of its options other than a trim clause.
    pub(crate) fn options(&self) -> &[String] {
        &self.options
    }

    /// `MAXLEN` or `MINID`.
    pub(crate) fn trim_strategy(&self) -> Option<&str> {
        self.trim.first().map(String::as_str)
    }

    pub(super) fn has(&self, option: &str) -> bool {
        self.options.iter().any(|own| own == option)
    }

    pub(crate) fn field(&self, name: &str) -> Option<&'a str> {
        str::from_utf8(&self.fields.chunks_exact(2).find(|field| field[0] == name)?[1]).ok()
    }
}

fn upper(word: &Bytes) -> String {
    String::from_utf8_lossy(word).to_uppercase()
}
