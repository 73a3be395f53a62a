//! What NuSMV and Spin print. Shell commands stand in for them, and print the input.

#![no_main]

use certes_lasso::mtl::parse;
use certes_lasso::{Budget, Oracle};
use certes_model_check::external::{NuSmv, Spin};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = tempfile::NamedTempFile::new().expect("a file can be made");
    std::fs::write(&file, text).expect("a file can be written");
    let print = format!("exec cat '{}'", file.path().display());
    let (formula, budget) = (parse("G(p -> F[0,1] q)").expect("it is a formula"), Budget::unlimited());
    if text.contains("pan:") {
        let write_verifier = format!("printf '#!/bin/sh\\n%s\\n' \"{print}\" > pan; chmod +x pan");
        let spin = Spin::new("model.pml").with_command("sh", ["-c", &write_verifier]);
        let _ = spin.with_compiler("true").check(&formula, &budget);
    } else {
        let _ = NuSmv::new(text).with_command("sh", ["-c", &print]).check(&formula, &budget);
    }
});
