//! Tells, before it is parsed, whether JSON would swell in memory.

/// A parsed value takes a hundred times the room of `0,`. A skill with the most files allowed has half as many.
const MOST_VALUES: usize = 200_000;

/// Counts the values in JSON without parsing it: each but the outermost follows a bracket or a comma.
#[derive(Default)]
pub struct JsonCount {
    pub bytes: usize,
    values: usize,
    in_text: bool,
    after_backslash: bool,
}

impl JsonCount {
    pub fn has_too_many_values(&self) -> bool {
        self.values > MOST_VALUES
    }

    pub fn add(&mut self, chunk: &[u8]) {
        self.bytes += chunk.len();
        for byte in chunk {
            match byte {
                _ if self.after_backslash => self.after_backslash = false,
                b'\\' => self.after_backslash = self.in_text,
                b'"' => self.in_text = !self.in_text,
                b'[' | b'{' | b',' if !self.in_text => self.values += 1,
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_in_text_is_not_counted_wherever_a_chunk_ends() {
        let json = br#"{"a":"[,\",{\\","b":[1,2]}"#;
        for end in 0..json.len() {
            let mut count = JsonCount::default();
            count.add(&json[..end]);
            count.add(&json[end..]);
            assert_eq!(count.values, 4);
        }
    }
}
