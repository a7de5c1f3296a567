//! Quantities against Kubernetes' answers, and against plain integers.

use proptest::prelude::*;

use super::text::QuantityError;
use super::*;
use crate::object::{document, seeded};

fn q(text: &str) -> Quantity {
    text.parse().unwrap()
}

#[test]
fn prints_as_kubernetes_does() {
    let pairs = "0.5=500m 1000m=1 1.0=1 1024Mi=1Gi 1.5Gi=1536Mi 0.5Ki=512 1000Ki=1000Ki 1.1Ki=1126400m \
        12000=12k 1500e0=1500e0 10e2=1e3 1e-1=100e-3 0.0000000001=1n -0.0000000001=-1n 0Gi=0 -0=0 Mi=0 .=0 \
        16Ei=9223372036854775807 -16Ei=-9223372036854775807 7Ei=7Ei 0.0001Ki=102400u 100Ti=100Ti \
        +1=+1 1.500=1.500 1E3=1E3 007=007 5.=5. 10E=10E 1e400=10e399 1e-2000000000=1e-9 \
        12345678901234567890=12345678901234567890 -2048Ki=-2Mi";
    for (text, printed) in pairs.split_whitespace().filter_map(|pair| pair.split_once('=')) {
        assert_eq!(q(text).to_string(), printed, "{text}");
    }
}

#[test]
fn the_short_way_reads_the_usual_forms_as_the_long_way_does() {
    let mut usual = 0;
    for text in (0..1100)
        .flat_map(|number| ["", "m", "Mi", "Gi", "i", "mm"].map(|suffix| format!("{number}{suffix}")))
    {
        let Some(short) = text::read_usual(&text) else { continue };
        let long = text::read_any(&text).unwrap();
        let parts = |it: Quantity| (it.digits, it.scale, it.format, it.wide, it.to_string());
        assert_eq!(parts(short), parts(long));
        assert_eq!(short.to_string(), text);
        usual += 1;
    }
    assert_eq!(usual, 4 * 999);
}

#[test]
fn names_what_is_wrong() {
    for text in ["", "1GB", "1 Gi", "1.2.3", "1é", "0x10", " 1"] {
        assert_eq!(text.parse::<Quantity>(), Err(QuantityError::Format), "{text}");
    }
    for text in ["1K", "1e", "1ki", "1-1", "1e99999999999999999999"] {
        assert_eq!(text.parse::<Quantity>(), Err(QuantityError::Suffix), "{text}");
    }
    assert_eq!("Ei".parse::<Quantity>(), Err(QuantityError::Number));
}

#[test]
fn reads_fields_of_any_json_type() {
    let fields = document!([0.5, 2, 2000, " 1Gi ", null, 1e-7, 1e21, u64::MAX]);
    let read: Vec<_> = fields.items().iter().map(|field| Quantity::from_value(field).unwrap()).collect();
    assert_eq!(format!("{read:?}"), "[500m, 2, 2k, 1Gi, 0, 100e-9, 1e21, 18446744073709551615]");
    assert_eq!(Quantity::from_value(&true.into()), Err(QuantityError::Format));
}

#[test]
fn a_result_has_the_format_of_its_first_term_that_is_not_zero() {
    assert_eq!((q("1Gi") + q("1073741824")).to_string(), "2Gi");
    assert_eq!((q("1G") + q("1Gi")).to_string(), "2073741824");
    assert_eq!((q("0") + q("1Gi")).to_string(), "1Gi");
    assert_eq!((q("0") - q("1.5Gi")).to_string(), "-1536Mi");
    assert_eq!((q("1.500") + q("0")).to_string(), "1500m");
    assert_eq!((q("512Mi") * 4).to_string(), "2Gi");
}

#[test]
fn converts_as_kubernetes_does() {
    let integers = ["1.5k", "1E", "512Mi", "1000m", "1.0", "10E", "1.5Gi", "100Ti", "9223372036854775807"];
    let expected = [1500, 10_i64.pow(18), 1 << 29];
    assert_eq!(integers.iter().filter_map(|text| q(text).as_i64()).collect::<Vec<_>>(), expected);
    assert_eq!((q("9E") + 1.into()).as_i64(), Some(9_000_000_000_000_000_001));
    assert_eq!((q("9E") - q("-9E")).as_i64(), None);
    assert_eq!(q("3n").as_approximate_f64(), 3.000_000_000_000_000_4e-9);
    assert_eq!(q("7Ei").as_approximate_f64(), 8.070_450_532_247_929e18);
    assert_eq!(q("1e400").as_approximate_f64(), f64::INFINITY);
    assert_eq!((q("1001m").value(), q("1u").milli_value(), q("-1001m").value()), (2, 1, -2));
    assert_eq!(q("100u").round_up_to_milli().to_string(), "1m");
}

#[test]
fn huge_numbers_keep_their_order() {
    let huge = q("1e2000000000");
    assert!(huge > q("9e1999999999") && -huge < q("1n"));
    assert!(huge + q("1n") > huge && huge - q("1n") < huge);
    assert!(q(&"9".repeat(1 << 20)) > q("1e1048575"));
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn arithmetic_agrees_with_integers(a: i64, b: i64, factor: i16, units in (0..5_usize, 0..5_usize)) {
        let make = |number: i64, unit: usize| {
            let suffix = ["n", "u", "m", "", "k"][unit];
            (q(&format!("{number}{suffix}")), i128::from(number) * 1000_i128.pow(unit as u32))
        };
        let nano = |number: i128| q(&format!("{number}n"));
        let ((x, a), (y, b)) = (make(a, units.0), make(b >> (factor & 63), units.1));
        prop_assert_eq!(x.cmp(&y), a.cmp(&b));
        prop_assert_eq!(x + y, nano(a + b));
        prop_assert_eq!(x - y, nano(a - b));
        prop_assert_eq!(x * i64::from(factor), nano(a * i128::from(factor)));
    }

    #[test]
    fn printing_keeps_the_number(text in "[+-]?[0-9]{1,7}(\\.[0-9]{0,12})?([numkMGT]|[KMGTPE]i|e-?[0-9]{1,3})?") {
        let printed = q(&text).to_string();
        prop_assert_eq!(q(&printed), q(&text));
        prop_assert_eq!(Quantity::is_canonical(&text), q(&text).round_up_to_milli().to_string() == text);
    }

    #[test]
    fn no_text_overflows(text in "[+-]?[0-9]{0,45}\\.?[0-9]{0,45}([nE]|Ei|e-?[0-9]{1,12})?", factor: i64) {
        if let Ok(x) = text.parse::<Quantity>() {
            prop_assert_eq!((x * factor).sign(), x.sign() * factor.signum());
            prop_assert_eq!((x + x).cmp(&x), x.sign().cmp(&0));
            prop_assert!(x.to_string().parse::<Quantity>().is_ok());
            prop_assert!(x.as_i64().is_none_or(|whole| whole == x.value()));
        }
    }
}
