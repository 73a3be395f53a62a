//! Names that mean nothing else in the target language. A user's name has no `_` at either end and none
//! doubled, so those that are made here cannot meet one.

const RUST: &str = "abstract as async await become box break const continue crate do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self static struct super \
    trait true try type typeof unsafe unsized use virtual where while yield bool char str usize isize u8 u16 u32 u64 u128 \
    i8 i16 i32 i64 i128 f32 f64 Some None Ok Err Option Result Clone Copy Debug PartialEq Eq core std kani proofs Inputs \
    Externals inputs externals previous main";

const STRUCTURED_TEXT: &str = "ABS ABSTRACT ACOS ACTION ADD AND ANY ARRAY ASIN AT ATAN ATAN2 BOOL BY BYTE CAL CALC CALCN \
    CASE CD CHAR CLASS CLK CONCAT CONFIGURATION CONSTANT CONTINUE COS CTD CTU CTUD CU DATE DELETE DINT DIV DO DT DWORD \
    ELSE ELSIF EN ENO EQ EXIT EXP EXPT EXTENDS FALSE FINAL FIND FOR FROM FUNCTION GE GT IF IMPLEMENTS IN INSERT INT \
    INTERFACE INTERNAL INTERVAL JMP JMPC JMPCN LD LDATE LDN LDT LE LEFT LEN LIMIT LINT LN LOG LREAL LT LTIME LTOD LWORD \
    MAX METHOD MID MIN MOD MOVE MUL MUX NAMESPACE NE NOT NULL OF ON OR OVERLAP OVERRIDE PRIORITY PRIVATE PROGRAM \
    PROTECTED PT PUBLIC PV R R1 REAL REF REPEAT REPLACE RESOURCE RET RETAIN RETC RETCN RETURN RIGHT ROL ROR RS S S1 SEL \
    SEMA SHL SHR SIN SINGLE SINT SQRT SR ST STEP STN STRING STRUCT SUB SUPER TAN TASK THEN THIS TIME TO TOD TOF TON TP \
    TRANSITION TRUE TRUNC TYPE UDINT UINT ULINT UNTIL USING USINT VAR WCHAR WHILE WITH WORD WSTRING XOR ANDN ORN XORN \
    RAMP PID RTC INTEGRAL DERIVATIVE HYSTERESIS R_TRIG F_TRIG R_EDGE F_EDGE NON_RETAIN READ_ONLY READ_WRITE REF_TO \
    INITIAL_STEP FUNCTION_BLOCK DATE_AND_TIME TIME_OF_DAY CERTES_VALIDATION";

/// A name of an imported program that is not one of ours, in letters and digits. No other name starts with `_0`.
fn escaped(name: &str) -> Option<String> {
    if name.split('.').all(|part| crate::model::identifier(part).is_ok()) {
        return None;
    }
    let spelt = name.bytes().map(|byte| match byte {
        b'0'..=b'9' | b'a'..=b'y' | b'A'..=b'Y' => char::from(byte).to_string(),
        _ => format!("z{byte:02x}"),
    });
    Some(format!("_0{}", String::from_iter(spelt)))
}

pub(crate) fn rust(name: &str) -> String {
    if let Some(escaped) = escaped(name) {
        return escaped;
    }
    if RUST.split(' ').any(|word| word == name) { format!("{name}_") } else { name.replace('.', "__") }
}

pub(crate) fn structured_text(name: &str) -> String {
    if let Some(escaped) = escaped(name) {
        return escaped;
    }
    let upper = name.to_uppercase();
    let is_patterned = ["END_", "VAR_", "ANY_", "TO_"].iter().any(|start| upper.starts_with(start))
        || upper.contains("_TO_");
    match name.split_once('.') {
        // With each name's length before it, `a_b.c` differs from `a.b_c`.
        Some((_, part)) if part.contains(['.', '_']) => {
            name.split('.').map(|each| format!("_{}{each}", each.len())).collect()
        }
        Some((owner, part)) => format!("_{owner}_{part}"),
        None if is_patterned || STRUCTURED_TEXT.split(' ').any(|word| word == upper) => {
            format!("_{name}_own")
        }
        None => name.to_owned(),
    }
}
