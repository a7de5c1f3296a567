//! A request's warnings, within the limits that kube-apiserver puts on its Warning headers.

/// Once all warnings together pass this many characters, each is cut short.
const TOTAL_CHARS: usize = 4096;
const CUT_CHARS: usize = 256;

#[derive(Default)]
pub(super) struct Warnings {
    whole: Vec<String>,
    cutting: bool,
    /// Characters that the user will see.
    shown: usize,
}

impl Warnings {
    /// Drops a repeat, text that no header could carry, and whatever comes after the limit.
    pub(super) fn add(&mut self, text: String) {
        let full = self.cutting && self.shown >= TOTAL_CHARS;
        if full || text.is_empty() || text.contains(char::is_control) || self.whole.contains(&text) {
            return;
        }
        self.shown += visible(&text, self.cutting).chars().count();
        self.whole.push(text);
        if !self.cutting && self.shown > TOTAL_CHARS {
            self.cutting = true;
            self.shown = self.whole.iter().map(|text| visible(text, true).chars().count()).sum();
        }
    }

    pub(super) fn len(&self) -> usize {
        self.whole.len()
    }

    pub(super) fn into_list(mut self) -> Vec<String> {
        for text in &mut self.whole {
            text.truncate(visible(text, self.cutting).len());
        }
        self.whole
    }
}

fn visible(text: &str, cutting: bool) -> &str {
    let end = if cutting { text.char_indices().nth(CUT_CHARS) } else { None };
    end.map_or(text, |(end, _)| text.split_at(end).0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(texts: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut warnings = Warnings::default();
        texts.into_iter().for_each(|text| warnings.add(text));
        warnings.into_list()
    }

    #[test]
    fn drops_repeats_blanks_and_control_characters() {
        assert_eq!(shown(["a", "", "b\nc", "a", "d"].map(String::from)), ["a", "d"]);
    }

    #[test]
    fn keeps_long_warnings_whole_within_the_total() {
        assert_eq!(shown(["é".repeat(4096)]), ["é".repeat(4096)]);
    }

    #[test]
    fn cuts_every_warning_once_the_total_is_passed() {
        let list = shown((0..100).map(|n| format!("{n:é<1000}")));
        assert_eq!(list.len(), 16);
        assert!(list.iter().all(|text| text.chars().count() == 256));
    }
}
