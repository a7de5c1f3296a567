//! Rewrites a pattern from Go's syntax to the `regex` crate's, and refuses what Go refuses.
//!
//! In Go `\d`, `\w`, `\s` and `\b` are ASCII, a stray `{` is a letter, and classes have no set operations.

use std::fmt::Write;

/// The most that a count may be, also when multiplied by those around it.
const MAX_REPEAT: u32 = 1000;
const POSIX_CLASSES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
const BAD_RANGE: &str = "invalid character class range";

/// What is wrong, and the part of the pattern that shows it.
type Problem<'s> = (&'static str, &'s str);

pub(super) fn translate(source: &str) -> Result<String, Problem<'_>> {
    let mut reader =
        Reader { source, rest: source, out: String::new(), groups: Vec::new(), heaviest: 1, operand: None };
    while let Some(character) = reader.rest.chars().next() {
        reader.step(character)?;
    }
    if reader.groups.is_empty() { Ok(reader.out) } else { Err(("missing closing )", source)) }
}

struct Reader<'s> {
    source: &'s str,
    rest: &'s str,
    out: String,
    /// For each open group, `heaviest` as it was outside.
    groups: Vec<u32>,
    /// The most copies of anything in this group that counts make.
    heaviest: u32,
    /// The same for what a repetition would now apply to, if there is anything.
    operand: Option<u32>,
}

