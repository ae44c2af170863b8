//! Names whose dates or clocks do not sort as they stand, rewritten so that they do.

use jiff::civil::Date;
use regex_lite::Regex;
use std::sync::LazyLock;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];
/// `D`, `M` and `Y` are numbers, `y` is a year of two digits, `N` is a month's name, and a space is any separator or none.
const WITH_NAMES: [&str; 6] = ["D N Y", "Y N D", "N D Y", "Y N", "D N", "N D"];
const IN_DIGITS: [&str; 2] = ["D M Y", "M D Y"];
/// The first sorts as it stands.
const WITH_SHORT_YEARS: [&str; 3] = ["y M D", "D M y", "M D y"];
const WITH_NO_YEARS: [&str; 2] = ["M D", "D M"];
/// Dates with no year could as well be two counts, so they must also span fewer days than any month.
const SHORTEST_MONTH: i64 = 28;
/// Six digits could as well be a clock, so they are dates only if those lie at most so many days apart, on average.
const MOST_DAYS_A_NAME: i64 = 2;
/// Digits that lie farther apart than this are not the dates of one sequence.
const MOST_DAYS: i64 = 400;
/// For each half of a year that is not given: within one year, or across a new year. Both have a 29 February.
const ONE_YEAR: [i16; 2] = [2000, 2000];
const NEW_YEAR: [i16; 2] = [2000, 1999];
/// Clocks pass midnight if they are so many minutes apart across it, and half a day apart otherwise.
const MOST_ACROSS_MIDNIGHT: u32 = 90;
const DAY_MINUTES: u32 = 24 * 60;

struct Layout(Regex);

static YEAR_FIRST: LazyLock<Layout> = LazyLock::new(|| Layout::new("Y M D"));
static NAMED: LazyLock<[Layout; 6]> = LazyLock::new(|| WITH_NAMES.map(Layout::new));
static NUMBERED: LazyLock<[Layout; 2]> = LazyLock::new(|| IN_DIGITS.map(Layout::new));
static SHORTENED: LazyLock<[Layout; 3]> = LazyLock::new(|| WITH_SHORT_YEARS.map(Layout::new));
static YEARLESS: LazyLock<[Layout; 2]> = LazyLock::new(|| WITH_NO_YEARS.map(Layout::new));

impl Layout {
    fn new(fields: &str) -> Self {
        let endings = "uary|ruary|ch|il|e|y|ust|tember|t|ober|ember";
        let field = |letter: char| match letter {
            'Y' => r"(?<year>(?:19|20)\d\d)".into(),
            'y' => r"(?<short_year>\d\d)".into(),
            'M' => r"(?<month>0[1-9]|1[0-2])".into(),
            'N' => format!("(?<month>{})(?:{endings})?", MONTHS.join("|")),
            'D' if fields.contains('N') => r"(?<day>\d\d?)".into(),
            'D' => r"(?<day>[0-3]\d)".into(),
            _ => String::from("[-_., ]*"),
        };
        let before = if fields.starts_with('N') { "[^a-z]" } else { r"\D" };
        let after = match fields.chars().last() {
            Some('N') => "[^a-z]",
            Some('D') if fields.contains('N') => r"\D",
            _ if fields.contains('y') => r"\D",
            _ => "",
        };
        let date = String::from_iter(fields.chars().map(field));
        Self(Regex::new(&format!("(?i)(?:^|{before})(?<date>{date})(?:$|{after})")).expect("the layouts are fixed"))
    }

    /// Its date, and the name with that written as 20241009, or as 202410 if it has no day.
    fn read(&self, name: &str, years: [i16; 2]) -> Option<(Date, String)> {
        let found = self.0.captures(name)?;
        let number = |field: &str| found.name(field)?.as_str().parse::<i16>().ok();
        let named = || (MONTHS.iter().zip(1..)).find(|(month, _)| month.eq_ignore_ascii_case(&found["month"]));
        let month = number("month").or_else(|| Some(named()?.1))?;
        let stated_year = number("year").or_else(|| Some(2000 + number("short_year")?));
        let (year, day) = (stated_year.unwrap_or(years[usize::from(month > 6)]), number("day"));
        let date = Date::new(year, month as i8, day.unwrap_or(1) as i8).ok()?;
        let digits = date.strftime(if day.is_some() { "%Y%m%d" } else { "%Y%m" });
        let place = found.name("date")?;
        Some((
            date,
            format!("{}{digits}{}", &name[..place.start()], &name[place.end()..]),
        ))
    }

