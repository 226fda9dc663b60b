//! A segment's terms, sorted and packed into one string.

#[derive(Default)]
pub struct Dictionary {
    pub(crate) text: String,
    pub(crate) ends: Vec<u32>,
}

impl Dictionary {
    /// Adds a term that sorts after all the others.
    pub fn push(&mut self, term: &str) {
        self.text.push_str(term);
        self.ends.push(self.text.len() as u32);
    }

    pub fn get(&self, position: usize) -> Option<&str> {
        let end = *self.ends.get(position)?;
        let start = position.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        self.text.get(start as usize..end as usize)
    }

    pub fn position(&self, term: &str) -> Option<usize> {
        Some(self.first_where(|other| other >= term)).filter(|&position| self.get(position) == Some(term))
    }

    /// The terms that begin with `prefix`, and their positions.
    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (usize, &str)> + use<'_> {
        let start = self.first_where(|term| term >= prefix);
        let end = self.first_where(|term| term > prefix && !term.starts_with(prefix));
        (start..end).filter_map(|position| Some((position, self.get(position)?)))
    }

    fn first_where(&self, is_past: impl Fn(&str) -> bool) -> usize {
        let (mut low, mut high) = (0, self.ends.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.get(middle).is_none_or(&is_past) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        low
    }
}
