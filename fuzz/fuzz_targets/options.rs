//! Any text is accepted or refused with a message, and saying it twice changes nothing.

#![no_main]

use polly_rs::options::Options;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut options, mut parameters) = (Options::default(), Options::default());
    let outcome = options.apply(text);
    if parameters.apply_parameters(text).is_ok() {
        assert_eq!((&outcome, &options), (&Ok(()), &parameters));
    }
    match outcome {
        Ok(()) => {
            let once = options.clone();
            assert_eq!(options.apply(text), Ok(()));
            assert_eq!(options, once);
        }
        Err(message) => assert!(message.contains("option '"), "{message}"),
    }
});