    /// With the days that they span.
    fn read_all(&self, names: &[&str]) -> Option<(i64, Vec<String>)> {
        let read_in = |years: [i16; 2]| {
            let (dates, names): (Vec<Date>, _) =
                names.iter().map(|name| self.read(name, years)).collect::<Option<_>>()?;
            let span = dates.iter().max()?.duration_since(*dates.iter().min()?);
            Some((span.as_hours() / 24, names))
        };
        let within = read_in(ONE_YEAR)?;
        let has_year = self.0.capture_names().flatten().any(|field| field.ends_with("year"));
        if has_year {
            return Some(within);
        }
        Some(
            read_in(NEW_YEAR)
                .filter(|across| 2 * across.0 < within.0)
                .unwrap_or(within),
        )
    }
}

/// `None` if they sort as they stand, as far as can be told.
pub fn sortable(names: &[&str]) -> Option<Vec<String>> {
    match names.iter().map(|name| with_24_hours(name)).collect::<Option<Vec<_>>>() {
        Some(names) => by_dates(&Vec::from_iter(names.iter().map(String::as_str))).or(Some(names)),
        None => by_dates(names),
    }
}

/// For a name with AM or PM, as screenshots have.
fn with_24_hours(name: &str) -> Option<String> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        // Its fields are parted alike, and it begins after any date, whose day could pass for the hour.
        let rest = ["", r"\.", ":", "-", "_"]
            .map(|mark| format!(r"(?:{mark}[0-5]\d){{1,2}}"))
            .join("|");
        let clock = format!(r"(1[0-2]|0?[1-9])({rest}|)[-_. \x{{202F}}]?([AP])M");
        let date = ["", r"\.", "-", "_"]
            .map(|mark| format!(r"\d{{4}}{mark}\d\d{mark}\d\d"))
            .join("|");
        let before = format!(r"(?:|.*?\D)(?:{date})\D*|.*?(?:^|\D)");
        Regex::new(&format!(r"(?i)^({before}){clock}([^a-z].*|)$")).expect("the pattern is fixed")
    });
    let [before, hour, rest, half, after] = CLOCK.captures(name)?.extract().1;
    let hour = hour.parse::<u32>().ok()? % 12 + if half.eq_ignore_ascii_case("p") { 12 } else { 0 };
    Some(format!("{before}{hour:02}{:0<2}{after}", digits_of(rest)))
}