impl<'s> Reader<'s> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let character = characters.next();
        self.rest = characters.as_str();
        character
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    /// What has been read since `start` was the rest.
    fn since(&self, start: &'s str) -> &'s str {
        start.split_at(start.len() - self.rest.len()).0
    }

    fn literal(&mut self, code: u32) {
        // No text holds a surrogate.
        let _ = match char::from_u32(code) {
            Some(_) => write!(self.out, r"\x{{{code:x}}}"),
            None => self.out.write_str("[a&&b]"),
        };
    }

    fn step(&mut self, character: char) -> Result<(), Problem<'s>> {
        let start = self.rest;
        if let Some(copies) = self.repetition() {
            return self.repeat(start, copies);
        }
        self.next();
        let before = self.operand.replace(1);
        match character {
            '(' => self.open(start, before)?,
            ')' => {
                let outside = self.groups.pop().ok_or(("unexpected )", self.source))?;
                self.operand = Some(self.heaviest);
                self.heaviest = self.heaviest.max(outside);
                self.out.push(')');
            }
            '|' => {
                self.operand = None;
                self.out.push('|');
            }
            '^' | '$' | '.' => self.out.push(character),
            '[' => self.class(start)?,
            '\\' => self.escape(start, before)?,
            _ => self.literal(character.into()),
        }
        Ok(())
    }

    /// Reads a repetition operator, if one is next, and gives its least and greatest count.
    fn repetition(&mut self) -> Option<(u32, u32)> {
        if self.eat("*") || self.eat("+") || self.eat("?") {
            return Some((1, 1));
        }
        let inside = self.rest.strip_prefix('{')?;
        let (counts, rest) =
            inside.split_at(inside.find(|mark: char| !mark.is_ascii_digit() && mark != ',')?);
        let number = |digits: &str| {
            let is_plain =
                digits == "0" || !(digits.is_empty() || digits.starts_with('0') || digits.contains(','));
            is_plain.then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
        let range = (number(least)?, number(if most.is_empty() { least } else { most })?);
        self.rest = rest.strip_prefix('}')?;
        Some(range)
    }

    fn repeat(&mut self, start: &'s str, (least, most): (u32, u32)) -> Result<(), Problem<'s>> {
        self.eat("?");
        let operator = self.since(start);
        let copies = self.operand.unwrap_or(1).saturating_mul(most);
        if least > most || copies > MAX_REPEAT {
            return Err(("invalid repeat count", operator));
        }
        self.operand.ok_or(("missing argument to repetition operator", operator))?;
        if self.repetition().is_some() {
            self.eat("?");
            return Err(("invalid nested repetition operator", self.since(start)));
        }
        self.heaviest = self.heaviest.max(copies);
        self.out.push_str(operator);
        Ok(())
    }

    /// Reads the start of a group, or flags. Nothing reads captures, so no group makes one.
    fn open(&mut self, start: &'s str, before: Option<u32>) -> Result<(), Problem<'s>> {
        let mut flags = String::new();
        if self.eat("?P<") || self.eat("?<") {
            let (name, rest) = self.rest.split_once('>').ok_or(("invalid named capture", start))?;
            self.rest = rest;
            if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return Err(("invalid named capture", self.since(start)));
            }
        } else if self.eat("?") {
            let (written, rest) =
                self.rest.split_at(self.rest.find(|flag| !"imsU-".contains(flag)).unwrap_or(self.rest.len()));
            self.rest = rest;
            let (end, (on, off)) = (self.next(), written.split_once('-').unwrap_or((written, "")));
            if !matches!(end, Some(':' | ')')) || off.contains('-') || written.ends_with('-') {
                return Err(("invalid or unsupported Perl syntax", self.since(start)));
            }
            flags.extend("imsU".chars().filter(|flag| on.contains(*flag) && !off.contains(*flag)));
            flags.extend(
                "-imsU".chars().filter(|flag| written.contains('-') && (*flag == '-' || off.contains(*flag))),
            );
            if end == Some(')') {
                self.operand = before.filter(|_| flags.is_empty());
                self.out.extend(["(?", &flags, ")"].into_iter().filter(|_| !flags.is_empty()));
                return Ok(());
            }
        }
        self.groups.push(std::mem::replace(&mut self.heaviest, 1));
        self.operand = None;
        self.out.extend(["(?", &flags, ":"]);
        Ok(())
    }

    fn escape(&mut self, start: &'s str, before: Option<u32>) -> Result<(), Problem<'s>> {
        let anchors = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, anchor)) = anchors.into_iter().find(|(letter, _)| self.eat(letter)) {
            self.out.push_str(anchor);
        } else if self.eat("Q") {
            let quoted;
            (quoted, self.rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
            quoted.chars().for_each(|character| self.literal(character.into()));
            self.operand = if quoted.is_empty() { before } else { self.operand };
        } else if !self.named_class(start)? {
            let code = self.escaped_character(start)?;
            self.literal(code);
        }
        Ok(())
    }

    /// After a backslash, copies a class such as `\d` or `\p{Greek}` if one is next.
    fn named_class(&mut self, start: &'s str) -> Result<bool, Problem<'s>> {
        let Some(letter) = self.rest.chars().next().filter(|letter| "dDsSwWpP".contains(*letter)) else {
            return Ok(false);
        };
        self.next();
        let mut is_negated = letter.is_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".into(),
            's' => r"\t\n\f\r ".into(),
            'w' => "0-9A-Za-z_".into(),
            _ => {
                let letter = self.rest.split_at_checked(1).filter(|(letter, _)| *letter != "{");
                let name;
                (name, self.rest) = letter
                    .or_else(|| self.rest.strip_prefix('{')?.split_once('}'))
                    .ok_or((BAD_RANGE, start))?;
                is_negated ^= name.starts_with('^');
                unicode_class(name.strip_prefix('^').unwrap_or(name)).ok_or((BAD_RANGE, self.since(start)))?
            }
        };
        self.out.extend([if is_negated { "[^" } else { "[" }, &members, "]"]);
        Ok(true)
    }

    /// After a backslash, reads the character that it stands for.
    fn escaped_character(&mut self, start: &'s str) -> Result<u32, Problem<'s>> {
        let first = self.next().ok_or(("trailing backslash at end of expression", ""))?;
        let hexadecimal =
            |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
        let code = match first {
            'a' => Some(7),
            'f' => Some(12),
            'n' => Some(10),
            'r' => Some(13),
            't' => Some(9),
            'v' => Some(11),
            '0'..='7' => {
                let more =
                    self.rest.bytes().take(2).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
                self.rest = self.rest.split_at(more).1;
                // A lone digit would be a back reference.
                u32::from_str_radix(self.since(start).split_at(1).1, 8)
                    .ok()
                    .filter(|_| first == '0' || more > 0)
            }
            'x' => {
                let parts =
                    if self.eat("{") { self.rest.split_once('}') } else { self.rest.split_at_checked(2) };
                let digits;
                (digits, self.rest) = parts.unwrap_or_default();
                hexadecimal(digits).filter(|code| *code <= char::MAX.into())
            }
            _ => (first.is_ascii() && !first.is_ascii_alphanumeric()).then_some(first.into()),
        };
        code.ok_or(("invalid escape sequence", self.since(start)))
    }

    fn class(&mut self, whole: &'s str) -> Result<(), Problem<'s>> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        // A bracket that comes first is a member.
        self.member(whole)?;
        while !self.eat("]") {
            self.member(whole)?;
        }
        self.out.push(']');
        Ok(())
    }

    fn member(&mut self, whole: &'s str) -> Result<(), Problem<'s>> {
        let start = self.rest;
        if let Some((name, rest)) = start.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            self.rest = rest;
            self.out.push_str(self.since(start));
            let is_known =
                POSIX_CLASSES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name));
            return if is_known { Ok(()) } else { Err((BAD_RANGE, self.since(start))) };
        }
        if self.eat("\\") && self.named_class(start)? {
            return Ok(());
        }
        self.rest = start;
        let low = self.member_character(whole)?;
        self.literal(low);
        if !self.rest.starts_with("-]") && self.rest != "-" && self.eat("-") {
            let high = self.member_character(whole)?;
            if high < low {
                return Err((BAD_RANGE, self.since(start)));
            }
            self.out.push('-');
            self.literal(high);
        }
        Ok(())
    }

    fn member_character(&mut self, whole: &'s str) -> Result<u32, Problem<'s>> {
        let start = self.rest;
        match self.next().ok_or(("missing closing ]", whole))? {
            '\\' => self.escaped_character(start),
            character => Ok(character.into()),
        }
    }
}

/// Go knows general categories and scripts, but no other property.
fn unicode_class(name: &str) -> Option<String> {
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    let mut classes = ["gc", "sc"].into_iter().map(|property| format!(r"\p{{{property}={name}}}"));
    classes.find(|class| is_name && regex_syntax::parse(class).is_ok())
}
