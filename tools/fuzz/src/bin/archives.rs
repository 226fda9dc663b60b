#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| skilltree_fuzz::check(skilltree_fuzz::archive, input));