fn digits_of(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

fn by_dates(names: &[&str]) -> Option<Vec<String>> {
    let year_first = YEAR_FIRST.read_all(names);
    let dated = match &year_first {
        Some(read) if is_near(read) => None,
        _ => with_years_first(names).or_else(|| with_short_years_first(names)),
    };
    let in_digits = dated.as_ref().or(year_first.as_ref().map(|(_, names)| names));
    let timed = in_digits.and_then(|names| with_clocks_last(names));
    let yearless = || year_first.is_none().then(|| with_years_added(names))?;
    timed.or(dated).or_else(yearless).or_else(|| with_days_counted(names))
}

/// For names that differ only in a clock and the date after it. A count before a date leaves them in the same order.
fn with_clocks_last(names: &[String]) -> Option<Vec<String>> {
    static CLOCK_AND_DATE: LazyLock<Regex> = LazyLock::new(|| {
        // Something must part the two, or a date with its clock last would pass.
        let clock = r"(?:[01]\d|2[0-3])(?:Z[-_. ]?|(?:[-.:]?[0-5]\d){1,2}[-_. Z]+)";
        Regex::new(&format!(r"(?i)^(.*\D|)({clock})(\d{{8}})(\D.*|)$")).expect("the pattern is fixed")
    });
    let parts_of = |name| Some(CLOCK_AND_DATE.captures(name)?.extract::<4>().1);
    let parts = names
        .iter()
        .map(String::as_str)
        .map(parts_of)
        .collect::<Option<Vec<_>>>()?;
    let mut moments = Vec::from_iter(parts.iter().map(|&[_, clock, date, _]| (clock, date)));
    moments.sort_unstable();
    let rewritten = |[before, clock, date, after]: &[&str; 4]| format!("{before}{date}{:0<4}{after}", digits_of(clock));
    (have_same_ends(&parts) && !moments.is_sorted_by_key(|(_, date)| date))
        .then(|| parts.iter().map(rewritten).collect())
}

pub fn have_same_ends<const N: usize>(parts: &[[&str; N]]) -> bool {
    (parts.windows(2)).all(|pair| pair[0].first() == pair[1].first() && pair[0].last() == pair[1].last())
}

fn is_near((days, _): &(i64, Vec<String>)) -> bool {
    *days <= MOST_DAYS
}

/// Where day and month could be either way round, the dates are those that lie closer together.
fn with_years_first(names: &[&str]) -> Option<Vec<String>> {
    let numbered = NUMBERED.iter().filter_map(|layout| layout.read_all(names));
    let named = NAMED.iter().filter_map(|layout| layout.read_all(names)).find(is_near);
    let (days, rewritten) = named.or_else(|| numbered.filter(is_near).min_by_key(|read| read.0))?;
    (days > 0).then_some(rewritten)
}

fn with_short_years_first(names: &[&str]) -> Option<Vec<String>> {
    let readings = SHORTENED.iter().enumerate();
    let readings = readings.filter_map(|(nth, layout)| Some((nth, layout.read_all(names)?)));
    let (nth, (days, rewritten)) = readings.min_by_key(|(_, read)| read.0)?;
    (nth > 0 && (1..=MOST_DAYS_A_NAME * names.len() as i64).contains(&days)).then_some(rewritten)
}

/// For a month and a day in digits, where they pass the end of a month and then sort otherwise.
fn with_years_added(names: &[&str]) -> Option<Vec<String>> {
    let readings = YEARLESS.iter().filter_map(|layout| layout.read_all(names));
    let (days, rewritten) = readings.min_by_key(|read| read.0)?;
    let mut both = Vec::from_iter(names.iter().zip(&rewritten));
    both.sort_unstable();
    let sort_otherwise = !both.is_sorted_by_key(|(_, rewritten)| *rewritten);
    (sort_otherwise && days < SHORTEST_MONTH.min(MOST_DAYS_A_NAME * names.len() as i64)).then_some(rewritten)
}

/// For names that differ only in a clock that passes midnight.
fn with_days_counted(names: &[&str]) -> Option<Vec<String>> {
    // With seconds first, since the minutes and seconds of a clock can pass for one.
    static CLOCKS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [("", r"(?:[0-5]\d)?"), ("[-_.:]", r"[-_.:][0-5]\d"), ("[-_.:h]", "")].map(|(mark, seconds)| {
            Regex::new(&format!(r"^(.*\D|)(([01]\d|2[0-3]){mark}([0-5]\d){seconds})(\D.*|)$"))
                .expect("the patterns are fixed")
        })
    });
    CLOCKS.iter().find_map(|clock| with_days_counted_by(clock, names))
}

fn with_days_counted_by(clock: &Regex, names: &[&str]) -> Option<Vec<String>> {
    let parts = (names.iter().map(|name| Some(clock.captures(name)?.extract::<5>().1))).collect::<Option<Vec<_>>>()?;
    let minutes_of =
        |[_, _, hour, minute, _]: &[&str; 5]| Some(60 * hour.parse::<u32>().ok()? + minute.parse::<u32>().ok()?);
    let mut minutes = parts.iter().map(minutes_of).collect::<Option<Vec<_>>>()?;
    minutes.sort_unstable();
    let dusk = minutes.windows(2).find(|pair| pair[1] - pair[0] > DAY_MINUTES / 2)?[1];
    let counted = |own @ [before, clock, .., after]: &[&str; 5]| {
        let day = if minutes_of(own) >= Some(dusk) { 1 } else { 2 };
        format!("{before}{day}{}{after}", digits_of(clock))
    };
    (have_same_ends(&parts) && minutes[0] + DAY_MINUTES - minutes.last()? <= MOST_ACROSS_MIDNIGHT)
        .then(|| parts.iter().map(counted).collect())
}
